from ..._util.arrays import Floats
from ..._util.rows import CentredRows
from ...retrieval.quantised import QuantisedVectors
from .features import Features
from .spelling import Weights

class Attention:
    def __init__(self, weights: Weights, rows: CentredRows, means: QuantisedVectors) -> None: ...
    def attend(self, features: Features) -> tuple[Floats, Floats, Floats, Floats]: ...
