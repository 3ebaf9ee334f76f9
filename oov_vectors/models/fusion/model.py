"""The fusion model."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, Ints, under_prefix, with_prefix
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
from ..rules.sentences import lean_on_sentences, topics
from .attention import Attention
from .context import Scene, revise
from .features import FeatureIndex, Features
from .guesses import Guesses, Verdict, favour_topics, guess, judge
from .settings import FusionSettings
from .spelling import Attended, read
from .tempering import temper
from .weights import Weights

_LIKELY_TYPO = 0.007


class Analysis(NamedTuple):
    """All that follows from some words' spelling.

    :param weights: The share in the guess of each relative, and then of each piece.
    :param bags: The direction of the pieces' plain sum. Shape ``(n_words, width)``.
    :param topics: Of their sentences, if any are read. Shape ``(n_words, width)``.
    """

    features: Features
    verdict: Verdict
    phrases: dict[int, Phrase]
    guesses: Guesses
    weights: Floats
    bags: Floats
    topics: Floats | None

    def corrections(self, threshold: Floats | float) -> Ints:
        """The likeliest correction of each word whose probability of being a typo is above this."""
        typos = self.verdict.typos
        best = self.features.relatives[np.arange(len(typos)), typos.argmax(1)]
        return np.where(typos.sum(1) > threshold, best, -1)


@dataclass(eq=False)
class Fusion(Model[FusionSettings]):
    """One network reads the spelling; a second, if there was a corpus, revises it by context.

    :param fallbacks: The direction of the guess for a word whose spelling says nothing, without and
        with a capital. Shape ``(2, width)``.
    """

    name: ClassVar[str] = "fusion"
    settings_class: ClassVar[type[Settings]] = FusionSettings
    reads_context: ClassVar[bool] = True

    settings: FusionSettings
    index: FeatureIndex
    spelling: Weights
    fallbacks: Floats
    context: Weights | None = None

    @property
    def lexicon(self) -> Lexicon:
        return self.index.relatives.lexicon

    def estimate(self, queries: Queries) -> Estimates:
        analysis = self.analyse(queries)
        whole = self._estimate_whole(queries, analysis)
        return compose(whole, analysis.phrases, queries, self.lexicon, self._estimate_part)

    def analyse(self, queries: Queries) -> Analysis:
        lexicon, features = self.lexicon, self.index.features(queries)
        attended = self.attend(features)
        reading = read(self.spelling, attended)
        verdict, about = judge(reading, features, queries, self.settings), None
        if self.settings.topic_weight and len(queries.contexts.windows):
            about = topics(queries.contexts, lexicon)
            verdict = favour_topics(verdict, features.relatives, about, lexicon)
        shares = verdict.sharpened()
        phrases = find_phrases(queries, lexicon, shares.joined) if self.settings.split_words else {}
        if certain := [place for place, phrase in phrases.items() if phrase.probability == 1]:
            shares.typos[certain] = 0
        guesses, weights = guess(reading, shares, features.relatives, lexicon)
        return Analysis(features, verdict, phrases, guesses, weights, attended.bags, about)

    def attend(self, features: Features) -> Attended:
        return Attended(*self._attention.attend(features))

    @cached_property
    def _attention(self) -> Attention:
        return Attention(self.spelling, self.lexicon, self.index.pieces.means)

    def _estimate_part(self, queries: Queries) -> Estimates:
        return self._estimate_whole(queries, self.analyse(queries))

    def _estimate_whole(self, queries: Queries, analysis: Analysis) -> Estimates:
        guesses, has_context = analysis.guesses, queries.contexts.counts > 0
        vectors, expected = guesses.vectors, guesses.expected
        if self.context is None:
            vectors, _ = lean_on_sentences(vectors, queries.contexts, self.lexicon)
        elif len(queries.contexts.windows):
            revised = revise(
                self.context,
                Scene.of(guesses, queries.contexts),
                self.lexicon,
                self.settings.counted_sentences,
            )
            vectors = np.where(has_context[:, None], revised.vectors, vectors)
            expected = np.where(has_context, revised.expected, expected)
        vectors, features = temper(vectors, analysis, queries, self), analysis.features
        informed = has_context | (features.relatives[:, 0] >= 0)
        if self.settings.thorough and not informed.all():  # any piece but the word's shape will do
            informed |= features.piece_features[:, :, PIECE_FEATURES.index("size")].any(1)
        signals = np.array([expected, guesses.corrected, expected * guesses.corrected]).T
        certainty = analysis.verdict.typos.max(1) * self.settings.trust_corrections
        return Estimates(vectors, signals, informed, guesses.corrected, certainty)

    def corrections(self, queries: Queries) -> Ints:
        """Asked for a correction, it needs less evidence than to give up a word's own meaning."""
        analysis = self.analyse(queries)
        likeliest = (self.lexicon.forms[word] for word in analysis.corrections(0).tolist())
        pairs = zip(queries.words, queries.spellings.words, likeliest, strict=True)
        slips = [not is_capitalised(word) and _share_letters(*forms) for word, *forms in pairs]
        meant = analysis.corrections(np.where(slips, _LIKELY_TYPO, 0.5))
        phrases = [place for place, phrase in analysis.phrases.items() if phrase.probability > 0.5]
        meant[phrases] = -1
        return meant

    def relative_index(self) -> RelativeIndex:
        return self.index.relatives

    def explain(self, query: Queries) -> Evidence:
        analysis, known = self.analyse(query), self.lexicon.words
        guesses = analysis.guesses
        of_relatives, of_pieces = np.split(analysis.weights[0], [self.settings.n_relatives])
        relatives = [known[word] for word in analysis.features.relatives[0] if word >= 0]
        [form], found = query.spellings.words, self.index.find_pieces(query)
        spans = found.spans[found.ids >= 0].tolist()
        pieces = [f"<{form}>"[start:stop] or f"shape {shape(form)}" for start, stop in spans]
        if self.context is None:
            _, shares = lean_on_sentences(guesses.vectors, query.contexts, self.lexicon)
        else:
            scene = Scene.of(guesses, query.contexts)
            shares = scene.sentence_shares(
                revise(self.context, scene, self.lexicon, self.settings.counted_sentences).weights
            )
        evidence = Evidence(
            list(map(Weighted, relatives, of_relatives)),
            list(map(Weighted, pieces, of_pieces)),
            shares.tolist(),
            known[analysis.corrections(0)[0]] if guesses.corrected[0] > 0.5 else None,
        )
        return described(evidence, analysis.phrases.get(0), self.lexicon)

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


def _share_letters(first: str, second: str) -> bool:
    """All but one. A misspelling reuses its word's letters; jargon only happens to lie near one."""
    return len(set(first) ^ set(second)) <= 1
