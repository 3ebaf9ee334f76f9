"""The fusion model, in the numbered steps of docs/models.md."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, joined, nested, sigmoid, taken, under_prefix, unit
from ..._util.weights import Weights
from ...corpus.contexts import Contexts
from ...queries import Estimates, Evidence, HeldOut, Queries
from ...results import Weighted
from ...retrieval.relatives import RelativeIndex
from ...settings import Settings
from ...tables.lexicon import Lexicon
from ...text.characters import is_alphabetic
from ...text.forms import shape
from ...text.splitting import is_capitalised
from ...vocabulary import Vocabulary
from ..protocol import Model
from ..sentences import keep_apart, lean_on_sentences, topics
from .attention import Attention
from .context import ContextBatch, Guess, Ops, revise
from .features import N_RELATIVES, FeatureIndex
from .postprocessing import postprocess
from .settings import AttentionSettings, FusionSettings
from .spelling import Reading, finish

_SUBWORD_TABLE = 0.75  # spelling predicts rows this well only if they were made from it
_FALLBACK_WORDS = 4000


@dataclass(eq=False)
class Fusion(Model[AttentionSettings]):
    """One network reads the spelling; a second, if there was a corpus, revises it by context.

    :param fallbacks: The direction of the guess for a word whose spelling says nothing, without and
        with a capital. Shape ``(2, width)``.
    """

    name: ClassVar[str] = "fusion"
    settings_class: ClassVar[type[Settings]] = FusionSettings
    reads_context: ClassVar[bool] = True

    settings: AttentionSettings
    index: FeatureIndex
    spelling: Weights
    fallbacks: Floats
    context: Weights | None = None

    @classmethod
    def of(cls, settings: AttentionSettings, index: FeatureIndex, spelling: Weights) -> Self:
        """With no fallbacks yet."""
        return cls(settings, index, spelling, np.zeros((2, index.pieces.means.codes.shape[1]), "f"))

    def adapted(self, validation: HeldOut) -> Self:
        """With the postprocessing that this table calls for."""
        settings = self.settings
        if settings.adapt and validation.without_contexts().score(self.estimate) > _SUBWORD_TABLE:
            # Such a table hardly encodes frequency, and its rows are sums of n-grams already.
            settings = replace(settings, frequency_damping=0.0, bag_weight=0.0)
        forms, directions = self.lexicon.forms, []
        sample = range(0, len(forms), len(forms) // _FALLBACK_WORDS + 1)
        ids = np.array([word for word in sample if is_alphabetic(forms[word])] or sample)
        for recase in (str.lower, str.capitalize):
            queries = Queries.of([recase(forms[word]) for word in ids], ids)
            reading = joined(map(self.read, queries.batches()))
            least_sure = reading.expected.argsort()[: len(ids) // 5 + 1]
            directions.append(reading.vectors[least_sure].mean(0))
        return replace(self, settings=settings, fallbacks=unit(np.array(directions)))

    def reindexed(self, lexicon: Lexicon) -> Self:
        return replace(self, index=FeatureIndex.build(lexicon, self.settings.max_pieces))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.index.relatives.vocabulary

    @property
    def lexicon(self) -> Lexicon:
        return self.vocabulary.lexicon

    @cached_property
    def _attention(self) -> Attention:
        return Attention(self.spelling, self.vocabulary.centred_rows, self.index.pieces.means)

    def read(self, queries: Queries) -> Reading:
        """One of :meth:`Queries.batches`, by spelling alone."""
        # 1 and 2. Relatives and pieces.
        features = self.index.features(queries)

        # 3. Attention.
        findings, weights, logits, bags = self._attention.attend(features)
        vectors, expected = finish(self.spelling, findings, self.lexicon.width)
        informed = (features.relatives[:, 0] >= 0) | features.has_ngrams()
        return Reading(vectors, expected, weights, logits, features.relatives, bags, informed)

    def estimate(self, queries: Queries) -> Estimates:
        """Any number of them. A spelling is read once, however many sentences it comes with."""
        (distinct, each), contexts, lexicon = queries.distinct(), queries.contexts, self.lexicon
        reading = taken(joined(map(self.read, distinct.batches())), each)
        vectors, expected, informed = reading.vectors, reading.expected, reading.informed

        # 4. Context.
        about, shares = None, np.empty(0)
        if len(contexts.windows):
            parts = (self._revise(taken(reading, at), q.contexts) for at, q in queries.parts())
            vectors, expected, shares, about = map(np.concatenate, zip(*parts, strict=True))
            informed = informed | (contexts.counts > 0)

        # 5. Postprocessing.
        vectors = postprocess(vectors, reading, about, queries, self)
        if len(contexts.windows):
            keep_apart(
                vectors, np.fromiter(map(is_capitalised, queries.words), bool), contexts, lexicon
            )
        evidence = self._evidence(queries, reading, shares) if queries.explain else None
        run_together = sigmoid(reading.run_together)
        return Estimates(vectors, expected[:, None], informed, run_together, evidence)

    def estimate_all(self, queries: Queries) -> Estimates:
        return self.estimate(queries)

    def over(self, vocabulary: Vocabulary) -> Self:
        relatives = self.index.relatives.over(vocabulary)
        return replace(self, index=replace(self.index, relatives=relatives))

    def relative_index(self) -> RelativeIndex:
        return self.index.relatives

    def _revise(self, reading: Reading, contexts: Contexts) -> tuple[Floats, ...]:
        """:returns: Vectors, expected cosines, each sentence's share in its word's, and topics."""
        about = topics(contexts, self.lexicon)
        if self.context is None:
            vectors, shares = lean_on_sentences(reading.vectors, contexts, self.lexicon)
            return vectors, reading.expected, shares, about
        batch, has_context = ContextBatch.of(Guess.of(reading), contexts), contexts.counts > 0
        rows = self.vocabulary.centred_rows.__getitem__
        revised = revise(Ops(np, self.context.linear, self.context.__getitem__, rows), batch)
        vectors = np.where(has_context[:, None], revised.vectors, reading.vectors)
        expected = np.where(has_context, revised.expected, reading.expected)
        size = len(contexts.windows)
        totals = np.bincount(batch.sentences.ravel(), revised.weights.ravel(), size)[:size]
        return vectors, expected, totals.astype(float), about

    def _evidence(self, queries: Queries, reading: Reading, shares: Floats) -> list[Evidence]:
        known, pieces, found = self.vocabulary.words, self.index.find_pieces(queries), []
        for n, form in enumerate(queries.forms):
            of_relatives, of_pieces = np.split(reading.weights[n], [N_RELATIVES])
            relatives = [known[word] for word in reading.relatives[n] if word >= 0]
            spans = pieces.spans[n, pieces.ids[n] >= 0].tolist()
            texts = [f"<{form}>"[start:stop] or f"shape {shape(form)}" for start, stop in spans]
            found.append(
                Evidence(
                    list(map(Weighted, relatives, of_relatives)),
                    list(map(Weighted, texts, of_pieces)),
                    shares[queries.contexts.owners == n],
                )
            )
        return found

    def to_arrays(self) -> Arrays:
        own = nested(spelling=self.spelling, context=self.context, fallbacks=self.fallbacks)
        return self.index.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: AttentionSettings, lexicon: Lexicon) -> Self:
        index = FeatureIndex.from_arrays(arrays, lexicon)
        spelling, context = under_prefix("spelling", arrays), under_prefix("context", arrays)
        return cls(
            settings, index, Weights(spelling), arrays["fallbacks"], Weights(context) or None
        )
