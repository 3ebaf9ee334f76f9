from collections.abc import Iterable

from .._util.arrays import Floats, Ints
from .relatives import RelativeIndex

SOURCES: tuple[str, ...]

class RelativeSearch:
    def __init__(self, index: RelativeIndex) -> None: ...
    def find(
        self, forms: Iterable[str], own_ids: Ints, count: int
    ) -> tuple[Ints, Floats, Floats]: ...
