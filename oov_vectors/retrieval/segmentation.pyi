from typing import NamedTuple

from ..text.word_index import WordIndex

class Segmentation(NamedTuple):
    """:param ids: Each part's id in the lexicon, or -1 for a stretch that is no known word.
    :param cost: The negative log-probability of the sequence.
    """

    parts: list[str]
    ids: list[int]
    cost: float

def segment(form: str, words: WordIndex, hidden: int = -1) -> Segmentation: ...
def cut_at_function_word(form: str, ids: WordIndex) -> list[str]: ...
