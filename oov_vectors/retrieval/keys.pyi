from collections.abc import Sequence
from enum import IntEnum

from .._util.arrays import Ints

class Kind(IntEnum):
    ONE_DELETION = 0
    TWO_DELETIONS = 1
    NGRAMS = 2
    PREFIXES = 3
    SUFFIXES = 4
    PIECES = 5
    WHOLE = 6

def keys_of(forms: Sequence[str], ids: Ints, kind: Kind) -> tuple[Ints, Ints]: ...
def ngrams_of(forms: Sequence[str], shortest: int, longest: int) -> tuple[Ints, Ints]: ...
