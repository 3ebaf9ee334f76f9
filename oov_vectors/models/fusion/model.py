"""The fusion model, in the numbered steps of docs/models.md."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, under_prefix, with_prefix
from ...corpus.contexts import Contexts
from ...queries import Estimates, Evidence, Queries
from ...results import Weighted
from ...retrieval.piece_search import PIECE_FEATURES
from ...retrieval.relatives import RelativeIndex
from ...settings import Settings
from ...tables.lexicon import Lexicon
from ...text.forms import shape
from ...text.splitting import is_capitalised
from ..protocol import Model
from ..rules.composition import compose, described
from ..rules.phrases import Phrase, find_phrases
from ..rules.sentences import keep_apart, lean_on_sentences, topics
from ..rules.settings import Priors
from . import rules
from .attention import Attention
from .context import ContextBatch, Ops, revise
from .features import FeatureIndex, Features
from .settings import FusionSettings
from .spelling import Reading, SpellingEstimates, TypoProbabilities, Weights, read


class Analysis(NamedTuple):
    """All that follows from some words' spelling.

    :param topics: Of their sentences, if any are read. Shape ``(n_words, width)``.
    :param weights: The share in ``spelt`` of each relative, and then of each piece.
    """

    features: Features
    reading: Reading
    topics: Floats | None
    probabilities: TypoProbabilities
    phrases: dict[int, Phrase]
    spelt: SpellingEstimates
    weights: Floats


@dataclass(eq=False)
class Fusion(Model[FusionSettings]):
    """One network reads the spelling; a second, if there was a corpus, revises it by context.

    :param fallbacks: The direction of the guess for a word whose spelling says nothing, without and
        with a capital. Shape ``(2, width)``.
    """

    name: ClassVar[str] = "fusion"
    settings_class: ClassVar[type[Settings]] = FusionSettings
    reads_context: ClassVar[bool] = True
    half_way_odds: ClassVar[float] = 9.5  # its attention already leans on the word that was meant

    settings: FusionSettings
    index: FeatureIndex
    spelling: Weights
    fallbacks: Floats
    context: Weights | None = None

    @property
    def lexicon(self) -> Lexicon:
        return self.index.relatives.lexicon

    @cached_property
    def _attention(self) -> Attention:
        return Attention(self.spelling, self.lexicon, self.index.pieces.means)

    def analyse(self, queries: Queries) -> Analysis:
        settings, lexicon = self.settings, self.lexicon

        # 1 and 2. Relatives and pieces.
        features = self.index.features(queries)

        # 3. Attention.
        reading = read(self.spelling, *self._attention.attend(features))

        # 4. Typos.
        probabilities, about = rules.apply_priors(reading, features, queries, settings), None
        if settings.topic_weight and len(queries.contexts.windows):
            about = topics(queries.contexts, lexicon)
        if about is not None and self.mixes_typos():
            probabilities = rules.favour_topics(probabilities, features.relatives, about, lexicon)
        shares = rules.sharpen(probabilities)
        phrases = find_phrases(queries, lexicon, shares.joined) if settings.split_words else {}
        if not self.mixes_typos():
            shares.typos[:] = 0
        elif certain := [place for place, phrase in phrases.items() if phrase.probability == 1]:
            shares.typos[certain] = 0
        spelt, weights = rules.mix_in_corrections(reading, shares, features.relatives, lexicon)
        return Analysis(features, reading, about, probabilities, phrases, spelt, weights)

    def estimate(self, queries: Queries, *, as_parts: bool = False) -> Estimates:
        """:param as_parts: Whether these are a phrase's words, which are not cut up again."""
        analysis = self.analyse(queries)

        # 5. Context.
        vectors, expected, _ = self._in_context(analysis.spelt, queries.contexts)

        # 6. Postprocessing.
        vectors = rules.postprocess(vectors, analysis, queries, self)
        if len(queries.contexts.windows) and not self.settings.early_speller:
            is_name = np.fromiter(map(is_capitalised, queries.words), bool)
            keep_apart(vectors, is_name, queries.contexts, self.lexicon)
        estimates = self._with_signals(vectors, expected, analysis, queries)

        # 7. Phrases.
        if as_parts:
            return estimates
        of_parts = partial(self.estimate, as_parts=True)
        return compose(estimates, analysis.phrases, queries, self.lexicon, of_parts)

    def mixes_typos(self) -> bool:
        return self.settings.early_speller

    def typo_priors(self) -> Priors:
        return Priors(self.settings.typo_odds / FusionSettings.typo_odds, self.settings.name_odds)

    def explain(self, query: Queries) -> Evidence:
        analysis, known = self.analyse(query), self.lexicon.words
        of_relatives, of_pieces = np.split(analysis.weights[0], [self.settings.n_relatives])
        relatives = [known[word] for word in analysis.features.relatives[0] if word >= 0]
        [form], found = query.spellings.words, self.index.find_pieces(query)
        spans = found.spans[found.ids >= 0].tolist()
        pieces = [f"<{form}>"[start:stop] or f"shape {shape(form)}" for start, stop in spans]
        is_corrected = analysis.spelt.corrected[0] > 0.5
        evidence = Evidence(
            list(map(Weighted, relatives, of_relatives)),
            list(map(Weighted, pieces, of_pieces)),
            self._in_context(analysis.spelt, query.contexts)[2].tolist(),
            relatives[analysis.probabilities.typos[0].argmax()] if is_corrected else None,
        )
        return described(evidence, analysis.phrases.get(0), self.lexicon)

    def relative_index(self) -> RelativeIndex:
        return self.index.relatives

    def _in_context(
        self, spelt: SpellingEstimates, contexts: Contexts
    ) -> tuple[Floats, Floats, Any]:
        """:returns: Vectors, their expected cosines, and each sentence's share in its word's."""
        if self.context is None or not len(contexts.windows):
            vectors, shares = lean_on_sentences(spelt.vectors, contexts, self.lexicon)
            return vectors, spelt.expected, shares
        batch, has_context = ContextBatch.of(spelt, contexts), contexts.counts > 0
        ops = Ops(np, self.context.linear, self.context.__getitem__, self.lexicon.centred)
        revised = revise(ops, batch, self.settings.counted_sentences)
        return (
            np.where(has_context[:, None], revised.vectors, spelt.vectors),
            np.where(has_context, revised.expected, spelt.expected),
            np.bincount(batch.sentences.ravel(), revised.weights.ravel(), len(contexts.windows)),
        )

    def _with_signals(
        self, vectors: Floats, expected: Floats, analysis: Analysis, queries: Queries
    ) -> Estimates:
        features, corrected = analysis.features, analysis.spelt.corrected
        informed = (queries.contexts.counts > 0) | (features.relatives[:, 0] >= 0)
        if self.settings.thorough and not informed.all():  # any piece but the word's shape will do
            informed |= features.piece_features[:, :, PIECE_FEATURES.index("size")].any(1)
        signals = np.array([expected, corrected, expected * corrected]).T
        certainty = analysis.probabilities.typos.max(1) * self.settings.trust_corrections
        suspect = rules.early_corrections if self.settings.early_speller else rules.suspects
        composed, suspects = np.zeros_like(corrected), suspect(analysis, queries, self.lexicon)
        return Estimates(vectors, signals, informed, corrected, certainty, composed, suspects)

    def to_arrays(self) -> Arrays:
        own = with_prefix("spelling", self.spelling) | {"fallbacks": self.fallbacks}
        return self.index.to_arrays() | own | with_prefix("context", self.context or {})

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: FusionSettings, lexicon: Lexicon) -> Self:
        index = FeatureIndex.from_arrays(arrays, settings, lexicon)
        spelling, context = under_prefix("spelling", arrays), under_prefix("context", arrays)
        return cls(
            settings, index, Weights(spelling), arrays["fallbacks"], Weights(context) or None
        )
