"""The known words nearest to some vectors."""

import numpy as np
import torch

from .._util.arrays import Floats, unit
from ..results import Weighted
from ..tables.lexicon import Lexicon

_BLOCK = 32_768


def nearest_words(lexicon: Lexicon, vectors: Floats, count: int) -> list[list[Weighted]]:
    """For each vector, the nearest words by plain cosine, as gensim's ``most_similar`` ranks."""
    queries = torch.from_numpy(unit(vectors).astype(np.float32))
    best = torch.empty(len(vectors), 0)
    best_ids = torch.empty(len(vectors), 0, dtype=torch.long)
    for ids in torch.arange(len(lexicon)).split(_BLOCK):
        rows = torch.from_numpy(lexicon.table.vectors[lexicon.rows[ids.numpy()]]).float()
        scores = torch.cat([best, queries @ rows.T / rows.norm(dim=1)], 1)
        best, chosen = scores.topk(min(count, scores.shape[1]))
        best_ids = torch.cat([best_ids, ids.expand(len(vectors), -1)], 1).gather(1, chosen)
    return [
        [Weighted(lexicon.words[word], score) for word, score in zip(*pair, strict=True)]
        for pair in zip(best_ids.tolist(), best.tolist(), strict=True)
    ]
