"""word2vec's binary format: a header line, then each key, a space and its float32 values."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .._util.limits import MAX_KEY_LENGTH
from .._util.wording import counted
from ..errors import TableError
from ..io.compression import open_bytes
from .rows import FLOAT, RowCollector, is_cut_short, require_shape
from .table import Table

_HEADER = re.compile(rb"\s*(\d{1,30})\s+(\d{1,30})\s*")
_BLOCK_ROWS = 1024
_CHUNK_SIZE = 1 << 20
_MAX_PHRASE = 200  # bytes after a key's first space
_MORE_WORDS = re.compile(rb"[\t\n\r -~\x80-\xf4]{0,%d} " % _MAX_PHRASE)
_LINE_ENDS = re.compile(rb"[\r\n]{0,2}")
_TINY, _HUGE = 1e-15, 1e6  # no trained value is outside these, and most misaligned ones are


class ByteReader:
    """Reads fields from a stream, and names the byte at which a fault lies."""

    def __init__(self, stream: io.BufferedReader, path: Path, encoding: str) -> None:
        self._stream, self._path, self._encoding = stream, path, encoding
        self._buffer = b""
        self._position = 0
        self._n_dropped = 0

    @property
    def offset(self) -> int:
        return self._n_dropped + self._position

    def take(self, size: int) -> bytes:
        if len(taken := self.peek(size)) < size:
            raise TableError(
                f"{self._path}, byte {self.offset + len(taken)}: the file ends before all that its "
                "header promises. It is cut off or the header is wrong; download or copy it again."
            )
        self._position += size
        return taken

    def take_until(self, end: bytes) -> bytes:
        """The bytes before ``end``, which is passed over, or more than a key may have."""
        self._fill(MAX_KEY_LENGTH + 2)
        if (found := self._buffer.find(end, self._position)) < 0:
            return self.take(MAX_KEY_LENGTH + 1)
        return self.take(found + 1 - self._position)[:-1]

    def take_matches(self, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
        """Pass over one match after another, as far as they go in the bytes that are at hand."""
        while match := pattern.match(self._buffer, self._position):
            self._position = match.end()
            yield match

    def peek(self, size: int) -> bytes:
        self._fill(size)
        return self._buffer[self._position : self._position + size]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def decode(self, key: bytes, offset: int) -> str:
        """The text of a key that begins at this byte."""
        if len(key) > MAX_KEY_LENGTH:
            raise TableError(
                f"{self._path}, byte {offset}: the key is over the limit of {MAX_KEY_LENGTH:,} "
                "bytes, so the file is probably damaged. Download or copy it again."
            )
        try:
            return key.decode(self._encoding)
        except UnicodeError:
            if is_cut_short(key):
                return key.decode(errors="surrogateescape")
            raise TableError(
                f"{self._path}, byte {offset}: the key {key[:40]!r} is not {self._encoding}. "
                "Name the file's encoding with --encoding, such as cp1252 or latin-1. "
                "If the key is no word at all, the file is damaged from here on."
            ) from None

    def _fill(self, size: int) -> None:
        """Have this many bytes ready if the file does."""
        is_short = len(self._buffer) - self._position < size
        if is_short and (more := self._stream.read(max(size, _CHUNK_SIZE))):
            self._n_dropped += self._position
            self._buffer, self._position = self._buffer[self._position :] + more, 0


def read_binary(path: Path, *, encoding: str, limit: int | None) -> Table:
    """Read the rows, with or without the newline that the original tool puts after each."""
    with open_bytes(path) as stream:
        reader = ByteReader(stream, path, encoding)
        if not (header := _HEADER.fullmatch(reader.take_until(b"\n"))):
            raise TableError(
                f"{path} does not begin with the header of a binary word2vec file. "
                "Leave out --table-format to have the format detected."
            )
        n_rows, width = map(int, header.groups())
        n_wanted = min(n_rows, limit or n_rows)
        require_shape(path, n_wanted, width)
        rows, records = RowCollector(path, width), _records(reader, width)
        while rows.n_read < n_wanted:
            keys, values = zip(
                *islice(records, min(_BLOCK_ROWS, n_wanted - rows.n_read)), strict=True
            )
            rows.add(list(keys), np.frombuffer(b"".join(values), FLOAT).reshape(-1, width))
        if n_wanted != limit and not _LINE_ENDS.fullmatch(reader.peek(3)):
            raise TableError(
                f"{path}, byte {reader.offset}: the header promises {counted(n_rows, 'row')}, "
                "but more follows. Correct the header, or write the file again without spaces "
                "in its keys, which this format cannot hold."
            )
    return rows.finish()


def _records(reader: ByteReader, width: int) -> Iterator[tuple[str, bytes]]:
    """Each key and its values, for as long as the caller asks."""
    size = width * FLOAT.itemsize
    # Most rows' values do not begin like more words of the key, and take a single match.
    plain_row = re.compile(
        rb"([^ ]*) (?=.{%d})(?!%b)(.{%d})" % (_MAX_PHRASE + 1, _MORE_WORDS.pattern, size), re.DOTALL
    )
    row_end = None  # the first row shows whether a newline follows each
    while True:
        offset = reader.offset
        raw_key = _take_key(reader, width, row_end).removeprefix(row_end or b"")
        yield reader.decode(raw_key, offset), reader.take(size)
        if row_end is None:
            row_end = b"\n" if reader.peek(1) == b"\n" else b""
        offset = reader.offset
        for row in reader.take_matches(plain_row):
            yield reader.decode(row[1].removeprefix(row_end), offset), row[2]
            offset += len(row[1]) + 1 + size


def _take_key(reader: ByteReader, width: int, row_end: bytes | None) -> bytes:
    """gensim writes keys with spaces as they are, so a key ends where sound values begin."""
    key = reader.take_until(b" ")
    if not (words := _MORE_WORDS.match(reader.peek(_MAX_PHRASE + 1))):
        return key
    size = width * FLOAT.itemsize
    ahead = reader.peek(words.end() + size + 1)
    starts = [0, *(space.end() for space in re.finditer(b" ", words[0]))]
    starts = [start for start in starts if start + size <= len(ahead)]
    if row_end != b"":  # a newline in its place is surer than any look at the values
        starts = [start for start in starts if ahead.startswith(b"\n", start + size)] or starts
        if ahead.startswith(b"\n", size):  # what lies beyond that is the next row
            starts = [start for start in starts if start <= size]
    if starts == [0]:
        return key
    for start in starts:
        sizes = np.abs(np.frombuffer(ahead, FLOAT, width, start))
        if (((sizes > _TINY) & (sizes < _HUGE)) | (sizes == 0)).all():
            return (key + b" " + reader.take(start))[:-1]
    return key
