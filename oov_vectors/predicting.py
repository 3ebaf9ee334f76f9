"""From words to vectors and corrections: by the table where it can answer, or else by the model."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ._util.arrays import Bools, Floats, Ints, cosines, default_errstate
from .corpus.contexts import Contexts, Sentence
from .models.calibration import Calibration, PhraseCalibration
from .models.protocol import Model
from .models.rules.sentences import topics
from .queries import Estimates, Queries, Suspects
from .results import Explanation, Prediction, Source, Typos, Weighted
from .spelling.early import EarlySpeller
from .spelling.guesses import same_word_probabilities
from .spelling.speller import Correction, Speller
from .spelling.usage import Usage
from .tables.lexicon import Lexicon
from .tables.variants import Match, Variants
from .text.cases import in_case_of
from .text.forms import fold

Given: TypeAlias = list[list[Sentence]] | Contexts | None
"""Each word's sentences, once they are checked."""
Decided: TypeAlias = dict[int, Correction]
"""By position, the likeliest correction of each word that may be a typo."""


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Answers for :class:`Imputer`, which checks the arguments and documents them.

    :param usage: What the user's documents and lists say about spellings.
    """

    lexicon: Lexicon
    model: Model[Any]
    calibration: Calibration
    lang: str
    usage: Usage = field(default_factory=Usage)

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.lexicon.table, self.lang, self.lexicon)

    def predict(
        self,
        words: list[str],
        contexts: Given = None,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Prediction:
        return self.answer(words, contexts, ignore_known, correct_typos)[0]

    @default_errstate()
    def answer(
        self, words: list[str], contexts: Given, ignore_known: bool, correct_typos: bool
    ) -> tuple[Prediction, Callable[[], Decided]]:
        """Also a way to the imputed words' corrections alone, which spares deciding on the keys."""
        vectors = np.empty((len(words), self.lexicon.width), np.float32)
        confidences = np.ones(len(words), np.float32)
        sources = [Source.IMPUTED] * len(words)
        matches = {} if ignore_known else self._matches(words, contexts, confidences)
        if matches:
            vectors[list(matches)] = self.lexicon.table.lookup(m.key for m in matches.values())
        for position, match in matches.items():
            sources[position] = Source.KNOWN if match.key == words[position] else Source.VARIANT
        missing = np.array([n for n in range(len(words)) if n not in matches], int)
        decided: Decided = {}
        undecided: list[tuple[Ints, Suspects]] = []
        for positions, queries in self._batches(words, contexts, missing, correct_typos):
            estimates = self._estimate(queries)
            expected = self._confidences(queries, estimates)
            if correct_typos and self._mends:
                decided |= self._decide(
                    words, contexts, positions, estimates.suspects, ignore_known
                )
                self._mend(estimates, expected, [*map(decided.get, positions.tolist())])
            elif correct_typos:
                undecided.append((positions, estimates.suspects))
            vectors[positions] = self.lexicon.uncentred(estimates.vectors)
            confidences[positions] = expected
            for position in positions[~estimates.informed].tolist():
                vectors[position], sources[position] = 0, Source.NONE

        @default_errstate()
        def decide_imputed() -> Decided:
            while undecided:
                decided.update(self._decide(words, contexts, *undecided.pop()))
            return decided

        @default_errstate()
        def find_typos() -> Typos:
            of_keys = self._decide(words, contexts, np.fromiter(matches, int)) if matches else {}
            return _typos(len(words), decide_imputed() | of_keys)

        found = Prediction(vectors, confidences, sources, find_typos if correct_typos else None)
        return found, decide_imputed

    @default_errstate()
    def find_typos(self, words: list[str], contexts: Given = None) -> Typos:
        """The spelling decision alone."""
        return _typos(len(words), self._decide(words, contexts, np.arange(len(words))))

    @default_errstate()
    def explain(
        self,
        word: str,
        sentences: list[Sentence],
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Explanation:
        windows = self._windows([word], [sentences])
        prediction = self.predict([word], windows, ignore_known, correct_typos)
        [source], [confidence] = prediction.sources, prediction.confidences.tolist()
        meant = None if self._is_early else prediction.corrections[0]
        found = Explanation(word, source, confidence, correction=meant)
        if source is Source.NONE:
            return found
        if source is not Source.IMPUTED and (match := self.variants.match(word)):
            return replace(found, rule=match.rule, words=(Weighted(match.key, 1.0),))
        [(_, query)] = self._batches([word], windows, np.zeros(1, int), correct_typos)
        evidence = self.model.explain(query)
        if self._is_early and evidence.correction:
            found = replace(found, correction=in_case_of(word, evidence.correction, self.lang))
        used = (sentences[number] for number in np.flatnonzero(windows.informative))
        texts = [sentence if isinstance(sentence, str) else " ".join(sentence) for sentence in used]
        return replace(
            found,
            words=_heaviest_first(evidence.words),
            pieces=_heaviest_first(evidence.pieces),
            sentences=_heaviest_first(map(Weighted, texts, evidence.sentences)),
            parts=() if found.correction else tuple(evidence.parts),
        )

    @property
    def _is_early(self) -> bool:
        return bool(self.model.settings.early_speller)

    @property
    def _mends(self) -> bool:
        """Whether the decision moves the vectors, and the model reads words as they stand."""
        return not (self._is_early or self.model.mixes_typos())

    @cached_property
    def _speller(self) -> Speller:
        usage, model = self.usage, self.model
        return Speller(self.lexicon, model.relative_index(), usage, model.typo_priors(), self.lang)

    @cached_property
    def phrase_calibration(self) -> PhraseCalibration:
        return PhraseCalibration.fit(self.model, self.calibration, self.lexicon)

    def _matches(self, words: list[str], contexts: Given, confidences: Floats) -> dict[int, Match]:
        """By position, the words that take a key's row. Sets the confidences of those guessed."""
        matches = {n: match for n, match in enumerate(map(self.variants.match, words)) if match}
        if guessed := [n for n, match in matches.items() if match.is_guess]:
            about = self._topics(words, contexts, np.array(guessed))
            keys = [(words[n], matches[n].key) for n in guessed]
            confidences[guessed] = same_word_probabilities(keys, about, self.lexicon)
        overruled = {n for n in guessed if confidences[n] < 0.5}
        return {n: m for n, m in matches.items() if n not in overruled} if overruled else matches

    def _decide(
        self,
        words: list[str],
        contexts: Given,
        positions: Ints,
        suspects: Suspects | None = None,
        ignore_known: bool = False,
    ) -> Decided:
        """:param suspects: The model's, if it has just imputed the words at these positions."""

        def topics_of(chosen: list[int]) -> Floats:
            return self._topics(words, contexts, positions[chosen])

        def suspects_of(chosen: list[int]) -> Suspects:
            if suspects is not None:
                return suspects[chosen]
            batches = self._queries(words, contexts, positions[chosen], self._is_early)
            return np.concatenate([self._estimate(queries).suspects for _, queries in batches])

        speller, lexicon, places = self._speller, self.lexicon, positions.tolist()
        spelt = [lexicon.orthography.respell(words[n]) for n in places]
        keys = [-1] * len(spelt) if ignore_known else lexicon.find(spelt).tolist()
        weigh_all = EarlySpeller(speller).weigh_all if self._is_early else speller.weigh_all
        found = weigh_all(spelt, keys, suspects_of, topics_of if contexts else None)
        is_imputed = suspects is not None
        return {
            places[n]: speller.conclude(spelt[n], odds)
            for n, odds in found.items()
            if odds and ((is_imputed and keys[n] < 0) or self._is_itself(words[places[n]]))
        }

    def _is_itself(self, word: str) -> bool:
        """The speller knows words by their folded forms, so it must not mistake this one's."""
        key, form = self.variants.key_for(word), fold(self.lexicon.orthography.respell(word))
        return form not in self.lexicon.ids if key is None else fold(key) == form

    def _corrected(self, words: list[str]) -> list[str]:
        corrections = self.find_typos(words).corrections
        return [meant or word for word, meant in zip(words, corrections, strict=True)]

    def _mend(self, estimates: Estimates, expected: Floats, found: list[Correction | None]) -> None:
        """Move each typo's estimate towards its correction's row, the further the surer it is.

        It keeps some of its own meaning, in case it is a word after all: more, the better the model
        can read it as it stands.
        """
        typos = [(n, *c[1:]) for n, c in enumerate(found) if c and c.id >= 0]
        if not typos:
            return
        places, ids, chances, odds = map(np.array, zip(*typos, strict=True))
        rows, literal = self.lexicon.centred(ids), estimates.vectors[places]
        shares = odds / (odds + self.model.half_way_odds * expected[places])
        mixed = literal + (rows - literal) * shares.astype(np.float32)[:, None]
        if_typo, if_meant = cosines(np.array([rows, literal]), mixed)
        if_meant *= expected[places]
        expected[places] = (chances * if_typo + (1 - chances) * if_meant).clip(0, 0.99)
        estimates.vectors[places], estimates.informed[places] = mixed, True

    def _estimate(self, queries: Queries) -> Estimates:
        """A model that reads no sentences is asked about a repeated word once."""
        if self.model.reads_context or len(set(queries.words)) == len(queries):
            return self.model.estimate(queries)
        _, firsts, each = np.unique(np.array(queries.words, object), True, True)
        return Estimates._make(part[each] for part in self.model.estimate(queries.select(firsts)))

    def _confidences(self, queries: Queries, estimates: Estimates) -> Floats:
        expected = self.calibration.confidences(queries, estimates)
        if estimates.composed.any():
            return self.phrase_calibration.confidences(expected, estimates)
        return expected

    def _batches(
        self, words: list[str], contexts: Given, positions: Ints, correct_typos: bool
    ) -> Iterator[tuple[Ints, Queries]]:
        """As :meth:`_queries`. A model that mixes in corrections is told where not to."""
        if correct_typos and self.model.mixes_typos():
            is_meant = self._are_meant(words, contexts, positions)
            yield from self._queries(words, contexts, positions[is_meant], False)
            positions = positions[~is_meant]
        yield from self._queries(words, contexts, positions, correct_typos)

    def _are_meant(self, words: list[str], contexts: Given, positions: Ints) -> Bools:
        """Whether an apostrophe, or the user's list or documents, rule out a typo."""
        speller, respell = self._speller, self.lexicon.orthography.respell
        forms = [fold(respell(words[n])) for n in positions.tolist()]
        is_meant = np.fromiter(map(speller.is_meant, forms), bool)
        if used := [n for n, form in enumerate(forms) if form in speller.usage.counts]:
            decided = self._decide(words, contexts, positions[used])
            is_meant[used] = [
                n not in decided or decided[n].id < 0 for n in positions[used].tolist()
            ]
        return is_meant

    def _queries(
        self, words: list[str], contexts: Given, positions: Ints, correct_typos: bool
    ) -> Iterator[tuple[Ints, Queries]]:
        """The words at these positions as a model takes them, with their positions."""
        if not len(positions):
            return
        found = self._contexts(words, contexts if self.model.reads_context else None, positions)
        spelt = [self.lexicon.orthography.respell(words[n]) for n in positions.tolist()]
        correct = self._corrected if correct_typos and self._mends else None
        # Own ids also hide Masse from Maße. Models read both as one spelling, and would copy it.
        asked = Queries(spelt, self.lexicon.find(spelt), found, correct_typos, self.lang, correct)
        for queries in asked.batches():
            yield positions[: len(queries)], queries
            positions = positions[len(queries) :]

    def _topics(self, words: list[str], contexts: Given, positions: Ints) -> Floats:
        return topics(self._contexts(words, contexts, positions), self.lexicon)

    def _contexts(self, words: list[str], contexts: Given, positions: Ints) -> Contexts:
        given = select_given(contexts, positions)
        if isinstance(given, list):
            given = self._windows([words[n] for n in positions.tolist()], given)
        return Contexts.none(len(positions)) if given is None else given.without_empty()

    def _windows(self, words: list[str], sentences: list[list[Sentence]]) -> Contexts:
        ids, respell = self.lexicon.ids, self.lexicon.orthography.respell
        return Contexts.of(words, sentences, ids=ids, lang=self.lang, respell=respell)


def select_given(contexts: Given, positions: Ints) -> Given:
    """The sentences of the words at these positions."""
    if isinstance(contexts, Contexts):
        return contexts.select(positions)
    return None if contexts is None else [contexts[n] for n in positions.tolist()]


def _typos(n_words: int, decided: Decided) -> Typos:
    typos = Typos.none(n_words)
    for position, correction in decided.items():
        typos.corrections[position], _, typos.probabilities[position], _ = correction
    return typos


def _heaviest_first(items: Iterable[Weighted]) -> tuple[Weighted, ...]:
    plain = (Weighted(text, float(weight)) for text, weight in items)
    return tuple(sorted(plain, key=lambda item: -item.weight))
