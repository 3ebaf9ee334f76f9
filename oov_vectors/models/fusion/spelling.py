"""Reading a word's spelling."""

from typing import Any, NamedTuple

from ..._util.arrays import Floats, norms
from .weights import Weights, cat, relu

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

    :param findings: Three gated sums of the heads, and then a summary of what the heads looked at.
        Shape ``(n_words, 3 * width + n_heads * (clue_width + 1))``.
    :param shares: As ``Reading.weights``.
    :param typos: As ``Reading.typos``.
    :param bags: The direction of the pieces' plain sum. Shape ``(n_words, width)``.
    """

    findings: Floats
    shares: Floats
    typos: Floats
    bags: Floats


def read(weights: Weights, attended: Attended) -> Reading:
    """The rest of ``SpellingNetwork``, whose large layers are quickest on a whole batch."""
    findings, width = attended.findings, attended.bags.shape[1]
    mix, summary = findings[:, :width], findings[:, 3 * width :]
    hidden = relu(weights.linear("hidden", findings[:, width:]))
    estimate = weights["shrink"] / 2 * mix + weights.linear("correction", hidden) / (2 * width**0.5)
    signs = [summary, 3 * norms(estimate), 3 * norms(mix)]
    expected = weights.mlp("expect", cat([*signs, weights.linear("expect_from_hidden", hidden)]))
    return Reading(estimate, expected[:, 0], attended.shares, attended.typos)
