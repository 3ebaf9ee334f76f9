"""From features to logits and probabilities, by the weights that the package ships."""

from functools import cache
from pathlib import Path

import numpy as np

from .._util.arrays import Floats, Ints, unit
from .._util.weights import Weights, relu
from ..vocabulary import Vocabulary
from .pairs import COLUMNS, Pairs

SHIPPED = Path(__file__).with_name("speller.safetensors")


@cache
def shipped_weights() -> Weights:
    return Weights.read(SHIPPED)


def logits_of(pairs: Pairs) -> Floats:
    """A linear model of the features, and a small network for how they interact."""
    features, weights = pairs.features, shipped_weights()
    features[:, COLUMNS["edit_weight"]] = weights["tags"].take(pairs.tags).sum(1)
    hidden = relu(weights.linear("second", relu(weights.linear("first", features))))
    return np.asarray(weights.linear("direct", features) + weights.linear("output", hidden))[:, 0]


def sentence_features(about: Floats, own_ids: Ints, grid: Ints, vocabulary: Vocabulary) -> Floats:
    """How candidates suit the sentences. Shape ``(n_words, n_candidates, 3)``.

    A new word would suit them too, so they only choose among its candidates or tell against all.

    :param about: Their directions; zeros for a word with none. Shape ``(n_words, width)``.
    """
    rows, is_new = unit(vocabulary.centred_rows[np.c_[own_ids, grid]]), (own_ids < 0)[:, None]
    own, fits = np.split((rows @ about[:, :, None])[:, :, 0], [1], 1)
    best = np.where(grid >= 0, fits, -1).max(1, keepdims=True)
    columns = (fits - best) * is_new, np.minimum(best, 0) * is_new, (fits - own) * ~is_new
    return np.stack(np.broadcast_arrays(*columns), 2)


def odds_of(logits: Floats) -> Floats:
    return np.exp(np.minimum(logits, 50))


def likeliest(grid: Ints, logits: Floats) -> tuple[Ints, Floats]:
    """Each word's best candidate, which may stand in several columns, and its probability."""
    odds = odds_of(logits)
    totals = ((grid[:, :, None] == grid[:, None]) @ odds[:, :, None])[:, :, 0]
    return grid[np.arange(len(grid)), totals.argmax(1)], totals.max(1) / (1 + odds.sum(1))
