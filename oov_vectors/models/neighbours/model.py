"""The training-free model."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Bools, Floats, Ints
from ...queries import Estimates, Evidence, Queries
from ...results import Weighted
from ...retrieval.likeness import compare
from ...retrieval.relative_search import SOURCES
from ...retrieval.relatives import RelativeIndex, Relatives
from ...settings import Settings, fixed
from ...tables.lexicon import Lexicon
from ..protocol import Model
from ..rules.composition import compose, described
from ..rules.phrases import Phrase, find_phrases
from ..rules.sentences import lean_on_sentences
from ..rules.settings import Priors, SpellingSettings, name_priors


@dataclass(frozen=True, kw_only=True)
class NeighboursSettings(SpellingSettings):
    """:param n_relatives: How many known words are mixed."""

    n_relatives: int = fixed(32)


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
        return cls(settings, RelativeIndex.build(lexicon, thorough=settings.thorough))

    def estimate(self, queries: Queries) -> Estimates:
        whole, lexicon = self._estimate_whole(queries), self.index.lexicon
        return compose(whole, self._phrases(queries), queries, lexicon, self._estimate_whole)

    def explain(self, query: Queries) -> Evidence:
        ids, weights, is_typo = self._weigh(query)
        lexicon = self.index.lexicon
        _, sentences = lean_on_sentences(self._mix(ids, weights), query.contexts, lexicon)
        pairs = zip(ids[0], weights[0], strict=True)
        words = [Weighted(lexicon.words[word], weight) for word, weight in pairs if weight]
        meant = [lexicon.words[word] for word in ids[is_typo & (weights > 0.5)]]
        evidence = Evidence(words, (), sentences.tolist(), meant[0] if meant else None)
        return described(evidence, self._phrases(query).get(0), lexicon)

    def mixes_typos(self) -> bool:
        return True

    def typo_priors(self) -> Priors:
        return Priors(name_odds=self.settings.name_odds)

    def relative_index(self) -> RelativeIndex:
        return self.index

    def _phrases(self, queries: Queries) -> dict[int, Phrase]:
        return find_phrases(queries, self.index.lexicon) if self.settings.split_words else {}

    def _estimate_whole(self, queries: Queries) -> Estimates:
        ids, weights, is_typo = self._weigh(queries)
        vectors = self._mix(ids, weights)
        vectors, _ = lean_on_sentences(vectors, queries.contexts, self.index.lexicon)
        least = self.settings.min_length * self.index.lexicon.typical_length
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors *= np.maximum(
            least * (1 - (weights * is_typo).sum(1, keepdims=True)) / (lengths + 1e-6), 1
        )
        signals = np.stack([weights.max(1), weights.sum(1), np.sqrt((weights**2).sum(1))], 1)
        if self.settings.min_length:  # the vector's own length no longer tells how sure it is
            signals = np.hstack([signals, lengths, np.sqrt(lengths)])
        informed = weights.any(1) | (queries.contexts.counts > 0)
        corrections = weights * is_typo * self.settings.trust_corrections
        literal = Estimates.literal(vectors, signals, informed)
        return literal._replace(reread=corrections.sum(1), certainty=corrections.max(1))

    def _weigh(self, queries: Queries) -> tuple[Ints, Floats, Bools]:
        """Relatives' ids and weights, and which are corrections: ``(n_words, n_relatives)``."""
        forms, lexicon = queries.spellings.words, self.index.lexicon
        relatives = self.index.find(forms, queries.own_ids, self.settings.n_relatives)
        owners, _ = cells = np.nonzero(relatives.ids >= 0)
        found = Relatives._make(np.asarray(grid)[cells] for grid in relatives)
        like = compare(
            map(forms.__getitem__, owners.tolist()),
            map(lexicon.forms.__getitem__, found.ids.tolist()),
        )
        dice = 2 * like.common / (like.query_length + like.relative_length)
        part = found.standings[:, SOURCES.index("part")] * like.relative_length
        shared = (2.2 * like.prefix + 1.7 * like.suffix + part) / like.query_length
        # An unseen word is rare, and most like other rare words.
        scores = 6 * dice + shared + 0.5 * found.overlaps + 0.22 * np.log(found.ids + 100) - 9.6
        # But a longish word one edit from a common one is more often a typo than a new word.
        commonness = np.log(min(60_000, len(lexicon) / 2) / (found.ids + 100))
        typo = (like.edits == 1) * (commonness > 0) * np.clip(like.query_length - 4, 0, 3) / 3
        odds = name_priors(queries.words, self.settings.name_odds)[owners] * queries.correct_typos
        bonus = np.maximum(typo * (2 + commonness) + np.log(odds + 1e-30), 0)
        scores += bonus

        ids = np.maximum(relatives.ids, 0)
        weights, is_typo = np.zeros(ids.shape, np.float32), np.zeros(ids.shape, bool)
        weights[cells], is_typo[cells] = np.exp(scores), bonus > 0
        # The 1 keeps the vector short when no relative is a good one.
        return ids, weights / (weights.sum(1, keepdims=True) + 1), is_typo

    def _mix(self, ids: Ints, weights: Floats) -> Floats:
        return np.asarray((weights[:, None] @ self.index.lexicon.centred(ids))[:, 0])

    def to_arrays(self) -> Arrays:
        return self.index.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: NeighboursSettings, lexicon: Lexicon) -> Self:
        return cls(settings, RelativeIndex.from_arrays(arrays, lexicon, thorough=settings.thorough))
