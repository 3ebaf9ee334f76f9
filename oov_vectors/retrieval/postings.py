"""An inverted index in one sorted array, which can be memory-mapped."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Arrays, Ints, boundaries, expand, run_starts
from ..errors import TableError
from ..text.spellings import scramble

ID_BITS = 24
ID_MASK = (1 << ID_BITS) - 1


class Hits(NamedTuple):
    """For each hit: the key looked up, and the word found."""

    keys: Ints
    ids: Ints


@dataclass(frozen=True, eq=False)
class Postings:
    """Lists of word ids under hashed keys, each with its commonest word first.

    :param entries: Sorted; the key is in the high bits of each, and the id in the low ones.
    :param directory: Where the entries with each value of the leading bits begin. It turns a
        binary search's twenty cache misses into two.
    """

    entries: Ints
    directory: Ints

    @classmethod
    def of(
        cls, hashes: Ints, ids: Ints, *, keep_first: int = ID_MASK, drop_over: int = ID_MASK
    ) -> Self:
        """Index words by hash; cut lists to ``keep_first``, and omit those over ``drop_over``."""
        if len(ids) and ids.max() > ID_MASK:
            raise TableError(
                f"The table has more than {ID_MASK:,} words. Take the commonest with --limit."
            )
        entries = _keys(hashes) | ids
        entries.sort()
        entries = entries[run_starts(entries)]
        sizes = np.diff(run_starts(entries >> ID_BITS), append=len(entries))
        lists, places = expand(sizes)
        entries = entries[(places < keep_first) & (sizes <= drop_over)[lists]]
        n_bits = max(len(entries) // 2, 1).bit_length()
        buckets = np.bincount(entries >> 63 - n_bits, minlength=1 << n_bits)
        return cls(entries, boundaries(buckets).astype(np.uint32))

    def look_up(self, hashes: Ints) -> Hits:
        keys = _keys(hashes)
        buckets = keys >> 64 - (len(self.directory) - 1).bit_length()
        starts = self.directory.take(buckets).astype(np.intp)
        sizes = self.directory.take(buckets + 1) - starts
        owners = np.arange(len(keys)).repeat(sizes)
        positions = np.arange(len(owners)) + (starts - sizes.cumsum() + sizes).take(owners)
        ids = self.entries.take(positions) ^ keys.take(owners)
        found = (ids <= ID_MASK).nonzero()[0]
        return Hits(owners.take(found), ids.take(found))

    def to_arrays(self) -> Arrays:
        return {"entries": self.entries, "directory": self.directory}


def _keys(hashes: Ints) -> Ints:
    return (scramble(hashes) >> np.uint64(1)).view(np.int64) & ~ID_MASK
