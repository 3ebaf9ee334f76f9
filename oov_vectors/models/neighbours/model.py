"""The training-free model."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, Ints
from ...results import Weighted
from ...retrieval.likeness import compare
from ...retrieval.relatives import SOURCES, RelativeIndex
from ...tables.lexicon import Lexicon
from ...text.spellings import Spellings
from ..protocol import Model
from ..queries import Estimates, Evidence, Queries
from ..sentences import lean_on_sentences
from ..settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class NeighboursSettings(Settings):
    """:param n_relatives: How many known words are mixed."""

    n_relatives: int = setting(32, low=1, high=256)


@dataclass(eq=False)
class Neighbours(Model[NeighboursSettings]):
    """A weighted mean of the word's relatives, moved a little towards its sentences."""

    name: ClassVar[str] = "neighbours"
    settings_class: ClassVar[type[Settings]] = NeighboursSettings
    reads_context: ClassVar[bool] = True

    settings: NeighboursSettings
    index: RelativeIndex

    @classmethod
    def build(cls, lexicon: Lexicon, settings: NeighboursSettings) -> Self:
        return cls(settings, RelativeIndex.build(lexicon))

    def estimate(self, queries: Queries) -> Estimates:
        ids, weights = self._weigh(queries)
        vectors = self._mix(ids, weights)
        vectors, _ = lean_on_sentences(vectors, queries.contexts, self.index.lexicon)
        signals = np.stack([weights.max(1), weights.sum(1), np.sqrt((weights**2).sum(1))], 1)
        return Estimates(vectors, signals, weights.any(1) | (queries.contexts.counts > 0))

    def explain(self, query: Queries) -> Evidence:
        ids, weights = self._weigh(query)
        lexicon = self.index.lexicon
        _, sentences = lean_on_sentences(self._mix(ids, weights), query.contexts, lexicon)
        pairs = zip(ids[0], weights[0], strict=True)
        words = [Weighted(lexicon.words[word], weight) for word, weight in pairs if weight]
        return Evidence(words=words, sentences=sentences.tolist())

    def _weigh(self, queries: Queries) -> tuple[Ints, Floats]:
        """Relatives' ids and weights, each of shape ``(n_words, n_relatives)``."""
        found = self.index.find(queries.spellings, queries.own_ids, self.settings.n_relatives)
        like = compare(queries.spellings, found.queries, Spellings(self.index.forms[found.ids]))
        dice = 2 * like.common / (like.query_length + like.relative_length)
        part = found.standings[:, SOURCES.index("part")] * like.relative_length
        shared = (2.2 * like.prefix + 1.7 * like.suffix + part) / like.query_length
        # An unseen word is rare, and most like other rare words.
        scores = 6 * dice + shared + 0.5 * found.overlaps + 0.22 * np.log(found.ids + 100) - 9.6
        # But a longish word one edit from a common one is more often a typo than a new word.
        commonness = np.log(min(60_000, len(self.index.lexicon) / 2) / (found.ids + 100))
        typo = (like.edits == 1) * (commonness > 0) * np.clip(like.query_length - 4, 0, 3) / 3
        scores += typo * (2 + commonness)

        ids = np.zeros((len(queries), self.settings.n_relatives), int)
        weights = np.zeros(ids.shape, np.float32)
        ids[found.queries, found.places] = found.ids
        weights[found.queries, found.places] = np.exp(scores)
        # The 1 keeps the vector short when no relative is a good one.
        return ids, weights / (weights.sum(1, keepdims=True) + 1)

    def _mix(self, ids: Ints, weights: Floats) -> Floats:
        return np.asarray((weights[:, None] @ self.index.lexicon.centred(ids))[:, 0])

    def to_arrays(self) -> Arrays:
        return self.index.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: NeighboursSettings, lexicon: Lexicon) -> Self:
        return cls(settings, RelativeIndex.from_arrays(arrays, lexicon))
