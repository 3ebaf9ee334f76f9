from collections.abc import Sequence

from .._util.arrays import Floats, Ints
from ..retrieval.postings import Postings
from ..vocabulary import Vocabulary

FEATURES: tuple[str, ...]

def count_spellings(forms: Sequence[str]) -> Ints: ...

class Describer:
    def __init__(
        self, vocabulary: Vocabulary, counts: Ints, frequencies: Postings, direction: Floats
    ) -> None: ...
    def describe(
        self,
        words: Sequence[str],
        forms: Sequence[str],
        own_ids: Ints,
        owners: Ints,
        candidates: Ints,
    ) -> tuple[Floats, Ints]: ...
