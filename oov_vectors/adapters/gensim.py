"""An imputer as gensim's ``KeyedVectors``."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from gensim.models import KeyedVectors

from .._util.arrays import Floats, unit
from ..persistence.formats import Fitted
from ..tables.gensim import fill_keyed_vectors
from ..tables.table import Table
from .additions import additions

Key: TypeAlias = str | int | np.integer[Any]


def augmented(imputer: Fitted, *arguments: Any) -> KeyedVectors:
    """A plain copy of the table, and after its rows the :func:`additions` for these arguments."""
    whole = imputer.table.extended(additions(imputer, *arguments))
    return fill_keyed_vectors(KeyedVectors(whole.width), whole)


class ImputingKeyedVectors(KeyedVectors):  # type: ignore[misc]
    """Vectors that impute an unseen word when it is looked up, as gensim's FastText does.

    Every string is ``in`` them, while ``has_index_for`` tells which have rows. Looking a word
    up adds no row, so searches find only the table's own words.

    Saved files name this class and its module, so neither may be renamed.
    """

    def __init__(self, imputer: Fitted) -> None:
        super().__init__(imputer.lexicon.width)
        fill_keyed_vectors(self, imputer.table)
        # The array may be the imputer's, and some of gensim's methods write in place.
        self.vectors: Floats = self.vectors.view()
        self.vectors.setflags(write=False)
        self.imputer = imputer

    @classmethod
    def load_word2vec_format(cls, *arguments: Any, **options: Any) -> KeyedVectors:
        """Plain ``KeyedVectors``, since such a file holds no imputer."""
        return KeyedVectors.load_word2vec_format(*arguments, **options)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) or bool(self.has_index_for(key))

    def __getitem__(self, key_or_keys: Key | Iterable[Key]) -> Floats:
        if isinstance(key_or_keys, str | int | np.integer):
            return self.get_vector(key_or_keys)
        keys = list(key_or_keys)
        unseen = [key for key in dict.fromkeys(keys) if self._is_unseen(key)]
        imputed = dict(zip(unseen, self._impute(unseen), strict=True))
        vectors = np.empty((len(keys), self.vector_size), self.vectors.dtype)
        for row, key in enumerate(keys):
            vectors[row] = imputed[key] if key in imputed else self.get_vector(key)
        return vectors

    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        """The key's row, or else its imputed vector."""
        vector: Floats
        vector = self._impute([key])[0] if self._is_unseen(key) else super().get_vector(key)
        vector = _unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    def distances(self, word_or_vector: Key | Floats, other_words: Iterable[Key] = ()) -> Floats:
        """Cosine distances to the other words, or to the whole table if none are given."""
        is_vector = isinstance(word_or_vector, np.ndarray | list)
        direction = _unit(np.asarray(word_or_vector) if is_vector else self[word_or_vector])
        if others := list(other_words):
            return np.asarray(1 - _unit(self[others]) @ direction)
        self.fill_norms()
        return np.asarray(1 - self.vectors @ direction / np.where(self.norms > 0, self.norms, 1))

    def closer_than(self, key1: Key, key2: Key) -> list[str]:
        """The table's keys that are closer to ``key1`` than ``key2`` is."""
        closer = self.distances(key1) < self.distances(key1, [key2])[0]
        closer[[self.get_index(key) for key in (key1, key2) if self.has_index_for(key)]] = False
        return [self.index_to_key[index] for index in np.flatnonzero(closer)]

    def vectors_for_all(
        self, keys: Iterable[str], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
        """A plain ``KeyedVectors`` of just these keys, imputed in one batch."""
        if copy_vecattrs or not allow_inference:
            return super().vectors_for_all(keys, allow_inference, copy_vecattrs)
        distinct = list(dict.fromkeys(keys))
        return fill_keyed_vectors(
            KeyedVectors(self.vector_size), Table.of(distinct, self[distinct])
        )

    def _is_unseen(self, key: Key) -> bool:
        return isinstance(key, str) and key not in self.key_to_index

    def _impute(self, words: list[Any]) -> Floats:
        return self.imputer.predictor.run(words).vectors.astype(self.vectors.dtype)


def _unit(vectors: Floats) -> Floats:
    """Unit vectors, in a type wide enough to square float16 values and keep zeros as zeros."""
    return unit(vectors.astype(np.promote_types(vectors.dtype, np.float32), copy=False))
