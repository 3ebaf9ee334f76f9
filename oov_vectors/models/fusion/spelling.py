"""Reading a word's spelling."""

from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Floats, norms
from ..weights import Weights, cat, relu
from .features import Features

MASKED = -1e4
NO_TYPO_LOGIT = 3.0


class Reading(NamedTuple):
    """The spelling network's answer.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that the network expects of each. Shape ``(n_words,)``.
    :param weights: Each relative's and piece's share. Shape ``(n_words, n_relatives + n_pieces)``.
    :param typos: Logits that the word misspells each relative, that it is words run together, and
        that it is neither. Shape ``(n_words, n_relatives + 2)``.
    """

    vectors: Any
    expected: Any
    weights: Any
    typos: Any


class Attended(NamedTuple):
    """What the network's attention finds.

    :param mixes: Gated sums of the heads. Shape ``(n_words, 3, width)``.
    :param summary: What the heads looked at. Shape ``(n_words, n_heads * (clue_width + 1))``.
    :param about: Of the whole word, and of its segmentation. Shape ``(n_words, 2, clue_width)``.
    :param shares: As ``Reading.weights``.
    :param typos: Each relative's score as a correction. Shape ``(n_words, n_relatives)``.
    :param bags: The sum of the pieces' directions. Shape ``(n_words, width)``.
    """

    mixes: Floats
    summary: Floats
    about: Floats
    shares: Floats
    typos: Floats
    bags: Floats


def read(weights: Weights, features: Features, attended: Attended) -> Reading:
    """The rest of ``SpellingNetwork``, whose large layers are quickest on a whole batch."""
    mixes, summary, about, shares, scores, _ = attended
    n_words, _, width = mixes.shape
    mix, others, scale = mixes[:, 0], mixes[:, 1:].reshape(n_words, -1), width**0.5 / 2
    hidden = relu(weights.linear("hidden", cat([scale * others, summary])))
    estimate = weights["shrink"] / 2 * mix + weights.linear("correction", hidden) / (4 * scale)

    signs = [summary, 3 * norms(estimate), 3 * norms(mix)]
    expected = weights.mlp("expect", cat([*signs, weights.linear("expect_from_hidden", hidden)]))
    typos = np.full((n_words, scores.shape[1] + 2), NO_TYPO_LOGIT, np.float32)
    typos[:, :-2] = np.where(features.relatives >= 0, 3 * scores, MASKED)
    typos[:, -2:-1] = 3 * weights.mlp("joined_score", about.reshape(n_words, -1))
    return Reading(estimate, expected[:, 0], shares, typos)
