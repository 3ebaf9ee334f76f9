from ..._util.arrays import Floats, Ints
from ...tables.lexicon import Lexicon
from .guesses import Verdict
from .spelling import Reading

N_CANDIDATES: int

def apply_priors(
    logits: Floats, relative_features: Floats, by_case: Floats, typo_odds: float, joined_odds: float
) -> tuple[Floats, Floats, Floats]: ...
def sharpen(typos: Floats, joined: Floats) -> tuple[Floats, Floats]: ...
def mix_in_corrections(
    reading: Reading, verdict: Verdict, relatives: Ints, lexicon: Lexicon
) -> tuple[Floats, Floats, Floats]: ...
def weightiest(relatives: Ints, weights: Floats) -> tuple[Ints, Floats]: ...
