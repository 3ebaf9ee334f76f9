"""The words nearest to some vectors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Bools, Floats, Ints, default_errstate, unit
from ..results import Weighted
from ..tables.lexicon import Lexicon
from ..text.forms import caseless

_SCORES_AT_A_TIME = 4_000_000
_MAX_BLOCK = 8192


class Candidates(NamedTuple):
    """Words to search, each with its row of ``vectors``."""

    words: list[str]
    rows: Ints
    vectors: Floats

    @classmethod
    def known(cls, lexicon: Lexicon, limit: int | None = None) -> Self:
        """Each row once, under its commonest word.

        :param limit: Only those of this many of the commonest words.
        """
        ids = lexicon.row_owners[lexicon.row_owners < (limit or len(lexicon))]
        words = list(map(lexicon.words.__getitem__, ids.tolist()))
        return cls(words, lexicon.rows[ids], lexicon.table.vectors)

    @classmethod
    def of(cls, words: list[str], vectors: Floats, keep: Bools | bool = True) -> Self:
        """Those to keep, if they are not zeros."""
        rows = np.flatnonzero(vectors.any(1) & keep)
        return cls([words[row] for row in rows.tolist()], rows, vectors)


@default_errstate()
def nearest(
    vectors: Floats,
    searched: Sequence[Candidates],
    count: int,
    left_out: Sequence[Sequence[str]] | None = None,
) -> list[list[Weighted]]:
    """For each vector, the nearest words by plain cosine, as gensim ranks them; none for zeros.

    :param left_out: For each vector, words that are no answer to it in any case.
    """
    own = [set(map(caseless, words)) for words in left_out or [()] * len(vectors)]
    spare = max(map(len, own), default=0) * len(searched)
    words = [word for candidates in searched for word in candidates.words]
    found = []
    for vector, forms, best in zip(
        vectors, own, _best(vectors, searched, count + spare), strict=True
    ):
        others = (
            Weighted(words[n], cosine) for n, cosine in best if caseless(words[n]) not in forms
        )
        found.append(list(others)[:count] if vector.any() else [])
    return found


def _best(
    vectors: Floats, searched: Sequence[Candidates], count: int
) -> Iterator[list[tuple[int, float]]]:
    """For each vector, the places of its nearest candidates, with their cosines."""
    queries, n_seen = unit(vectors).astype(np.float32), 0
    best: Floats = np.empty((len(queries), 0), np.float32)
    places: Ints = np.empty((len(queries), 0), np.int64)
    block = min(_SCORES_AT_A_TIME // (len(queries) + 1) + count, _MAX_BLOCK)
    for _, rows, table in searched:
        for start in range(0, len(rows), block):
            cosines = queries @ unit(table[rows[start : start + block]].astype(np.float32)).T
            numbers = np.broadcast_to(np.arange(cosines.shape[1]) + n_seen, cosines.shape)
            best, places = np.hstack([best, cosines]), np.hstack([places, numbers])
            n_seen += cosines.shape[1]
            if best.shape[1] > count:
                kept = best.argpartition(-count)[:, -count:]
                best = np.take_along_axis(best, kept, 1)
                places = np.take_along_axis(places, kept, 1)
    for own, scores in zip(places.tolist(), best.tolist(), strict=True):
        yield sorted(zip(own, scores, strict=True), key=lambda pair: (-pair[1], pair[0]))
