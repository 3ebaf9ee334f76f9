"""Setting words aside, so that nothing is fitted on them in any role."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Floats, Ints, cosines
from ..models.queries import Estimates, Queries
from ..tables.lexicon import Lexicon
from ..text.sampling import ContextSample

_HELD_OUT_SHARE = 0.07
_MAX_HELD_OUT = 3000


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


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All that a model may learn from.

    :param sample: The contexts of the lexicon's words, if there is a corpus.
    :param validation: Words for choosing the best epoch.
    :param synonyms: The user's file of synonyms, if any.
    """

    lexicon: Lexicon
    sample: ContextSample | None
    validation: HeldOut
    lang: str
    synonyms: Path | None = None


class Split(NamedTuple):
    lexicon: Lexicon
    sample: ContextSample | None
    validation: HeldOut
    test: HeldOut


def split(lexicon: Lexicon, sample: ContextSample | None, seed: int) -> Split:
    """Hold out two sets of rows. Every word that shares one of them leaves the lexicon."""
    rows, first_words = np.unique(lexicon.rows, return_index=True)
    size = min(round(_HELD_OUT_SHARE * len(rows)), _MAX_HELD_OUT)
    chosen = np.random.default_rng(seed).choice(len(rows), (2, size), replace=False)
    keep = ~np.isin(lexicon.rows, rows[chosen])
    visible = sample and sample.subset(keep)

    def held_out(ids: Ints) -> HeldOut:
        queries = Queries.of([lexicon.words[word] for word in ids])
        if sample and visible:
            masked = replace(sample, visible_ids=visible.visible_ids)
            queries = queries.with_contexts(masked.contexts(ids))
        return HeldOut(queries, lexicon.centred(ids))

    validation, test = first_words[chosen]
    return Split(lexicon.subset(keep), visible, held_out(validation), held_out(test))
