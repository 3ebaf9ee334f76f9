"""What a model is asked, and what it answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._util.arrays import Bools, Floats, Ints, cosines
from .corpus.contexts import Contexts
from .results import Weighted
from .text.forms import fold
from .text.spellings import Spellings

_MAX_WORDS = 512
_MAX_SENTENCES = 1024

SUSPECT = np.dtype([("id", np.int64), ("odds", np.float32)])
"""A word that a query may misspell, or -1, and what the model adds to the log-odds of that."""
Suspects: TypeAlias = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Queries:
    """Words to estimate.

    :param own_ids: The lexicon id of a word whose own row must stay out of sight, or -1.
        Shape ``(n_words,)``.
    :param contexts: Their sentences, each with at least one known word.
    :param correct_typos: Whether a word may be read as a misspelling of another.
    :param lang: The spaCy code of the table's language, if it matters and is known.
    :param correct: From a phrase's unknown words to those that were meant.
    """

    words: Sequence[str]
    own_ids: Ints
    contexts: Contexts
    correct_typos: bool = True
    lang: str | None = None
    correct: Callable[[list[str]], list[str]] | None = None

    @classmethod
    def of(cls, words: Sequence[str], own_ids: Ints | None = None) -> Self:
        """Words without sentences."""
        own_ids = np.full(len(words), -1) if own_ids is None else own_ids
        return cls(words, own_ids, Contexts.none(len(words)))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def spellings(self) -> Spellings:
        """The words, folded."""
        return Spellings(map(fold, self.words))

    def select(self, positions: Ints, n_contexts: Ints | int | None = None) -> Self:
        """Some of the words, with at most ``n_contexts`` sentences each."""
        words = [self.words[position] for position in positions.tolist()]
        contexts = self.contexts.select(positions, n_contexts)
        return replace(self, words=words, own_ids=self.own_ids[positions], contexts=contexts)

    def batches(self) -> Iterator[Self]:
        """Consecutive parts, each small enough to estimate at once."""
        start = 0
        while start < len(self):
            sentences = self.contexts.counts[start : start + _MAX_WORDS].cumsum()
            stop = start + max(int(np.searchsorted(sentences, _MAX_SENTENCES, side="right")), 1)
            yield self if stop - start == len(self) else self.select(np.arange(start, stop))
            start = stop


class Estimates(NamedTuple):
    """A model's answers.

    :param vectors: Centred, and shorter the less sure the model is. Shape ``(n_words, width)``.
    :param signals: Numbers that bear on how good each vector is. Shape ``(n_words, n_signals)``.
    :param informed: False where there was nothing to go on. Shape ``(n_words,)``.
    :param reread: The share of each vector that comes from a correction that the model mixed in
        itself. Shape ``(n_words,)``, like the next two.
    :param certainty: The confidence of that share, which held-out rows cannot calibrate.
    :param composed: The share that comes from reading the word as several known words.
    :param suspects: For the spelling decision. Shape ``(n_words, n_suspects)``, of :data:`SUSPECT`.
    """

    vectors: Floats
    signals: Floats
    informed: Bools
    reread: Floats
    certainty: Floats
    composed: Floats
    suspects: Suspects

    @classmethod
    def literal(cls, vectors: Floats, signals: Floats, informed: Bools) -> Self:
        """Estimates that take each word as it stands."""
        reread, certainty, composed = np.zeros((3, len(vectors)), np.float32)
        suspects = np.empty((len(vectors), 0), SUSPECT)
        return cls(vectors, signals, informed, reread, certainty, composed, suspects)


class Evidence(NamedTuple):
    """What a model weighed for one word. ``sentences`` has a weight for each of the query's."""

    words: Sequence[Weighted] = ()
    pieces: Sequence[Weighted] = ()
    sentences: Sequence[float] = ()
    correction: str | None = None
    parts: Sequence[Weighted] = ()


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Words with their true centred vectors, of shape ``(n_words, width)``."""

    queries: Queries
    targets: Floats

    def __len__(self) -> int:
        return len(self.queries)

    def without_contexts(self) -> Self:
        return replace(self, queries=Queries.of(self.queries.words))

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
        vectors = np.concatenate([estimate(batch).vectors for batch in self.queries.batches()])
        return float(cosines(vectors, self.targets).mean())
