from array import array
from collections.abc import Callable, Container, Iterable
from typing import TypeAlias

from .tokens import Tokeniser
from .word_index import WordIndex

_Spans: TypeAlias = list[tuple[int, int]]

class Outlines:
    def __init__(
        self, named: WordIndex, ask: Callable[[str], tuple[tuple[int, ...], _Spans] | None]
    ) -> None: ...
    def cut(self, chunk: str) -> tuple[str, ...] | None: ...

class Scanner:
    words: dict[str, int]
    ids: array[int]
    sentence_edges: list[int]
    compounds: list[int]
    def __init__(
        self, sentence_ends: Container[str], compounds_in: Callable[[tuple[str, ...]], _Spans]
    ) -> None: ...
    def add_line(self, line: str, tokeniser: Tokeniser) -> None: ...
    def add_sentence(self, chunks: Iterable[tuple[str, ...]]) -> None: ...
