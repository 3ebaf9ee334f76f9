"""The table that everything is fitted to, and whether another is in its space."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._util.arrays import Bools, Floats, Ints
from ..text.word_index import WordIndex

MIN_AGREEMENT = 0.9  # a lower-cased copy gives a few keys their capitalised twins' rows
_N_EVEN, _N_ZIPFIAN = 2000, 500
_TOLERANCE = 0.02  # of a row's length: room for float16, or for a text file with few decimals
# A row this many times longer than nearly all others would outweigh them in every mean.
_MAX_LENGTH_RATIO = 30
_LONG_QUANTILE = 0.95
SMALLEST_VALUE = float(np.finfo(np.float32).tiny)  # models take anything smaller for zero


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Keys mapped to rows, many to one. Nothing in this package writes to its arrays.

    :param keys: Distinct strings, in the source's order.
    :param vectors: Shape ``(n_rows, width)``, in the source's float type.
    :param key_rows: The row of each key. Shape ``(n_keys,)``.
    :param counts: How often each key occurred, if the source says. Shape ``(n_keys,)``.
    :param lang: The spaCy code of its language, if the source says.
    :param pieces: A transformer's own wordpieces, with ``##`` before those that continue a word.
    :param confidences: Of each key, if some rows were imputed; 1 for the others.
    """

    keys: list[str]
    vectors: Floats
    key_rows: Ints
    counts: Ints | None = None
    lang: str | None = None
    pieces: "Table | None" = None
    confidences: Floats | None = None

    @classmethod
    def of(cls, keys: Iterable[str], vectors: Floats) -> "Table":
        return cls(list(keys), vectors, np.arange(len(vectors)))

    def __len__(self) -> int:
        return len(self.keys)

    def __contains__(self, key: object) -> bool:
        return key in self.index

    def __repr__(self) -> str:
        return f"<Table: {len(self):,} keys, {len(self.vectors):,} rows of width {self.width}>"

    @cached_property
    def width(self) -> int:
        return int(self.vectors.shape[1])

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.keys)

    @cached_property
    def usable_rows(self) -> Bools:
        """True for rows that are finite, not all zero and not far too long. Shape ``(n_rows,)``."""
        squares = np.einsum("ij,ij->i", self.vectors, self.vectors, dtype=np.float64)
        usable = np.isfinite(squares) & (squares >= SMALLEST_VALUE**2)
        if usable.any():
            long_row = np.quantile(squares[usable], _LONG_QUANTILE, method="lower")
            usable &= squares <= _MAX_LENGTH_RATIO**2 * long_row
        return np.asarray(usable)

    def commonest_first(self) -> Ints:
        """Key positions by falling count; without counts, the keys' own order stands in."""
        if self.counts is None:
            return np.arange(len(self))
        return np.argsort(-self.counts.astype(np.int64), kind="stable")

    def lookup(self, keys: Iterable[str]) -> Floats:
        """A float32 copy of these keys' rows. Shape ``(n_keys, width)``."""
        rows = self.key_rows[[self.index[key] for key in keys]]
        return np.asarray(self.vectors[rows], np.float32)

    def only(self, keys: list[str]) -> "Table":
        """A float32 copy of these keys' rows, with their confidences."""
        positions = [self.index[key] for key in keys]
        confidences = None if self.confidences is None else self.confidences[positions]
        return replace(Table.of(keys, self.lookup(keys)), confidences=confidences)

    def extended(self, new: "Table") -> "Table":
        """A copy, with rows after the old ones for those of the new keys that it lacks."""
        keys = [key for key in new.keys if key not in self]
        counts = None if self.counts is None else np.r_[self.counts, [1] * len(keys)].astype(int)
        confidences = None
        if new.confidences is not None:
            old = np.ones(len(self), np.float32) if self.confidences is None else self.confidences
            confidences = np.r_[old, new.confidences[[new.index[key] for key in keys]]]
        vectors = np.concatenate([self.vectors, new.lookup(keys)], dtype=self.vectors.dtype)
        rows = np.r_[self.key_rows, len(self.vectors) : len(vectors)]
        return Table([*self.keys, *keys], vectors, rows, counts, self.lang, None, confidences)


def in_same_space(table: Table, other: Table) -> bool:
    """Whether they agree on a sample of the keys that both have, as a subset or a copy does."""
    keys = (table.keys[position] for position in table.commonest_first().tolist())
    shared = np.array([key for key in keys if key in other], object)
    if not len(shared) or table.width != other.width:
        return False
    return all(
        agreement(table.lookup(shared[sample]), other.lookup(shared[sample])) >= MIN_AGREEMENT
        for sample in samples_of(np.arange(len(shared)))
    )


def samples_of(commonest_first: Ints) -> list[Ints]:
    """The keys to compare tables on: spread evenly, and spread as text uses them.

    Retraining moves the commonest words, which are few of a table's keys and most of a text.
    """
    ranks = np.unique(np.geomspace(1, len(commonest_first), _N_ZIPFIAN).astype(int)) - 1
    return [commonest_first[:: len(commonest_first) // _N_EVEN + 1], commonest_first[ranks]]


def agreement(vectors: Floats, others: Floats) -> float:
    """The share of rows that are the same in both, to within rounding."""
    distances = np.linalg.norm(vectors - others, axis=1)
    return float(np.mean(distances <= _TOLERANCE * np.linalg.norm(vectors, axis=1)))
