"""A bounded random sample of each word's contexts, taken in one pass over a corpus."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._util.arrays import Bools, Ints, boundaries, expand, places
from ..errors import InputError
from ..tables.affixes import key_convention
from ..tables.lexicon import Lexicon
from .contexts import REACH, Contexts, windows_at
from .parts import Part

_CHUNK = 100_000  # tokens handled at a time
_WINDOWS_PER_CONTEXT = 48_000  # the whole sample holds this many windows per context of a word
_MAX_WINDOWS = 10_000_000
_MIN_SPARE_WINDOWS = 700_000  # beyond one for each word
_MIN_KNOWN_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class ContextSample:
    """Contexts for a lexicon's words.

    :param counts: Occurrences of each word, the *owner* of its contexts. Shape ``(n_words,)``.
    :param starts: Where each owner's entries in ``slots`` begin, in random order.
    :param sizes: How many entries each owner has.
    :param slots: Rows of ``pool``, which holds windows as :class:`Contexts` does.
    :param visible_ids: What each id in the pool reads as; the last entry serves -1.
    """

    counts: Ints
    starts: Ints
    sizes: Ints
    slots: Ints
    pool: Ints
    visible_ids: Ints

    def contexts(self, owners: Ints) -> Contexts:
        """All the sampled contexts of these owners; none for -1."""
        sizes = np.where(owners >= 0, self.sizes[owners], 0)
        return self._gather(owners, sizes, np.zeros(len(owners), int))

    def draw(self, owners: Ints, at_most: Ints, rng: "np.random.Generator") -> Contexts:
        """A fresh choice of each owner's contexts, without repeats."""
        sizes = self.sizes[owners]
        return self._gather(owners, np.minimum(sizes, at_most), rng.integers(np.maximum(sizes, 1)))

    def subset(self, keep: Bools) -> Self:
        """The sample for ``lexicon.subset(keep)``: the other words vanish from every sentence."""
        kept = np.flatnonzero(keep)
        visible_ids = np.full(len(keep) + 1, -1, np.int32)
        visible_ids[kept] = np.arange(len(kept))
        owned = {name: getattr(self, name)[kept] for name in ("counts", "starts", "sizes")}
        return replace(self, **owned, visible_ids=visible_ids)

    def _gather(self, owners: Ints, counts: Ints, firsts: Ints) -> Contexts:
        members, steps = expand(counts)
        owners = owners[members]
        slots = self.slots[self.starts[owners] + (firsts[members] + steps) % self.sizes[owners]]
        windows = self.visible_ids[self.pool[slots]]
        return Contexts(counts, windows, np.ones(len(windows), bool)).without_empty()


def require_same_language(n_known: int, n_tokens: int, lexicon: Lexicon) -> None:
    if not n_tokens:
        raise InputError("The corpus is empty. Give files of running text.")
    if (share := n_known / n_tokens) < _MIN_KNOWN_SHARE:
        advice = key_convention(lexicon.words) or (
            "Check that the two are in the same language, and the corpus's encoding."
        )
        raise InputError(f"The table knows only {share:.1%} of the corpus's tokens. {advice}")


class Sampler:
    """Keeps up to ``per_word`` contexts of every word, or fewer once the sample is full.

    This is bottom-k sampling: each occurrence draws a priority, and each owner keeps its lowest.
    """

    def __init__(self, lexicon: Lexicon, per_word: int, seed: int) -> None:
        self.lexicon, self.per_word, self.rng = lexicon, per_word, np.random.default_rng(seed)
        wanted = min(per_word * _WINDOWS_PER_CONTEXT, _MAX_WINDOWS)
        self.budget = max(wanted, len(lexicon) + _MIN_SPARE_WINDOWS)
        capacity = self.budget + 3 * _CHUNK
        self.pool = np.empty((capacity, 2 * REACH), np.int32)  # costs memory only once written
        self.slot_owners = np.full(capacity, -1, np.int32)
        self.priorities = np.empty(capacity, np.uint32)
        self.free = np.arange(capacity)
        self.thresholds = np.full(len(lexicon), 2**32)
        self.counts = np.zeros(len(lexicon), int)
        self.n_tokens = 0

    def add(self, part: Part) -> None:
        ids = self.lexicon.find(part.words).astype(np.int32)[part.ids]
        np.add.at(self.counts, ids[ids >= 0], 1)
        self.n_tokens += len(ids)

        priorities, sentences = self.rng.integers(2**32, size=len(ids)), part.sentence_numbers
        for start in range(0, len(ids), _CHUNK):
            if len(self.free) < _CHUNK:
                self._thin_out()
            own = slice(start, start + _CHUNK)
            is_low = priorities[own] < self.thresholds[ids[own]]
            admitted = start + np.flatnonzero(is_low & (ids[own] >= 0))
            slots, self.free = self.free[: len(admitted)], self.free[len(admitted) :]
            self.pool[slots] = windows_at(ids, sentences, admitted)
            self.slot_owners[slots], self.priorities[slots] = ids[admitted], priorities[admitted]

    def _thin_out(self) -> Ints:
        """Free all slots beyond each owner's share. Returns the rest, by owner and priority."""
        used = np.flatnonzero(self.slot_owners >= 0)
        used = used[np.argsort(self.slot_owners[used].astype(int) << 32 | self.priorities[used])]
        ranks = places(self.slot_owners[used])
        affordable = np.searchsorted(np.bincount(ranks).cumsum(), self.budget, side="right")
        if len(used) > self.budget:
            self.per_word = min(self.per_word, int(affordable))
        last = used[ranks == self.per_word - 1]
        self.thresholds[self.slot_owners[last]] = self.priorities[last]
        self.slot_owners[used[ranks >= self.per_word]] = -1
        self.free = np.flatnonzero(self.slot_owners < 0)
        return used[ranks < self.per_word]

    def finish(self) -> ContextSample:
        require_same_language(self.counts.sum(), self.n_tokens, self.lexicon)
        slots = self._thin_out()
        sizes = np.bincount(self.slot_owners[slots], minlength=len(self.counts))
        return ContextSample(
            counts=self.counts,
            starts=boundaries(sizes)[:-1],
            sizes=sizes,
            slots=slots,
            pool=self.pool,
            visible_ids=np.r_[: len(self.lexicon), -1].astype(np.int32),
        )
