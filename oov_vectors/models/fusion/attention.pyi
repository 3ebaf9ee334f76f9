from ..._util.arrays import Floats
from ..._util.rows import CentredRows
from ..._util.weights import Weights
from ...retrieval.quantised import QuantisedVectors
from .features import Features

class Attention:
    def __init__(self, weights: Weights, rows: CentredRows, means: QuantisedVectors) -> None: ...
    def attend(self, features: Features) -> tuple[Floats, Floats, Floats, Floats]: ...
