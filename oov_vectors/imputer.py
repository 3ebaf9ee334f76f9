"""The one object that users and adapters talk to."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._util.arrays import Floats, default_errstate, expand
from ._util.packages import require_package
from .corpus.contexts import Contexts, Sentence, WordContexts, text_batches
from .errors import InputError
from .inputs import as_sentences, as_texts, as_words
from .models.calibration import Calibration
from .models.protocol import Model
from .persistence.folder import (
    FOLDER,
    find_imputer,
    is_imputer_folder,
    read_imputer,
    replacing_imputer,
    write_imputer,
)
from .persistence.formats import flatten, restore
from .predicting import Given, Predictor
from .results import Explanation, Prediction, Weighted
from .retrieval.nearest import DEFAULT_SEARCH_LIMIT, neighbours_of
from .tables.lexicon import Lexicon
from .tables.table import Table

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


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
        return self._predictor.predict(*_checked(words, contexts), ignore_known, correct_typos)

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
        words = as_words(words)
        corrections = self.predict(words, contexts).corrections
        return [meant or word for word, meant in zip(words, corrections, strict=True)]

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
        keys = [self._predictor.variants.key_for(word) or word for word in words]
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
        return self._predictor.explain(word, sentences, ignore_known, correct_typos)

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
    def _predictor(self) -> Predictor:
        return Predictor(self.lexicon, self.model, self.calibration, self.lang)


def load(path: str | os.PathLike[str]) -> Imputer:
    """Open a model folder, as ``oov-vectors fit`` or :meth:`Imputer.save` wrote it."""
    return Imputer(**read_imputer(find_imputer(Path(path))))


def _checked(words: Iterable[str], contexts: WordContexts | Contexts) -> tuple[list[str], Given]:
    words = as_words(words)
    if contexts is None or isinstance(contexts, Contexts):
        return words, contexts
    return words, as_sentences(words, contexts)
