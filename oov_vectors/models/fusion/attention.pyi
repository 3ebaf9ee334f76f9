from ..._util.arrays import Floats
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from ..weights import Weights
from .features import Features

class Attention:
    def __init__(self, weights: Weights, lexicon: Lexicon, means: QuantisedVectors) -> None: ...
    def attend(self, features: Features) -> tuple[Floats, ...]: ...
