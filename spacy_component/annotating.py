"""From a batch of docs to what each of their tokens is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import to_numpy

from oov_vectors._util.arrays import Bools, Floats, Ints
from oov_vectors.corpus.contexts import Contexts
from oov_vectors.imputer import Imputer
from oov_vectors.results import Prediction, Source

from .contexts import TokenBatch, distinct
from .tokens import Correction, Estimate, table_rows
from .vocab import lacks_vectors

_NOT_ASKED = -1


class Annotations(NamedTuple):
    """What one doc gets, by token position. A term has its first token and the one after it."""

    estimates: dict[int, Estimate]
    corrections: dict[int, Correction]
    terms: dict[tuple[int, int], Estimate]


class TypoScreen:
    """Asks one imputer, which never changes, about each key of its table at most once."""

    def __init__(self, imputer: Imputer) -> None:
        self.imputer = imputer
        self._by_key = np.full(len(imputer.table), _NOT_ASKED, np.int8)

    def may_be_typos(self, words: list[str]) -> Bools:
        """Shape ``(n_words,)``. A word that is no key of the imputer's always may be."""
        keys = self.imputer.table.index.positions(words)
        if len(new := np.flatnonzero((self._by_key[keys] == _NOT_ASKED) & (keys >= 0))):
            prediction = self.imputer.predict([words[number] for number in new.tolist()])
            self._by_key[keys[new]] = prediction.typo_probabilities > 0
        return np.asarray((keys < 0) | (self._by_key[keys] > 0))


@dataclass(frozen=True)
class Annotator:
    """Asks the imputer about docs, with the settings of :class:`.component.OovImputer`."""

    nlp: Language
    imputer: Imputer
    screen: TypoScreen
    use_context: bool
    pool_occurrences: bool
    min_confidence: float
    feed_models: bool
    correct_typos: bool
    feed_corrections: bool

    def annotate(self, docs: Sequence[Doc]) -> list[Annotations]:
        """:param docs: At least one, all with the same vocab. They are not changed."""
        # To a model that cuts no words, a hashtag's sign would only be noise.
        batch = TokenBatch.of(docs, with_hashtags=self.imputer.model.settings.split_words)
        found = [Annotations({}, {}, {}) for _ in docs]
        self._add_terms(docs, batch, found)
        is_unknown = lacks_vectors(self.nlp, docs[0].vocab, batch.keys)
        is_asked, known = is_unknown.copy(), np.flatnonzero(~is_unknown)
        if self.correct_typos:
            is_asked[known] = self.screen.may_be_typos([batch.texts[n] for n in known.tolist()])
        if not len(places := np.flatnonzero(is_asked[batch.types])):
            return found
        firsts, questions, contexts = self._questions(batch, places)
        types = batch.types[places[firsts]].tolist()
        words, texts = ([column[n] for n in types] for column in (batch.words, batch.texts))
        prediction = self.imputer.predict(words, contexts, correct_typos=self.correct_typos)
        spelling = prediction
        if self.correct_typos and words != texts:
            spelling = self.imputer.predict(texts, contexts)
        corrections = spelling.corrections
        fed = self._vectors_to_feed(docs[0].vocab, corrections)

        columns = batch.docs[places], batch.positions[places], questions
        for number, position, question in zip(*(c.tolist() for c in columns), strict=True):
            token, own = docs[number][position], found[number]
            if is_unknown[types[question]]:
                answer = self._answer(prediction, question)
                own.estimates[position] = Estimate(token.orth, *answer, self.feed_models, token.idx)
            if meant := corrections[question]:
                sign = texts[question].removesuffix(token.text)  # a hashtag's
                own.corrections[position] = Correction(
                    token.orth, meant.removeprefix(sign), fed.get(meant)
                )
        return found

    def _add_terms(self, docs: Sequence[Doc], batch: TokenBatch, found: list[Annotations]) -> None:
        """The remembered terms that the tokeniser has split."""
        finder = self.imputer.predictor.term_finder
        if not (spans := list(finder.spans(batch.written, batch.types, batch.docs))):
            return
        words = [word for *_, word in spans]
        prediction = self.imputer.predict(words, correct_typos=self.correct_typos)
        for number, (start, stop, _) in enumerate(spans):
            doc, (first, last) = batch.docs[start], batch.positions[[start, stop - 1]].tolist()
            orth = get_string_id(docs[doc][first : last + 1].text)
            estimate = Estimate(orth, *self._answer(prediction, number), self.feed_models)
            if estimate.vector is not None:
                found[doc].terms[first, last + 1] = estimate

    def _questions(self, batch: TokenBatch, places: Ints) -> tuple[Ints, Ints, Contexts | None]:
        """Tokens that would get the same answer are asked about once."""
        if self.use_context:  # whatever the model: the spelling decision reads sentences too
            return batch.read(places, self.imputer.lexicon, self.pool_occurrences)
        return *distinct(batch.types[places]), None

    def _answer(self, found: Prediction, number: int) -> tuple[Floats | None, float, bool]:
        confidence, source = float(found.confidences[number]), found.sources[number]
        if source is Source.NONE or confidence < self.min_confidence:
            return None, confidence, False
        # A copy, so that a doc does not keep the whole batch's vectors alive.
        return found.vectors[number].copy(), confidence, source is not Source.KNOWN

    def _vectors_to_feed(self, vocab: Vocab, corrections: list[str | None]) -> dict[str, Floats]:
        """The vector that each correction would have had in the typo's place."""
        if not self.feed_corrections or not (words := list(filter(None, set(corrections)))):
            return {}
        vectors = self.imputer.impute(words, correct_typos=False)
        rows = np.array(table_rows(Doc(vocab, words)))
        vectors[rows >= 0] = to_numpy(vocab.vectors.data[rows[rows >= 0]])
        return {word: vector.copy() for word, vector in zip(words, vectors, strict=True)}
