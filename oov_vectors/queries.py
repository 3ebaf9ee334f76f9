"""What a model is asked, and what it answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ._util.arrays import Bools, Floats, Ints, cosines, joined
from .corpus.contexts import Contexts
from .results import Weighted
from .text.forms import clip
from .text.word_index import fold_all

_MAX_WORDS = 512
_MAX_SENTENCES = 1024


@dataclass(frozen=True, eq=False)
class Queries:
    """Words to estimate.

    :param own_ids: The lexicon id of a word whose own row must stay out of sight, or -1.
        Shape ``(n_words,)``.
    :param contexts: Their sentences, each with at least one known word.
    :param explain: Whether the answers must come with their :class:`Evidence`.
    """

    words: Sequence[str]
    own_ids: Ints
    contexts: Contexts
    explain: bool = False

    @classmethod
    def of(cls, words: Sequence[str], own_ids: Ints | None = None) -> Self:
        """Words without sentences."""
        own_ids = np.full(len(words), -1) if own_ids is None else own_ids
        return cls(words, own_ids, Contexts.none(len(words)))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def forms(self) -> list[str]:
        """The words, folded and clipped."""
        return list(map(clip, fold_all(self.words)))

    @cached_property
    def lengths(self) -> Ints:
        return np.fromiter(map(len, self.forms), int, len(self))

    def select(self, positions: Ints, n_contexts: Ints | int | None = None) -> Self:
        """Some of the words, with at most ``n_contexts`` sentences each."""
        words = [self.words[position] for position in positions.tolist()]
        contexts = self.contexts.select(positions, n_contexts)
        return replace(self, words=words, own_ids=self.own_ids[positions], contexts=contexts)

    def distinct(self) -> tuple[Self, Ints | slice]:
        """Each spelling once, without sentences, and the index that repeats them as here."""
        firsts: dict[str, int] = {}
        positions = [firsts.setdefault(word, n) for n, word in enumerate(self.words)]
        if len(firsts) == len(self) and not len(self.contexts.windows):
            return self, slice(None)
        chosen = np.fromiter(firsts.values(), int)
        return self.select(chosen, 0), chosen.searchsorted(positions)

    def parts(self) -> Iterator[tuple[slice, Self]]:
        """Consecutive parts, each small enough to estimate at once, with their places."""
        start, max_words = 0, 1 if self.explain else _MAX_WORDS
        while start < len(self):
            sentences = self.contexts.counts[start : start + max_words].cumsum()
            stop = start + max(int(sentences.searchsorted(_MAX_SENTENCES, side="right")), 1)
            part = self if stop - start == len(self) else self.select(np.arange(start, stop))
            yield slice(start, stop), part
            start = stop

    def batches(self) -> Iterator[Self]:
        return (part for _, part in self.parts())


@dataclass(frozen=True)
class Evidence:
    """What a model weighed for one word. ``sentences`` has a weight for each of the query's."""

    words: Iterable[Weighted] = ()
    pieces: Iterable[Weighted] = ()
    sentences: Iterable[float] = ()


class Estimates(NamedTuple):
    """A model's answers, which take each word as it stands.

    :param vectors: Centred, and shorter the less sure the model is. Shape ``(n_words, width)``.
    :param signals: Numbers that bear on how good each vector is. Shape ``(n_words, n_signals)``.
    :param informed: False where there was nothing to go on. Shape ``(n_words,)``, like the next.
    :param run_together: The probability that it is several known words with no mark between.
    :param evidence: Each word's :class:`Evidence`, if that was asked for.
    """

    vectors: Floats
    signals: Floats
    informed: Bools
    run_together: Floats | None = None
    evidence: Sequence[Evidence] | None = None


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Words with their true centred vectors, of shape ``(n_words, width)``."""

    queries: Queries
    targets: Floats

    def __len__(self) -> int:
        return len(self.queries)

    def without_contexts(self) -> Self:
        return replace(self, queries=Queries.of(self.queries.words, self.queries.own_ids))

    def having_contexts(self, at_least: int, use: Ints | int) -> Self:
        """The words that have enough sentences, each given ``use`` of them."""
        chosen = np.flatnonzero(self.queries.contexts.counts >= at_least)
        limits = np.broadcast_to(use, len(self))[chosen]
        return type(self)(self.queries.select(chosen, limits), self.targets[chosen])

    def with_mixed_contexts(self) -> Self:
        """The words that have sentences, given anything from one to sixteen."""
        return self.having_contexts(1, np.resize([1, 2, 1, 4, 8, 16], len(self)))

    def score(self, estimate: Callable[[Queries], Estimates]) -> float:
        """The mean centred cosine of a model's estimates."""
        vectors = joined(map(estimate, self.queries.batches())).vectors
        return float(cosines(vectors, self.targets).mean())
