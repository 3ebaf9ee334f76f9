"""What the readers of table files share: checked shapes and keys, and a growing array."""

import os
import sys
from pathlib import Path

import numpy as np

from .._util.arrays import Floats
from .._util.limits import MAX_WIDTH
from .._util.wording import counted, listed
from ..errors import TableError, logger
from ..text.forms import is_encodable
from .table import Table

FLOAT = np.dtype("<f4")
_SHORTEST_CUT_KEY = 48  # bytes, in the oldest word2vec.c; later ones keep 98


class RowCollector:
    """Gathers a file's rows into one array, which grows in place so that it never exists twice.

    Of a key that is repeated, the first row is kept. One that :func:`is_cut_short` is left out.
    """

    def __init__(self, path: Path, width: int) -> None:
        self._path = path
        self._keys: dict[str, None] = {}
        self._repeated: list[str] = []
        self._cut_short: list[str] = []
        self._vectors = np.empty((0, width), np.float32)

    @property
    def n_read(self) -> int:
        """How many rows were added, with those that are left out."""
        return len(self._keys) + len(self._repeated) + len(self._cut_short)

    def add(self, keys: list[str], vectors: Floats) -> None:
        start, kept = len(self._keys), []
        for position, key in enumerate(keys):
            if key in self._keys:
                self._repeated.append(key)
            elif not is_encodable(key):
                self._cut_short.append(key)
            else:
                self._keys[key] = None
                kept.append(position)
        end = len(self._keys)
        if end > len(self._vectors):
            self._resize(end + end // 8)
        self._vectors[start:end] = vectors if len(kept) == len(keys) else vectors[kept]

    def finish(self) -> Table:
        if self._repeated:
            report_duplicates(self._path, self._repeated)
        if self._cut_short:
            logger.warning(
                "%s: left out %s whose key is cut off in mid-character: %s.",
                self._path,
                counted(len(self._cut_short), "row"),
                listed(self._cut_short),
            )
        self._resize(len(self._keys))
        return Table.of(self._keys, self._vectors)

    def _resize(self, n_rows: int) -> None:
        self._vectors.resize((n_rows, self._vectors.shape[1]), refcheck=False)


def report_duplicates(name: object, repeated: list[str]) -> None:
    logger.warning(
        "%s: left out %s with a duplicate key, keeping the first of each: %s.",
        name,
        counted(len(repeated), "row"),
        listed(list(dict.fromkeys(repeated))),
    )


def require_shape(where: str | Path, n_rows: int, width: int) -> None:
    """Refuse a shape that is past the limits, before anything of that size is read."""
    if not 1 <= width <= MAX_WIDTH:
        raise TableError(
            f"{where}: rows of {width:,} values are outside the limit of 1 to {MAX_WIDTH:,}. "
            "Check that this is a table of word vectors."
        )
    size = n_rows * width * FLOAT.itemsize
    # Windows has no sysconf. There, running out is reported when it happens.
    if sys.platform != "win32" and size > os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"):
        raise TableError(
            f"{where}: the header claims {n_rows:,} rows of {width:,} values, "
            f"{size / 1e9:,.0f} GB, which is more than this machine's memory. "
            "Correct the header, or take the first rows with --limit."
        )


def is_cut_short(key: bytes) -> bool:
    """Whether this is UTF-8 that word2vec.c has cut in mid-character, and no legacy encoding."""
    try:
        key.decode()
    except UnicodeDecodeError as error:
        is_utf8 = len(key) >= _SHORTEST_CUT_KEY or not key[: error.start].isascii()
        return is_utf8 and error.reason == "unexpected end of data"
    return False
