"""The known words nearest to some vectors."""

import numpy as np

from .._util.arrays import Floats, Ints, unit
from ..results import Weighted
from ..tables.lexicon import Lexicon

_SCORES_AT_A_TIME = 4_000_000
_MAX_BLOCK = 8192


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
