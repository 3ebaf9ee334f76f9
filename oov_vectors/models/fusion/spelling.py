"""What a word's spelling says: the network's answer, and what the rules make of it."""

from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Floats, norms

MASKED = -1e4
NO_TYPO_LOGIT = 3.0
N_CANDIDATES = 4


class Weights(dict[str, Floats]):
    """Arrays under the names that torch's ``state_dict`` gives them."""

    def linear(self, name: str, inputs: Floats) -> Floats:
        """``nn.Linear``, over the last axis."""
        weight = self[f"{name}.weight"]
        rows = inputs.reshape(-1, weight.shape[1])  # one product, not one for each word
        outputs = rows @ weight.T
        if (bias := self.get(f"{name}.bias")) is not None:
            outputs += bias
        return outputs.reshape(*inputs.shape[:-1], len(weight))


def relu(values: Floats) -> Floats:
    return np.asarray(np.maximum(values, 0))


class Reading(NamedTuple):
    """The spelling network's answer.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that the network expects of each. Shape ``(n_words,)``.
    :param weights: Each relative's and piece's share. Shape ``(n_words, n_relatives + n_pieces)``.
    :param typos: Logits that the word misspells each relative, that it is words run together, and
        that it is neither. Shape ``(n_words, n_relatives + 2)``.
    :param bags: The direction of the pieces' plain sum, which training does not need.
    """

    vectors: Any
    expected: Any
    weights: Any
    typos: Any
    bags: Any = None


class TypoProbabilities(NamedTuple):
    """What they leave of 1 is the probability of a word in its own right.

    :param typos: That the word misspells each relative. Shape ``(n_words, n_relatives)``.
    :param joined: That it is several words run together. Shape ``(n_words,)``.
    :param coincidences: That it is a name which only looks like a typo. Shaped like ``typos``.
    """

    typos: Floats
    joined: Floats
    coincidences: Floats


class SpellingEstimates(NamedTuple):
    """:param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that each should have as a new word. Shape ``(n_words,)``.
    :param corrected: The share of each that comes from reading it as a misspelling.
    :param candidates: The weightiest relatives, or -1. Shape ``(n_words, N_CANDIDATES)``.
    :param shares: Their weights, in the same shape.
    """

    vectors: Any
    expected: Any
    corrected: Any
    candidates: Any
    shares: Any


def read(
    weights: Weights, findings: Floats, shares: Floats, typos: Floats, bags: Floats
) -> Reading:
    """What follows attention in ``SpellingNetwork``. Large layers are quickest on a whole batch.

    :param findings: Three gated sums of the heads, and then a summary of what the heads looked at.
        Shape ``(n_words, 3 * width + summary_width)``.
    """
    width = bags.shape[1]
    mix, summary = findings[:, :width], findings[:, 3 * width :]
    hidden = relu(weights.linear("hidden", findings[:, width:]))
    estimate = weights["shrink"] / 2 * mix + weights.linear("correction", hidden) / (2 * width**0.5)
    signs = [summary, 3 * norms(estimate), 3 * norms(mix)]
    signs.append(weights.linear("expect_from_hidden", hidden))
    expected = weights.linear("expect.2", relu(weights.linear("expect.0", np.hstack(signs))))
    return Reading(estimate, expected[:, 0], shares, typos, bags)
