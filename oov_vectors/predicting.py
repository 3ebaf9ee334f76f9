"""From words to vectors and corrections: by the table where it can answer, or else by the model."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from ._util.arrays import Ints, default_errstate
from .corpus.contexts import Contexts, Sentence
from .models.calibration import Calibration
from .models.protocol import Model
from .models.rules.speller import Speller, doubtful
from .queries import Queries
from .results import Explanation, Prediction, Source, Typos, Weighted
from .tables.lexicon import Lexicon
from .tables.variants import Variants
from .text.cases import in_case_of
from .text.forms import fold

Given: TypeAlias = list[list[Sentence]] | Contexts | None
"""Each word's sentences, once they are checked."""


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Answers for :class:`Imputer`, which checks the arguments and documents them.

    :param usage: How often the user's documents have each word, as it is written there.
    :param listed: Words that the user has named, which are never typos.
    """

    lexicon: Lexicon
    model: Model[Any]
    calibration: Calibration
    lang: str
    usage: Mapping[str, int] = field(default_factory=dict)
    listed: Collection[str] = frozenset()

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.lexicon.table, self.lang, self.lexicon)

    @default_errstate()
    def predict(
        self,
        words: list[str],
        contexts: Given = None,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Prediction:
        keys = [None] * len(words) if ignore_known else list(map(self.variants.key_for, words))
        vectors = np.empty((len(words), self.lexicon.width), np.float32)
        confidences = np.ones(len(words), np.float32)
        sources = [Source.IMPUTED] * len(words)
        if found := {position: key for position, key in enumerate(keys) if key is not None}:
            vectors[list(found)] = self.lexicon.table.lookup(found.values())
        for position, key in found.items():
            sources[position] = Source.KNOWN if key == words[position] else Source.VARIANT
        missing = [position for position, key in enumerate(keys) if key is None]
        for positions, queries in self._batches(words, contexts, missing, correct_typos):
            estimates = self.model.estimate(queries)
            vectors[positions] = self.lexicon.uncentred(estimates.vectors)
            confidences[positions] = self.calibration.confidences(queries, estimates)
            for position in positions[~estimates.informed].tolist():
                vectors[position], sources[position] = 0, Source.NONE
        find_typos = partial(self.find_typos, words, contexts) if correct_typos else None
        return Prediction(vectors, confidences, sources, find_typos)

    @default_errstate()
    def find_typos(self, words: list[str], contexts: Given = None) -> Typos:
        """The spelling decision alone."""
        suspects, ids = doubtful(list(map(self.lexicon.orthography.respell, words)), self.lexicon)
        suspects = [n for n in suspects if words[n] not in self.listed]
        new = [n for n in suspects if ids[n] < 0 and self._is_itself(words[n])]
        proposed: dict[int, int] = {}
        for positions, queries in self._batches(words, contexts, new):
            proposed.update(zip(positions.tolist(), self.model.corrections(queries), strict=True))
        typos = Typos.none(len(words))
        for positions, queries in self._batches(words, None, suspects):
            proposals = np.array([proposed.get(n, -1) for n in positions.tolist()])
            for n, meant in zip(positions, self._speller.correct(queries, proposals), strict=True):
                if meant >= 0 and self._is_itself(words[n]):
                    typos.corrections[n] = in_case_of(
                        words[n], self.lexicon.words[meant], self.lang
                    )
                    typos.probabilities[n] = 1
        return typos

    @default_errstate()
    def explain(
        self,
        word: str,
        sentences: list[Sentence],
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Explanation:
        if not ignore_known and (match := self.variants.match(word)):
            source = Source.KNOWN if match.key == word else Source.VARIANT
            return Explanation(word, source, 1.0, match.rule, words=(Weighted(match.key, 1.0),))
        windows = self._windows([word], [sentences])
        prediction = self.predict([word], windows, True, correct_typos)
        found = Explanation(word, prediction.sources[0], float(prediction.confidences[0]))
        if found.source is Source.NONE:
            return found
        [(_, query)] = self._batches([word], windows, [0], correct_typos)
        evidence = self.model.explain(query)
        used = (sentences[number] for number in np.flatnonzero(windows.informative))
        texts = [sentence if isinstance(sentence, str) else " ".join(sentence) for sentence in used]
        return replace(
            found,
            words=_heaviest_first(evidence.words),
            pieces=_heaviest_first(evidence.pieces),
            sentences=_heaviest_first(map(Weighted, texts, evidence.sentences)),
            correction=evidence.correction and in_case_of(word, evidence.correction, self.lang),
            parts=tuple(evidence.parts),
        )

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.lexicon, self.model.relative_index())

    def _is_itself(self, word: str) -> bool:
        """The speller knows words by their folded forms, so it must not mistake this one's."""
        key = self.variants.key_for(word)
        return fold(word) not in self.lexicon.ids if key is None else fold(key) == fold(word)

    def _batches(
        self, words: list[str], contexts: Given, chosen: list[int], correct_typos: bool = True
    ) -> Iterator[tuple[Ints, Queries]]:
        """The chosen words as a model takes them, with their positions."""
        if not chosen:
            return
        positions, words = np.array(chosen), [words[position] for position in chosen]
        if contexts is None or not self.model.reads_context:
            found = Contexts.none(len(words))
        elif isinstance(contexts, Contexts):
            found = contexts.select(positions).without_empty()
        else:
            found = self._windows(words, [contexts[n] for n in chosen]).without_empty()
        words = list(map(self.lexicon.orthography.respell, words))
        # Own ids also hide Masse from Maße. Models read both as one spelling, and would copy it.
        asked = Queries(words, self.lexicon.find(words), found, correct_typos, self.lang)
        for queries in asked.batches():
            yield positions[: len(queries)], queries
            positions = positions[len(queries) :]

    def _windows(self, words: list[str], sentences: list[list[Sentence]]) -> Contexts:
        if not self.model.reads_context:
            return Contexts.none(len(words))
        ids, respell = self.lexicon.ids, self.lexicon.orthography.respell
        return Contexts.of(words, sentences, ids=ids, lang=self.lang, respell=respell)


def _heaviest_first(items: Iterable[Weighted]) -> tuple[Weighted, ...]:
    plain = (Weighted(text, float(weight)) for text, weight in items)
    return tuple(sorted(plain, key=lambda item: -item.weight))
