"""The known words nearest to some vectors."""

from numbers import Integral

import numpy as np

from .._util.arrays import Floats, Ints, unit
from ..errors import SettingsError
from ..results import Weighted
from ..tables.lexicon import Lexicon
from ..text.forms import fold

DEFAULT_SEARCH_LIMIT = 100_000
"""Beyond so many words, most of a table's keys are misspellings and debris."""

_SCORES_AT_A_TIME = 4_000_000
_MAX_BLOCK = 8192


def neighbours_of(
    lexicon: Lexicon, words: list[str], vectors: Floats, *, topn: int, limit: int | None
) -> list[list[Weighted]]:
    """The words nearest to each word's vector, other than itself; none for zeros."""
    for name, number in (("topn", topn), ("limit", 1 if limit is None else limit)):
        if not isinstance(number, Integral) or number < 1:
            raise SettingsError(f"{name} cannot be {number!r}. Give a whole number, 1 or more.")
    found = nearest_words(lexicon, vectors, topn + 1, limit)
    return [
        [other for other in near if fold(other.text) != fold(word)][:topn] if vector.any() else []
        for word, vector, near in zip(words, vectors, found, strict=True)
    ]


def nearest_words(
    lexicon: Lexicon, vectors: Floats, count: int, limit: int | None = None
) -> list[list[Weighted]]:
    """For each vector, the nearest words by plain cosine, as gensim's ``most_similar`` ranks.

    :param limit: Search only this many of the commonest words.
    """
    queries, searched = unit(vectors).astype(np.float32), lexicon.rows[:limit]
    best: Floats = np.empty((len(queries), 0), np.float32)
    best_ids: Ints = np.empty((len(queries), 0), np.int64)
    block = min(_SCORES_AT_A_TIME // (len(queries) + 1) + count, _MAX_BLOCK)
    for start in range(0, len(searched), block):
        rows = unit(lexicon.table.vectors[searched[start : start + block]].astype(np.float32))
        ids = np.broadcast_to(np.arange(start, start + len(rows)), (len(queries), len(rows)))
        best, best_ids = np.hstack([best, queries @ rows.T]), np.hstack([best_ids, ids])
        if best.shape[1] > count:
            kept = best.argpartition(-count)[:, -count:]
            best = np.take_along_axis(best, kept, 1)
            best_ids = np.take_along_axis(best_ids, kept, 1)
    ranked = (
        sorted(zip(ids, scores, strict=True), key=lambda pair: (-pair[1], pair[0]))
        for ids, scores in zip(best_ids.tolist(), best.tolist(), strict=True)
    )
    return [[Weighted(lexicon.words[word], score) for word, score in pairs] for pairs in ranked]
