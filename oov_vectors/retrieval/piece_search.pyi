from collections.abc import Iterable

from .._util.arrays import Bools, Floats, Ints

PIECE_FEATURES: tuple[str, ...]

class PieceSearch:
    def __init__(self, hashes: Ints, counts: Ints) -> None: ...
    def find(
        self, forms: Iterable[str], shapes: Ints, is_member: Bools, count: int
    ) -> tuple[Ints, Floats, Floats, Ints]: ...
