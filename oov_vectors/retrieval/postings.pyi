from typing import Self

from .._util.arrays import Arrays, Ints

MAX_LIST: int

class Postings:
    entries: Ints
    directory: Ints
    def __init__(self, entries: Ints, directory: Ints, n_words: int) -> None: ...
    @classmethod
    def of(
        cls, hashes: Ints, ids: Ints, n_words: int, *, keep_first: int = ..., drop_over: float = ...
    ) -> Self: ...
    def to_arrays(self) -> Arrays: ...
