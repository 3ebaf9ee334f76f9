"""The one pass from words to vectors, confidences and corrections."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from .._util.arrays import Floats, Ints, default_errstate, norms, unit
from ..corpus.contexts import Contexts, Given
from ..models.protocol import Model
from ..phrases.composing import compose
from ..phrases.finding import Splitter
from ..phrases.spans import TermFinder
from ..queries import Evidence, Queries
from ..results import Prediction, Source, Typos
from ..spelling.pairs import Pairer
from ..spelling.speller import Speller
from ..tables.variants import Variants
from ..text.forms import fold
from ..vocabulary import Vocabulary
from .batch import Batch
from .calibration import MAX_CONFIDENCE, Calibration
from .looking_up import Record, look_up


class _Literal(NamedTuple):
    """A batch's words as they stand. ``vectors`` are in the table's space, or else zeros."""

    vectors: Floats
    confidences: Floats
    run_together: Floats
    evidence: dict[int, Evidence]


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Answers for :class:`Imputer`, which checks the arguments and documents them."""

    vocabulary: Vocabulary
    model: Model[Any]
    calibration: Calibration
    lang: str

    @default_errstate()
    def run(
        self,
        words: list[str],
        contexts: Given | None = None,
        *,
        ignore_known: bool = False,
        correct_typos: bool = True,
        explain: bool = False,
        hidden: Ints | None = None,
    ) -> Record:
        """:param hidden: The key whose row each word must not see, in place of its own."""
        vocabulary, splits = self.vocabulary, self.model.settings.split_words

        # 1. Look up: a key, a term, a variant.
        contexts = contexts or Contexts.none(len(words))
        variants = None if ignore_known or hidden is not None else self.variants
        record = look_up(words, contexts, vocabulary, variants)
        if not len(record.unsettled):
            return record
        batch, splitter = Batch(record, vocabulary, hidden), Splitter(vocabulary, self.lang)

        # 2. Split phrases, camel case and hashtags. Their words join the batch.
        phrases = splitter.marked(batch.words, batch.own_ids, batch.term_ids < 0)
        if not splits:  # a model cannot read a term, so it is set free whatever the setting
            phrases = {place: p for place, p in phrases.items() if splitter.has_term(p.words)}
        if phrases:
            batch.add([word for phrase in phrases.values() for word in phrase.words])

        # 3. Estimate each word as it stands.
        vectors, confidences, run_together, evidence = self._estimate(batch, explain)

        # 4. Decide on typos. A new word that is a key in another case is none.
        meant, probabilities = np.full(len(batch), -1), np.zeros(len(batch), np.float32)
        if correct_typos:
            unsure = ((batch.own_ids < 0) | (batch.term_ids >= 0) | ignore_known).nonzero()[0]
            decided = self.speller.decide(batch.words, batch.term_ids, batch.contexts, unsure)
            meant[unsure], probabilities[unsure] = decided

        # 5. Blend each typo with its correction.
        if len(typos := (meant >= 0).nonzero()[0]):
            vectors[typos], confidences[typos] = self._blend(
                vectors[typos], confidences[typos], meant[typos], probabilities[typos]
            )

        # 6. Compose the other phrases from their words, also those that only the model could tell.
        if splits:
            phrases = splitter.unmarked(batch.words, batch.own_ids, run_together) | phrases
        if phrases := {place: phrase for place, phrase in phrases.items() if meant[place] < 0}:
            is_settled = (batch.term_ids >= 0) | (meant >= 0)
            shares = compose(phrases, batch.places, vectors, is_settled, vocabulary)

            # 7. Calibrate them, as step 3 did the words.
            places = list(phrases)
            confidences[places] = self.calibration.of_phrases(confidences[places], shares)

        at, asked = record.unsettled, batch.asked
        record.vectors[at], record.confidences[at] = vectors[asked], confidences[asked]
        record.meant[at], record.probabilities[at] = meant[asked], probabilities[asked]
        record.phrases, record.evidence = batch.by_position(phrases), batch.by_position(evidence)
        for position in at[~np.any(vectors, 1)[asked]].tolist():
            record.sources[position] = Source.NONE
        return record

    def predict(
        self,
        words: list[str],
        contexts: Given | None = None,
        *,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Prediction:
        record = self.run(words, contexts, ignore_known=ignore_known, correct_typos=correct_typos)
        typos = partial(self.typos, record) if correct_typos else None
        return Prediction(record.vectors, record.confidences, record.sources, typos)

    @default_errstate()
    def typos(self, record: Record) -> Typos:
        """The record's corrections, and those of its keys, whose vectors do not depend on them."""
        lexicon, meant, probabilities = self.vocabulary.lexicon, record.meant, record.probabilities
        ids = lexicon.find(words := list(map(lexicon.orthography.respell, record.words)))
        ids[record.unsettled] = -1
        for n, match in record.variants.items():
            # The speller knows a word by its folded form, which a variant's key may not share.
            ids[n] = ids[n] if fold(match.key) == fold(words[n]) else -1
        if len(keys := (ids >= 0).nonzero()[0]):
            decided = self.speller.decide(words, ids, record.contexts, keys)
            meant[keys], probabilities[keys] = decided
        return Typos(self.speller.written(words, meant), probabilities)

    @cached_property
    def variants(self) -> Variants:
        lexicon = self.vocabulary.lexicon
        return Variants(lexicon.table, self.lang, lexicon)

    @cached_property
    def speller(self) -> Speller:
        pairer = Pairer(self.vocabulary, self.model.relative_index(), self.calibration.spelling)
        return Speller(pairer, self.model.settings, self.lang)

    @cached_property
    def term_corrections(self) -> list[str | None]:
        return self.predict(self.vocabulary.terms.words).corrections

    @cached_property
    def term_finder(self) -> TermFinder:
        return TermFinder(self.vocabulary.terms)

    @cached_property
    def _model(self) -> Model[Any]:
        return self.model.over(self.vocabulary) if self.vocabulary.terms else self.model

    def _estimate(self, batch: Batch, explain: bool) -> _Literal:
        """A term's vector is the memory's, and a new word's the model's."""
        lexicon, terms, model = self.vocabulary.lexicon, self.vocabulary.terms, self._model
        vectors = np.empty((len(batch), lexicon.width), np.float32)
        confidences, run_together = np.zeros((2, len(batch)), np.float32)
        found = _Literal(vectors, confidences, run_together, {})
        new = (batch.term_ids < 0).nonzero()[0]
        if len(new) < len(batch):
            numbers = batch.term_ids[is_term := batch.term_ids >= 0] - len(lexicon)
            vectors[is_term] = terms.vectors[numbers]
            confidences[is_term] = terms.confidences[numbers]
        if not len(new):
            return found
        queries = Queries(batch.words, batch.own_ids, batch.contexts, explain)
        if len(new) < len(batch) or not model.reads_context:
            queries = queries.select(new, None if model.reads_context else 0)
        estimates = model.estimate_all(queries)
        vectors[new] = lexicon.uncentred(estimates.vectors)
        vectors[new[~estimates.informed]] = 0
        confidences[new] = self.calibration.of_words(queries, estimates)
        if estimates.run_together is not None:
            run_together[new] = estimates.run_together
        if estimates.evidence is not None:
            found.evidence.update(zip(new.tolist(), estimates.evidence, strict=True))
        return found

    def _blend(
        self, vectors: Floats, confidences: Floats, meant: Ints, probabilities: Floats
    ) -> tuple[Floats, Floats]:
        """The expected direction: the correction's, or else the word's own, as far as each is sure.

        The length of that expectation is the confidence.
        """
        lexicon, rows = self.vocabulary.lexicon, self.vocabulary.centred_rows[meant]
        expected = unit(rows) * (probabilities * self.vocabulary.confidences[meant])[:, None]
        expected += lexicon.directions(vectors) * ((1 - probabilities) * confidences)[:, None]
        lengths = norms(expected)
        blended = lexicon.uncentred(expected * (norms(rows) / lengths.clip(1e-12)))
        return blended, lengths[:, 0].clip(max=MAX_CONFIDENCE)
