"""The one object that users and adapters talk to."""

import os
from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from ._util.arrays import Floats, Ints, default_errstate
from ._util.packages import require_package
from .corpus.batches import token_batches
from .corpus.contexts import Contexts, Sentence, WordContexts
from .errors import InputError
from .inputs import as_sentences, as_texts, as_words
from .persistence.folder import (
    FOLDER,
    find_imputer,
    is_imputer_folder,
    read_imputer,
    replacing_imputer,
    write_imputer,
)
from .persistence.parts import Parts
from .queries import Queries
from .results import Explanation, Prediction, Source, Weighted
from .retrieval.nearest import DEFAULT_SEARCH_LIMIT, neighbours_of
from .tables.table import Table
from .tables.variants import Variants
from .text.forms import fold
from .text.splitting import in_case_of

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


class Imputer:
    """Gives any word a vector in a table's space. Get one from :func:`fit` or :func:`load`.

    Wherever a method takes ``contexts``, ``contexts[i]`` lists sentences that contain
    ``words[i]``, each a string or a list of tokens.
    """

    def __init__(self, parts: Parts) -> None:
        self.parts = parts

    def __getstate__(self) -> dict[str, Any]:
        return {"parts": self.parts}

    def __repr__(self) -> str:
        return f"<Imputer: {self.parts.model.name}, {len(self.table):,} keys, width {self.width}>"

    def __contains__(self, word: object) -> bool:
        """Whether the original table has exactly this key."""
        return word in self.table

    @property
    def table(self) -> Table:
        return self.parts.lexicon.table

    @property
    def width(self) -> int:
        return self.table.width

    @property
    def lang(self) -> str:
        """The spaCy code of the language in which sentences are tokenised."""
        return self.parts.lang

    @property
    def reads_context(self) -> bool:
        return self.parts.model.reads_context

    @property
    def report(self) -> dict[str, Any]:
        """Held-out quality, as in ``report.json``."""
        return self.parts.report

    @default_errstate()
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
        words = as_words(words)
        if contexts is not None and not isinstance(contexts, Contexts):
            contexts = as_sentences(words, contexts)
        keys = [None] * len(words) if ignore_known else list(map(self._variants.key_for, words))
        vectors = np.empty((len(words), self.width), np.float32)
        confidences = np.ones(len(words), np.float32)
        sources = [Source.IMPUTED] * len(words)
        if found := {position: key for position, key in enumerate(keys) if key is not None}:
            vectors[list(found)] = self.table.lookup(found.values())
        for position, key in found.items():
            sources[position] = Source.KNOWN if key == words[position] else Source.VARIANT
        if len(found) == len(words):
            return Prediction(vectors, confidences, sources)

        missing = np.array([position for position, key in enumerate(keys) if key is None], int)
        for queries in self._queries(words, contexts, missing, correct_typos).batches():
            positions, missing = missing[: len(queries)], missing[len(queries) :]
            estimates = self.parts.model.estimate(queries)
            vectors[positions] = self.parts.lexicon.uncentred(estimates.vectors)
            confidences[positions] = self.parts.calibration.confidences(queries, estimates)
            for position in positions[~estimates.informed].tolist():
                vectors[position], sources[position] = 0, Source.NONE
        return Prediction(vectors, confidences, sources)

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

    @default_errstate()
    def correct(self, words: Iterable[str], contexts: WordContexts = None) -> list[str]:
        """The word that each one misspells, in its case, or else the word itself.

        Misspellings that are keys of the table are corrected too, though their vectors are not.
        """
        words = as_words(words)
        sentences = None if contexts is None else as_sentences(words, contexts)
        suspects = np.flatnonzero([self._may_correct(word) for word in words])
        found = self.parts.speller.correct(self._queries(words, sentences, suspects))
        corrected = list(words)
        for position, meant in zip(suspects.tolist(), found.tolist(), strict=True):
            if meant >= 0:
                corrected[position] = in_case_of(words[position], self.parts.lexicon.words[meant])
        return corrected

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
        words, lexicon = as_words(words), self.parts.lexicon
        vectors = self.impute(words, contexts, correct_typos=correct_typos)
        keys = [self._variants.key_for(word) or word for word in words]
        return neighbours_of(lexicon, keys, vectors, topn=topn, limit=limit)

    def embed(self, texts: Iterable[Sentence], *, correct_typos: bool = True) -> Floats:
        """The mean of each text's tokens' vectors, own or imputed; zeros if it has none.

        :param texts: Strings, or lists of tokens.
        :returns: float32, shape ``(n_texts, width)``.
        """
        means = [np.empty((0, self.width), np.float32)]
        for batch in token_batches(as_texts(texts), self.lang):
            is_read = [self.reads_context and word not in self for word in batch.words]
            contexts = [[batch.window(n)] if read else [] for n, read in enumerate(is_read)]
            means.append(
                batch.means(self.impute(batch.words, contexts, correct_typos=correct_typos))
            )
        return np.concatenate(means)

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
        prediction = self.predict(
            [word], [sentences], ignore_known=ignore_known, correct_typos=correct_typos
        )
        source, confidence = prediction.sources[0], float(prediction.confidences[0])
        if not ignore_known and (match := self._variants.match(word)):
            key, rule = match
            return Explanation(word, source, confidence, rule, words=(Weighted(key, 1.0),))
        if source is Source.NONE:
            return Explanation(word, source, confidence)
        evidence = self.parts.model.explain(
            self._queries([word], [sentences], np.array([0]), correct_typos)
        )
        used = compress(sentences, self._contexts([word], [sentences]).informative)
        texts = [sentence if isinstance(sentence, str) else " ".join(sentence) for sentence in used]
        return Explanation(
            word,
            source,
            confidence,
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
        vectors: KeyedVectors = _gensim_adapter().augmented(
            self, words, contexts, correct_typos=correct_typos, min_confidence=min_confidence
        )
        return vectors

    def keyed_vectors(self) -> "KeyedVectors":
        """The table as a ``KeyedVectors`` that imputes any word on look-up."""
        return _gensim_adapter().ImputingKeyedVectors(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write ``path/imputer``, replacing only an imputer that is there already."""
        folder = Path(path) if is_imputer_folder(Path(path)) else Path(path, FOLDER)
        with replacing_imputer(folder) as draft:
            write_imputer(self.parts, draft)

    @cached_property
    def _variants(self) -> Variants:
        return Variants(self.table, self.lang, self.parts.lexicon)

    def _may_correct(self, word: str) -> bool:
        """The speller knows words by their folded forms, so it must not mistake this one's."""
        if not self.parts.speller.may_correct(word):
            return False
        key = self._variants.key_for(word)
        return fold(word) not in self.parts.lexicon.ids if key is None else fold(key) == fold(word)

    def _queries(
        self, words: list[str], contexts: Any, positions: Ints, correct_typos: bool = True
    ) -> Queries:
        chosen = [words[position] for position in positions.tolist()]
        # This also hides Masse from Maße. Models read both as one spelling, and would copy it.
        own_ids = np.array([self.parts.lexicon.ids.get(fold(word), -1) for word in chosen], int)
        if contexts is None or not self.reads_context:
            found = Contexts.none(len(chosen))
        elif isinstance(contexts, Contexts):
            found = contexts.select(positions).without_empty()
        else:
            found = self._contexts(
                chosen, [contexts[n] for n in positions.tolist()]
            ).without_empty()
        return Queries(chosen, own_ids, found, correct_typos, self.lang)

    def _contexts(self, words: list[str], sentences: list[list[Sentence]]) -> Contexts:
        if not self.reads_context:
            return Contexts.none(len(words))
        return Contexts.of(words, sentences, ids=self.parts.lexicon.ids, lang=self.lang)


def load(path: str | os.PathLike[str]) -> Imputer:
    """Open a model folder, as ``oov-vectors fit`` or :meth:`Imputer.save` wrote it."""
    return Imputer(read_imputer(find_imputer(Path(path))))


def _gensim_adapter() -> ModuleType:
    """The one import against the layers. The adapter knows only :class:`Predictor`."""
    require_package("gensim", "A KeyedVectors")
    from .adapters import gensim

    return gensim


def _heaviest_first(items: Iterable[Weighted]) -> tuple[Weighted, ...]:
    plain = (Weighted(text, float(weight)) for text, weight in items)
    return tuple(sorted(plain, key=lambda item: -item.weight))
