"""The table as models see it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._util.arrays import Arrays, Bools, Floats, Ints, norms, unit
from .._util.rows import CentredRows
from ..errors import TableError
from ..text.orthography import Orthography
from ..text.splitting import UNSPACED, is_capitalised, is_repetitive
from ..text.word_index import WordIndex, fold_all
from .ranking import Counts, ranked_keys
from .table import Table

MIN_ROWS = 200
_BLOCK = 16_384
_COLUMNS = 64


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """A table's distinct words, commonest first, so that a word's id is its frequency rank.

    Case and Unicode variants are one word, which has its commonest key's row. Zero and non-finite
    rows are left out. Models work on *centred* vectors, ``(row - mean) / scale``, which have a
    mean squared length of 1 in every table.

    :param key_ids: Each word's position among the table's keys. Shape ``(n_words,)``.
    :param is_ranked: False if nothing shows which words are common, so that the order is arbitrary.
    """

    table: Table
    key_ids: Ints
    mean: Floats
    scale: float
    is_ranked: bool = True

    @classmethod
    def of(
        cls, table: Table, lang: str | None = None, counts: Callable[[], Counts] | None = None
    ) -> Self:
        """:param counts: Of the tokens of a corpus, should nothing else rank them."""
        key_ids, is_ranked = ranked_keys(table, lang, counts)
        if len(rows := np.unique(table.key_rows[key_ids])) < MIN_ROWS:
            raise TableError(
                f"The table has {len(rows)} usable rows, too few to learn from. "
                f"Use one with at least {MIN_ROWS}."
            )
        total, squares = np.zeros(table.width), 0.0
        for start in range(0, len(rows), _BLOCK):
            block = table.vectors[rows[start : start + _BLOCK]].astype(np.float64)
            total += block.sum(0)
            squares += np.einsum("ij,ij->", block, block)
        mean = total / len(rows)
        variance = squares / len(rows) - mean @ mean
        if variance <= 1e-12 * squares / len(rows):
            raise TableError("All of the table's rows are the same. Use a table of word vectors.")
        return cls(table, key_ids, mean.astype(np.float32), float(np.sqrt(variance)), is_ranked)

    def subset(self, keep: Bools) -> Self:
        """The same space, with only some of the words."""
        return replace(self, key_ids=self.key_ids[keep])

    def __len__(self) -> int:
        return len(self.key_ids)

    @property
    def width(self) -> int:
        return len(self.mean)

    @cached_property
    def words(self) -> list[str]:
        """Each word as its commonest key spells it."""
        return list(map(self.table.keys.__getitem__, self.key_ids.tolist()))

    @cached_property
    def forms(self) -> list[str]:
        """Each word, folded."""
        return fold_all(self.words)

    @cached_property
    def ids(self) -> WordIndex:
        """The id of each folded form."""
        return WordIndex(self.forms)

    def find(self, words: Iterable[str]) -> Ints:
        """The id of each word, in any case and on any keyboard, or -1."""
        ids = self.ids.positions(forms := fold_all(words))
        for n in (ids < 0).nonzero()[0].tolist():
            if not forms[n].isascii():
                ids[n] = self.ids.get(self.orthography.respell(forms[n]), -1)
        return ids

    @cached_property
    def rows(self) -> Ints:
        """Each word's row of the table. Shape ``(n_words,)``."""
        return self.table.key_rows[self.key_ids].astype(np.int64)

    @cached_property
    def row_owners(self) -> Ints:
        """The commonest word of each row, in order. In a pruned table, most words have none."""
        return np.sort(np.unique(self.rows, return_index=True)[1])

    @cached_property
    def centred_rows(self) -> CentredRows:
        vectors = self.table.vectors
        return CentredRows(vectors, vectors[:0], self.rows, self.mean, self.scale)

    @cached_property
    def is_plain(self) -> Bools:
        """False for a word that :func:`is_repetitive`. Shape ``(n_words,)``."""
        return ~np.fromiter(map(is_repetitive, self.forms), bool)

    @cached_property
    def is_cased(self) -> bool:
        """Whether capitals occur in more than a few special keys, such as ``<UNK>``."""
        return self._has_over(0.01, is_capitalised)

    @cached_property
    def is_unspaced(self) -> bool:
        """Whether many of its words are in a script that is written without spaces."""
        return self._has_over(0.2, UNSPACED.search)

    @cached_property
    def orthography(self) -> Orthography:
        return Orthography(self.table.keys)

    def _has_over(self, share: float, trait: Callable[[str], object]) -> bool:
        """Whether more than this share of a sample of the words have the trait."""
        sample = self.words[:: len(self) // 2000 + 1]
        return sum(bool(trait(word)) for word in sample) > share * len(sample)

    @cached_property
    def common_direction(self) -> Floats:
        """Where the commonest twentieth of the words lie from the mean. Shape ``(width,)``."""
        n_common = len(self) // 20 + 1
        return unit(self.centred(np.arange(0, n_common, n_common // 2000 + 1)).mean(0))

    @cached_property
    def typical_length(self) -> float:
        """The median length of a centred vector: well under 1 where rare words hug the mean."""
        sample = self.centred(np.arange(0, len(self), len(self) // 500 + 1))
        lengths = np.sort(norms(sample)[:, 0])  # np.median's imports would slow every start
        return float(lengths[(len(lengths) - 1) // 2] + lengths[len(lengths) // 2]) / 2

    def without_frequency(self, vectors: Floats) -> Floats:
        """Centred vectors, less what they say about how common their words are."""
        return vectors - np.outer(vectors @ self.common_direction, self.common_direction)

    def centred(self, ids: Ints) -> Floats:
        """These words' centred vectors; zeros for -1. Shape ``(*ids.shape, width)``."""
        return self.centred_rows[ids]

    def centred_columns(self) -> Iterator[tuple[slice, Floats]]:
        """All the centred vectors, a few columns at a time so as to bound memory."""
        for start in range(0, self.width, _COLUMNS):
            block = slice(start, start + _COLUMNS)
            columns = self.table.vectors[:, block][self.rows].astype(np.float32, copy=False)
            columns -= self.mean[block]
            columns /= self.scale
            yield block, columns

    def uncentred(self, vectors: Floats) -> Floats:
        """Centred vectors, back in the table's own space."""
        return vectors * self.scale + self.mean

    def directions(self, vectors: Floats) -> Floats:
        """Vectors of the table's space as unit centred ones. Zeros stay zeros."""
        centred = np.asarray(vectors - self.mean, np.float32)
        centred *= vectors.any(1, keepdims=True) / np.maximum(norms(centred), 1e-12)
        return centred

    def of_typical_length(self, directions: Floats) -> Floats:
        """Vectors of the table's space that lie this way from its mean."""
        return self.uncentred(unit(directions) * np.float32(self.typical_length))

    def to_arrays(self) -> Arrays:
        numbers = {"scale": np.array([self.scale]), "is_ranked": np.array([self.is_ranked])}
        return {"key_ids": self.key_ids, "mean": self.mean, **numbers}

    @classmethod
    def from_arrays(cls, arrays: Arrays, table: Table) -> Self:
        numbers = float(arrays["scale"][0]), bool(arrays["is_ranked"][0])
        return cls(table, arrays["key_ids"], arrays["mean"], *numbers)
