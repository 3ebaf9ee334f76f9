"""The one object that users and adapters talk to."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._util.arrays import Floats, Ints, default_errstate, expand
from ._util.packages import require_package
from .corpus.contexts import Contexts, Sentence, WordContexts, text_batches
from .errors import InputError
from .inputs import as_sentences, as_texts, as_words
from .models.calibration import Calibration
from .models.protocol import Model
from .models.rules.speller import Speller, doubtful
from .persistence.folder import (
    FOLDER,
    find_imputer,
    is_imputer_folder,
    read_imputer,
    replacing_imputer,
    write_imputer,
)
from .persistence.formats import flatten, restore
from .queries import Queries
from .results import Explanation, Prediction, Source, Weighted
from .retrieval.nearest import DEFAULT_SEARCH_LIMIT, neighbours_of
from .tables.lexicon import Lexicon
from .tables.table import Table
from .tables.variants import Variants
from .text.forms import fold
from .text.splitting import in_case_of

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_Given: TypeAlias = list[list[Sentence]] | Contexts | None


@dataclass(frozen=True, eq=False, repr=False)
class Imputer:
    """Gives any word a vector in a table's space. Get one from :func:`fit` or :func:`load`.

    Wherever a method takes ``contexts``, ``contexts[i]`` lists sentences that contain
    ``words[i]``, each a string or a list of tokens.

    :ivar lang: The spaCy code of the language in which sentences are tokenised.
    :ivar report: Held-out quality, as in ``report.json``.
    """

    lexicon: Lexicon
    model: Model[Any]
    calibration: Calibration
    lang: str
    report: dict[str, Any] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        # Networks and indexes refer to the table, and pickle would copy it for each.
        return {"parts": (*flatten(self), replace(self.table, pieces=None, confidences=None))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(restore(*state["parts"]))

    def __repr__(self) -> str:
        return f"<Imputer: {self.model.name}, {len(self.table):,} keys, width {self.width}>"

    def __contains__(self, word: object) -> bool:
        """Whether the original table has exactly this key."""
        return word in self.table

    @property
    def table(self) -> Table:
        return self.lexicon.table

    @property
    def width(self) -> int:
        return self.table.width

    @property
    def reads_context(self) -> bool:
        return self.model.reads_context

    def predict(
        self,
        words: Iterable[str],
        contexts: WordContexts | Contexts = None,
        *,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Prediction:
        """Vectors, confidences and their sources, in one pass.

        :param ignore_known: Impute known words too, without looking at their own rows.
        :param correct_typos: False reads every word literally.
        """
        return self._predict(*_checked(words, contexts), ignore_known, correct_typos)[0]

    def impute(
        self, words: Iterable[str], contexts: WordContexts = None, *, correct_typos: bool = True
    ) -> Floats:
        """float32 vectors of shape ``(n_words, width)``. A known word gets its own row."""
        return self.predict(words, contexts, correct_typos=correct_typos).vectors

    def confidence(
        self, words: Iterable[str], contexts: WordContexts = None, *, correct_typos: bool = True
    ) -> Floats:
        """Each vector's expected centred cosine with the true one; 1 for known words."""
        return self.predict(words, contexts, correct_typos=correct_typos).confidences

    def correct(self, words: Iterable[str], contexts: WordContexts | Contexts = None) -> list[str]:
        """The word that each one misspells, in its case, or else the word itself.

        Misspellings that are keys of the table are corrected too, though their vectors are not.
        """
        return self._correct(*_checked(words, contexts), {})

    def predict_and_correct(
        self, words: Iterable[str], contexts: Contexts | None
    ) -> tuple[Prediction, list[str]]:
        """:meth:`predict` and :meth:`correct` from one analysis, for the spaCy component."""
        words, sentences = _checked(words, contexts)
        prediction, proposed = self._predict(words, sentences, False, True, proposing=True)
        return prediction, self._correct(words, sentences, proposed)

    @default_errstate()
    def nearest(
        self,
        words: Iterable[str],
        contexts: WordContexts = None,
        *,
        topn: int = 10,
        limit: int | None = DEFAULT_SEARCH_LIMIT,
        correct_typos: bool = True,
    ) -> list[list[Weighted]]:
        """For each word, other known words and their cosines with it, nearest first.

        :param limit: Search only this many of the commonest words; None for all.
        """
        words, lexicon = as_words(words), self.lexicon
        vectors = self.impute(words, contexts, correct_typos=correct_typos)
        keys = [self._variants.key_for(word) or word for word in words]
        return neighbours_of(lexicon, keys, vectors, topn=topn, limit=limit)

    def embed(self, texts: Iterable[Sentence], *, correct_typos: bool = True) -> Floats:
        """The mean of each text's tokens' vectors, own or imputed; zeros if it has none.

        :param texts: Strings, or lists of tokens.
        :returns: float32, shape ``(n_texts, width)``.
        """
        means = []
        for batch in text_batches(as_texts(texts), self.lang):
            sentences = [sentence for text in batch for sentence in text]
            words = [word for sentence in sentences for word in sentence]
            is_read = np.array([word not in self for word in words], bool)
            numbers, _ = expand(np.array(list(map(len, sentences)), int))
            ids, places = self.lexicon.find(words), np.flatnonzero(is_read)
            contexts = Contexts.around(ids, numbers, places, is_read.astype(int))
            vectors = self.predict(words, contexts, correct_typos=correct_typos).vectors
            for own in np.split(vectors, np.cumsum([sum(map(len, text)) for text in batch])[:-1]):
                means.append(own.sum(0) / max(own.any(1).sum(), 1))
        return np.array(means, np.float32).reshape(-1, self.width)

    @default_errstate()
    def explain(
        self,
        word: str,
        contexts: Iterable[Sentence] | None = None,
        *,
        ignore_known: bool = False,
        correct_typos: bool = True,
    ) -> Explanation:
        """The known words, pieces and sentences behind one word's vector.

        :param contexts: The word's sentences.
        """
        if not isinstance(word, str):
            raise InputError(f"explain takes one word, not a {type(word).__name__}. Pass a string.")
        [sentences] = as_sentences([word], [() if contexts is None else contexts])
        if not ignore_known and (match := self._variants.match(word)):
            source = Source.KNOWN if match.key == word else Source.VARIANT
            return Explanation(word, source, 1.0, match.rule, words=(Weighted(match.key, 1.0),))
        windows = self._windows([word], [sentences])
        prediction, _ = self._predict([word], windows, True, correct_typos)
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
            correction=evidence.correction and in_case_of(word, evidence.correction),
            parts=tuple(evidence.parts),
        )

    def augment(
        self,
        words: Iterable[str],
        contexts: WordContexts = None,
        *,
        correct_typos: bool = True,
        min_confidence: float = 0.0,
    ) -> "KeyedVectors":
        """The table as a plain ``KeyedVectors``, with a row for each new word after the old."""
        require_package("gensim", "A KeyedVectors")
        from .adapters.gensim import augmented

        return augmented(self, words, contexts, correct_typos, min_confidence)

    def keyed_vectors(self) -> "KeyedVectors":
        """The table as a ``KeyedVectors`` that imputes any word on look-up."""
        require_package("gensim", "A KeyedVectors")
        from .adapters.gensim import ImputingKeyedVectors

        return ImputingKeyedVectors(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write ``path/imputer``, replacing only an imputer that is there already."""
        folder = Path(path) if is_imputer_folder(Path(path)) else Path(path, FOLDER)
        with replacing_imputer(folder) as draft:
            write_imputer(self, draft)

    @cached_property
    def _variants(self) -> Variants:
        return Variants(self.table, self.lang, self.lexicon)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.lexicon, self.model.relative_index())

    @default_errstate()
    def _predict(
        self,
        words: list[str],
        contexts: _Given,
        ignore_known: bool,
        correct_typos: bool,
        proposing: bool = False,
    ) -> tuple[Prediction, dict[int, int]]:
        """:returns: Also, if ``proposing``, the model's correction of each estimated word."""
        keys = [None] * len(words) if ignore_known else list(map(self._variants.key_for, words))
        vectors = np.empty((len(words), self.width), np.float32)
        confidences = np.ones(len(words), np.float32)
        sources = [Source.IMPUTED] * len(words)
        proposed: dict[int, int] = {}
        if found := {position: key for position, key in enumerate(keys) if key is not None}:
            vectors[list(found)] = self.table.lookup(found.values())
        for position, key in found.items():
            sources[position] = Source.KNOWN if key == words[position] else Source.VARIANT
        missing = [position for position, key in enumerate(keys) if key is None]
        for positions, queries in self._batches(words, contexts, missing, correct_typos):
            asked = replace(queries, wants_corrections=True) if proposing else queries
            estimates = self.model.estimate(asked)
            vectors[positions] = self.lexicon.uncentred(estimates.vectors)
            confidences[positions] = self.calibration.confidences(asked, estimates)
            proposed.update(zip(positions.tolist(), estimates.corrections.tolist(), strict=True))
            for position in positions[~estimates.informed].tolist():
                vectors[position], sources[position] = 0, Source.NONE
        return Prediction(vectors, confidences, sources), proposed

    @default_errstate()
    def _correct(self, words: list[str], contexts: _Given, proposed: dict[int, int]) -> list[str]:
        """:param proposed: As from :meth:`_predict`. The model is asked about other new words."""
        suspects, ids = doubtful(words, self.lexicon)
        new = [
            n for n in suspects if ids[n] < 0 and n not in proposed and self._is_itself(words[n])
        ]
        for positions, queries in self._batches(words, contexts, new):
            proposed.update(zip(positions.tolist(), self.model.corrections(queries), strict=True))
        corrected = list(words)
        for positions, queries in self._batches(words, None, suspects):
            proposals = np.array([proposed.get(n, -1) for n in positions.tolist()])
            for n, meant in zip(positions, self._speller.correct(queries, proposals), strict=True):
                if meant >= 0 and self._is_itself(words[n]):
                    corrected[n] = in_case_of(words[n], self.lexicon.words[meant])
        return corrected

    def _is_itself(self, word: str) -> bool:
        """The speller knows words by their folded forms, so it must not mistake this one's."""
        key = self._variants.key_for(word)
        return fold(word) not in self.lexicon.ids if key is None else fold(key) == fold(word)

    def _batches(
        self, words: list[str], contexts: _Given, chosen: list[int], correct_typos: bool = True
    ) -> Iterator[tuple[Ints, Queries]]:
        """The chosen words as a model takes them, with their positions."""
        if not chosen:
            return
        positions, words = np.array(chosen), [words[position] for position in chosen]
        if contexts is None or not self.reads_context:
            found = Contexts.none(len(words))
        elif isinstance(contexts, Contexts):
            found = contexts.select(positions).without_empty()
        else:
            found = self._windows(words, [contexts[n] for n in chosen]).without_empty()
        # Own ids also hide Masse from Maße. Models read both as one spelling, and would copy it.
        asked = Queries(words, self.lexicon.find(words), found, correct_typos, self.lang)
        for queries in asked.batches():
            yield positions[: len(queries)], queries
            positions = positions[len(queries) :]

    def _windows(self, words: list[str], sentences: list[list[Sentence]]) -> Contexts:
        if not self.reads_context:
            return Contexts.none(len(words))
        return Contexts.of(words, sentences, ids=self.lexicon.ids, lang=self.lang)


def load(path: str | os.PathLike[str]) -> Imputer:
    """Open a model folder, as ``oov-vectors fit`` or :meth:`Imputer.save` wrote it."""
    return Imputer(**read_imputer(find_imputer(Path(path))))


def _checked(words: Iterable[str], contexts: WordContexts | Contexts) -> tuple[list[str], _Given]:
    words = as_words(words)
    if contexts is None or isinstance(contexts, Contexts):
        return words, contexts
    return words, as_sentences(words, contexts)


def _heaviest_first(items: Iterable[Weighted]) -> tuple[Weighted, ...]:
    plain = (Weighted(text, float(weight)) for text, weight in items)
    return tuple(sorted(plain, key=lambda item: -item.weight))
