"""The training-free model."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, Ints
from ...queries import Estimates, Evidence, Queries
from ...results import Weighted
from ...retrieval.likeness import compare
from ...retrieval.relative_search import SOURCES
from ...retrieval.relatives import RelativeIndex, Relatives
from ...settings import Settings, setting
from ...tables.lexicon import Lexicon
from ...vocabulary import Vocabulary
from ..protocol import Model
from ..sentences import lean_on_sentences

_N_RELATIVES = 32


@dataclass(frozen=True, kw_only=True)
class NeighboursSettings(Settings):
    min_length: float = setting(1.25)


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
        (ids, weights), lexicon = self._weigh(queries), self.index.lexicon
        vectors: Floats = (weights[:, None] @ self.index.vocabulary.centred_rows[ids])[:, 0]
        vectors, sentences = lean_on_sentences(vectors, queries.contexts, lexicon)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        least = self.settings.min_length * lexicon.typical_length
        vectors *= np.maximum(least / (lengths + 1e-6), 1)
        signals = np.stack([weights.max(1), weights.sum(1), np.sqrt((weights**2).sum(1))], 1)
        if self.settings.min_length:  # the vector's own length no longer tells how sure it is
            signals = np.hstack([signals, lengths, np.sqrt(lengths)])
        informed, evidence = weights.any(1) | (queries.contexts.counts > 0), None
        if queries.explain:
            pairs = zip(ids[0], weights[0], strict=True)
            words = [Weighted(self.index.vocabulary.words[n], share) for n, share in pairs if share]
            evidence = [Evidence(words, (), sentences.tolist())]
        return Estimates(vectors, signals, informed, None, evidence)

    def over(self, vocabulary: Vocabulary) -> Self:
        return replace(self, index=self.index.over(vocabulary))

    def relative_index(self) -> RelativeIndex:
        return self.index

    def _weigh(self, queries: Queries) -> tuple[Ints, Floats]:
        """Relatives' ids and weights. Shape ``(n_words, n_relatives)``."""
        forms, known = queries.spellings.words, self.index.vocabulary.forms
        relatives = self.index.find(forms, queries.own_ids, _N_RELATIVES)
        owners, _ = cells = np.nonzero(relatives.ids >= 0)
        found = Relatives._make(np.asarray(grid)[cells] for grid in relatives)
        like = compare(
            map(forms.__getitem__, owners.tolist()),
            map(known.__getitem__, found.ids.tolist()),
        )
        dice = 2 * like.common / (like.query_length + like.relative_length)
        part = found.standings[:, SOURCES.index("part")] * like.relative_length
        shared = (2.2 * like.prefix + 1.7 * like.suffix + part) / like.query_length
        # An unseen word is rare, and most like other rare words.
        scores = 6 * dice + shared + 0.5 * found.overlaps + 0.22 * np.log(found.ids + 100) - 9.6
        weights = np.zeros(relatives.ids.shape, np.float32)
        weights[cells] = np.exp(scores)
        # The 1 keeps the vector short when no relative is a good one.
        return relatives.ids, weights / (weights.sum(1, keepdims=True) + 1)

    def to_arrays(self) -> Arrays:
        return self.index.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: NeighboursSettings, lexicon: Lexicon) -> Self:
        return cls(settings, RelativeIndex.from_arrays(arrays, lexicon))
