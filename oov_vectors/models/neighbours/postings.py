"""An inverted index in one sorted array, which can be memory-mapped."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Ints, expand, run_starts
from ...errors import TableError
from ...text.spellings import scramble

ID_BITS = 24
ID_MASK = (1 << ID_BITS) - 1


class Hits(NamedTuple):
    """For each hit: the key looked up, the word found, and how many words that key lists."""

    keys: Ints
    ids: Ints
    list_sizes: Ints


@dataclass(frozen=True, eq=False)
class Postings:
    """Lists of word ids under hashed keys, each with its commonest word first.

    :param entries: Sorted; the key is in the high bits of each, and the id in the low ones.
    """

    entries: Ints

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
        return cls(entries[(places < keep_first) & (sizes <= drop_over)[lists]])

    def look_up(self, hashes: Ints) -> Hits:
        keys = _keys(hashes)
        order = np.argsort(keys)  # searching in order stays in cache
        starts = np.searchsorted(self.entries, keys[order])
        if len(self.entries):
            found = self.entries.take(starts, mode="clip") & ~ID_MASK == keys[order]
            order, starts = order[found], starts[found]
        sizes = np.searchsorted(self.entries, keys[order] | ID_MASK, side="right") - starts
        lists, places = expand(sizes)
        return Hits(order[lists], self.entries[starts[lists] + places] & ID_MASK, sizes[lists])


def _keys(hashes: Ints) -> Ints:
    return scramble(hashes).view(np.int64) & ~ID_MASK
