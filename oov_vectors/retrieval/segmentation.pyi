from typing import NamedTuple

from ..tables.lexicon import Lexicon

FUNCTION_WORDS: int

class Segmentation(NamedTuple):
    """:param ids: Each part's id in the lexicon, or -1 for a stretch that is no known word.
    :param cost: The negative log-probability of the sequence.
    """

    parts: list[str]
    ids: list[int]
    cost: float

def segment(form: str, lexicon: Lexicon, hidden: int = -1) -> Segmentation: ...
