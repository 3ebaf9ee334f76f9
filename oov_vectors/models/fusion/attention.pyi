from ..._util.arrays import Floats
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from .features import Features
from .spelling import Weights

class Attention:
    def __init__(self, weights: Weights, lexicon: Lexicon, means: QuantisedVectors) -> None: ...
    def attend(self, features: Features) -> tuple[Floats, ...]: ...
