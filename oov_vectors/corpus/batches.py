"""A source cut into equal shares of work.

The cuts depend on the text alone, and not on where one file ends and the next begins. So even a
reader that forgets rare words as it goes gives one result for one text.
"""

import os
import pickle
import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from weakref import finalize

from ..errors import InputError
from ..io.records import Record
from .files import passages_in
from .passages import Lines, Passage, passages_of
from .paths import files_at
from .wrapping import HYPHENS

_BATCH_SIZE = 4_000_000  # characters
_LONG_LINE = 100_000
_PIECE = re.compile(rf"\S.{{0,{_LONG_LINE}}}\S*")


@dataclass(frozen=True)
class Batch:
    """:param position: How much of the source was read by its end, in the units of its total."""

    passages: list[Passage]
    position: int


class Batches:
    """One pass over paths and items. A file counts by its bytes, and any other item as one."""

    def __init__(self, items: Iterable[Any], fields: Sequence[str], encoding: str | None) -> None:
        self._items, self._fields, self._encoding = items, fields, encoding
        self._position = 0

    @property
    def total(self) -> int | None:
        if isinstance(self._items, list | tuple):
            return sum(_size(item) if isinstance(item, os.PathLike) else 1 for item in self._items)
        return len(self._items) if isinstance(self._items, Sized) else None

    def __iter__(self) -> Iterator[Batch]:
        held: list[Passage] = []
        size = 0
        for passage in self._passages():
            if isinstance(passage, Lines):
                held.append(Lines(lines := []))
                for line in _shortened(passage.lines):
                    lines.append(line)
                    size += len(line)
                    if size >= _BATCH_SIZE and _is_safe_end(line, size):
                        yield Batch(held, self._position)
                        held, size = [Lines(lines := [])], 0
            else:
                held.append(passage)
                if (size := size + passage.size) >= _BATCH_SIZE:
                    yield Batch(held, self._position)
                    held, size = [], 0
        yield Batch(held, self._position)

    def _passages(self) -> Iterator[Passage]:
        runs = groupby(enumerate(self._items, 1), lambda item: isinstance(item[1], os.PathLike))
        for are_paths, run in runs:
            if not are_paths:
                yield from passages_of("The corpus", self._records(run), self._fields)
                continue
            for path in files_at((item for _, item in run), self._fields, self._encoding):
                end = self._position + _size(path)
                yield from passages_in(path, self._fields, self._encoding, self._advance)
                self._position = end

    def _records(self, items: Iterable[tuple[int, Any]]) -> Iterator[Record]:
        for number, item in items:
            self._position += 1
            yield f"item {number}", item

    def _advance(self, n_bytes: int) -> None:
        self._position += n_bytes


class Spool:
    """The batches of an iterator or a pipe, kept in a nameless file for the passes that follow."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._unread = iter(batches)
        self._starts: list[int] = []
        self._is_whole = self._has_failed = False
        self._file = TemporaryFile()  # noqa: SIM115
        finalize(self, self._file.close)

    @property
    def total(self) -> int | None:
        return len(self._starts) if self._is_whole else None

    def __iter__(self) -> Iterator[Batch]:
        number = 0
        while number < len(self._starts) or self._fetch():
            self._file.seek(self._starts[number])
            yield Batch(pickle.load(self._file), number := number + 1)

    def _fetch(self) -> bool:
        if self._has_failed:  # a generator would then look as if it had ended
            raise InputError(
                "The corpus's iterator has failed, and cannot start again. Give a new one."
            )
        self._has_failed = True
        if (batch := next(self._unread, None)) is not None:
            start = self._file.seek(0, os.SEEK_END)
            pickle.dump(batch.passages, self._file)
            self._starts.append(start)
        self._has_failed, self._is_whole = False, batch is None
        return not self._is_whole


def _shortened(lines: Iterable[str]) -> Iterator[str]:
    """Some corpora are one enormous line."""
    for line in lines:
        if len(line) <= _LONG_LINE:
            yield line
        else:
            yield from (piece[0] for piece in _PIECE.finditer(line))


def _is_safe_end(line: str, size: int) -> bool:
    """Whether no broken word can be waiting for its end, or it has waited long enough."""
    line = line.strip()
    return (
        bool(line and not line.isdigit() and not line.endswith(HYPHENS)) or size > 2 * _BATCH_SIZE
    )


def _size(path: os.PathLike[str]) -> int:
    return Path(path).stat().st_size if Path(path).is_file() else 0
