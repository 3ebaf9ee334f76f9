"""Answering in order: the table's own key, the memory, and then a variant or the model."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from .._util.arrays import Floats, Ints, default_errstate, expand, unit
from .._util.rows import group_sums
from ..corpus.contexts import Sentence
from ..predicting import Given, Predictor, select_given
from ..results import Explanation, Prediction, Source, Typos, Weighted
from ..tables.lexicon import Lexicon
from ..text.cases import in_case_of
from ..text.splitting import MAX_PHRASE_LENGTH
from .state import Memory
from .weighting import Rarity

_WORD = re.compile(r"""[^\s_,;:.!?()\[\]"“”]+(?:[,:.][^\s_,;:.!?()\[\]"“”]+)*""")
_INNER_WORD = re.compile(r"[^-\u2010-\u2015/#@+'’]+")
_FROM_THE_TABLE = (Source.KNOWN, Source.VARIANT)


@dataclass(frozen=True, eq=False, repr=False)
class Recall:
    """A :class:`Predictor` behind a memory, with the same methods."""

    memory: Memory
    forgetful: Predictor

    @property
    def lexicon(self) -> Lexicon:
        return self.forgetful.lexicon

    @cached_property
    def predictor(self) -> Predictor:
        return replace(self.forgetful, usage=self.memory.spellings)

    @default_errstate()
    def predict(
        self,
        words: list[str],
        contexts: Given = None,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Prediction:
        if not self.memory:
            return self.forgetful.predict(words, contexts, ignore_known, correct_typos)
        numbers = self.numbers(words)
        others = [place for place, number in enumerate(numbers.tolist()) if number < 0]
        vectors, confidences = self._of_terms(numbers[numbers >= 0], correct_typos)
        sources = [Source.IMPUTED if np.count_nonzero(row) else Source.NONE for row in vectors]
        rest = Prediction(vectors[:0], confidences[:0], [])
        if others:
            asked, given = (
                [words[place] for place in others],
                select_given(contexts, np.array(others)),
            )
            rest = self._guess(asked, given, ignore_known, correct_typos)
            order = np.argsort(numbers < 0, kind="stable").argsort()
            vectors = np.concatenate([vectors, rest.vectors])[order]
            confidences = np.concatenate([confidences, rest.confidences])[order]
            sources = list(map([*sources, *rest.sources].__getitem__, order.tolist()))
        find_typos = partial(self._typos, words, numbers, rest) if correct_typos else None
        return Prediction(vectors, confidences, sources, find_typos)

    @default_errstate()
    def explain(
        self,
        word: str,
        sentences: list[Sentence],
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Explanation:
        if not self.memory:
            return self.forgetful.explain(word, sentences, ignore_known, correct_typos)
        found = self.predict([word], [sentences], ignore_known, correct_typos)
        source, confidence = found.sources[0], float(found.confidences[0])
        if self.numbers([word])[0] >= 0:
            definition, correction = self.memory.terms[word].definition, found.corrections[0]
            parts = self._parts(definition) if definition else ()
            return Explanation(
                word, source, confidence, correction=correction, parts=parts, remembered=True
            )
        if source is Source.IMPUTED and self._is_composed(word):
            return Explanation(word, source, confidence, parts=self._parts(word))
        explanation = self.predictor.explain(word, sentences, ignore_known, correct_typos)
        if self._has_term([found.corrections[0] or ""]):
            return replace(explanation, confidence=confidence, correction=found.corrections[0])
        return explanation

    def numbers(self, words: Iterable[str]) -> Ints:
        """Each word's place among the terms, or -1."""
        table, number = self.lexicon.table.index, self.memory.terms.number
        return np.array([-1 if word in table else number(word) for word in words], np.int64)

    def _compose(self, texts: list[str]) -> tuple[Floats, Floats]:
        """Phrases or definitions as the sums of their words.

        :returns: Unit centred vectors, of shape ``(n_texts, width)``, and their confidences.
        """
        split = list(map(self._words_in, texts))
        words, (owners, _) = list(chain(*split)), expand(np.array(list(map(len, split)), int))
        found, weights = self.predict(words), self.rarity.of(words)
        sums = group_sums(self.lexicon.directions(found.vectors), owners, len(texts), weights)
        totals, sure = (
            np.bincount(owners, w, len(texts)) for w in (weights, weights * found.confidences)
        )
        usual = self.predictor.phrase_calibration.usual
        ceilings = np.where([len(own) > 1 for own in split], usual, 1)
        return unit(sums), np.minimum(sure / np.maximum(totals, 1e-9), ceilings).astype(np.float32)

    def _of_terms(self, numbers: Ints, correct_typos: bool) -> tuple[Floats, Floats]:
        terms = self.memory.terms
        vectors, confidences = terms.vectors.take(numbers, 0), terms.confidences[numbers]
        meant = {
            n: word for n, term in enumerate(numbers.tolist()) if (word := terms.corrections[term])
        }
        if correct_typos and meant:
            found, typos = self.predict(list(meant.values()), correct_typos=False), list(meant)
            vectors[typos] = found.vectors
            confidences[typos] = found.confidences * terms.typo_probabilities[numbers[typos]]
        return vectors, confidences

    def _guess(
        self, words: list[str], contexts: Given, ignore_known: bool, correct_typos: bool
    ) -> Prediction:
        """The model's answers, but for the phrases and the typos that a remembered word is in."""
        found, decide = self.predictor.answer(words, contexts, ignore_known, correct_typos)
        new = [n for n, source in enumerate(found.sources) if source not in _FROM_THE_TABLE]
        if phrases := [n for n in new if self._is_composed(words[n])]:
            meanings, found.confidences[phrases] = self._compose([words[n] for n in phrases])
            found.vectors[phrases] = self.lexicon.of_typical_length(meanings)
        if terms := self.memory.terms:
            for n, (word, _, probability, _) in decide().items():
                if word and (meant := self.numbers([word])[0]) >= 0:
                    found.vectors[n] = terms.vectors[meant]
                    found.confidences[n] = terms.confidences[meant] * probability
        for n in new:
            found.sources[n] = Source.IMPUTED if found.confidences[n] else found.sources[n]
        return found

    def _typos(self, words: list[str], numbers: Ints, rest: Prediction) -> Typos:
        terms, typos = self.memory.terms, Typos.none(len(words))
        others = zip(rest.corrections, rest.typo_probabilities, strict=True)
        for place, number in enumerate(numbers.tolist()):
            if number < 0:
                typos.corrections[place], typos.probabilities[place] = next(others)
                continue
            typos.probabilities[place] = terms.typo_probabilities[number]
            if meant := terms.corrections[number]:
                is_as_stored = words[place] == terms.words[number]
                lang = self.forgetful.lang
                typos.corrections[place] = (
                    meant if is_as_stored else in_case_of(words[place], meant.lower(), lang)
                )
        return typos

    def _is_composed(self, phrase: str) -> bool:
        """Whether the model cannot read it: it has a remembered word, or is a whole definition."""
        if phrase.isalnum() or (words := self._words_in(phrase)) == [phrase]:
            return False
        return (len(phrase) > MAX_PHRASE_LENGTH and len(words) > 1) or self._has_term(words)

    def _words_in(self, phrase: str) -> list[str]:
        """A word that nothing knows is cut further if that frees a term, as from *mTOR's*."""
        words: list[str] = []
        for word in words_of(phrase):
            parts = _INNER_WORD.findall(word)
            is_whole = word in self.lexicon.table or self._has_term([word])
            words += parts if not is_whole and self._has_term(parts) else [word]
        return words

    def _has_term(self, words: list[str]) -> bool:
        return bool((self.numbers(words) >= 0).any())

    def _parts(self, text: str) -> tuple[Weighted, ...]:
        weights = self.rarity.of(words := self._words_in(text))
        return tuple(map(Weighted, words, (weights / weights.sum()).tolist()))

    @cached_property
    def rarity(self) -> Rarity:
        return Rarity(self.lexicon, self.memory.usage)


def words_of(phrase: str) -> list[str]:
    """Its words without the punctuation around them, by a rule that needs no tokeniser."""
    return _WORD.findall(phrase)
