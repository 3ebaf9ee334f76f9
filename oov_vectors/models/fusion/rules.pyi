from ..._util.arrays import Floats, Ints
from ...queries import Queries
from ...tables.lexicon import Lexicon
from .features import Features
from .model import Analysis, Fusion
from .settings import FusionSettings
from .spelling import Reading, SpellingEstimates, TypoProbabilities

def apply_priors(
    reading: Reading, features: Features, queries: Queries, settings: FusionSettings
) -> TypoProbabilities: ...
def favour_topics(
    probabilities: TypoProbabilities, relatives: Ints, topics: Floats, lexicon: Lexicon
) -> TypoProbabilities: ...
def sharpen(probabilities: TypoProbabilities) -> TypoProbabilities: ...
def mix_in_corrections(
    reading: Reading, shares: TypoProbabilities, relatives: Ints, lexicon: Lexicon
) -> tuple[SpellingEstimates, Floats]: ...
def postprocess(
    estimates: Floats, analysis: Analysis, queries: Queries, model: Fusion
) -> Floats: ...
def corrections(analysis: Analysis, queries: Queries, lexicon: Lexicon) -> Ints: ...
