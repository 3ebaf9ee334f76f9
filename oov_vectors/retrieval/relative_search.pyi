from collections.abc import Iterable

from .._util.arrays import Floats, Ints
from .postings import Postings
from .relatives import RelativeIndex

SOURCES: tuple[str, ...]

class RelativeSearch:
    def __init__(self, index: RelativeIndex) -> None: ...
    def find(
        self, forms: Iterable[str], own_ids: Ints, count: int
    ) -> tuple[Ints, Floats, Floats]: ...

def find_candidates(
    forms: Iterable[str], limits: Ints, known: tuple[str, ...], deletions: Postings
) -> Ints: ...
