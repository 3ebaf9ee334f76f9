"""The spelling network's answer, and its last layers."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Floats, norms
from ..._util.weights import Weights, relu

SHIPPED = Path(__file__).with_name("attention.safetensors")
SKETCH_WIDTH = 3  # directions of the table's own, along which each item is measured
CONFIDENCE_WIDTH = 8  # of what the hidden layer tells about the cosine to expect


def shipped_weights(width: int) -> Weights:
    """Attention that was trained on several tables. No weight of it has a table's width."""
    return Weights(Weights.read(SHIPPED), sketch=np.zeros((SKETCH_WIDTH, width), np.float32))


class Reading(NamedTuple):
    """What some words' spelling says, as arrays or tensors.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that the network expects of each. Shape ``(n_words,)``.
    :param weights: Each relative's and piece's share. Shape ``(n_words, n_relatives + n_pieces)``.
    :param run_together: The logit that each is several words. Shape ``(n_words,)``.
    :param relatives: Their ids, or -1. Shape ``(n_words, n_relatives)``.
    :param bags: The direction of the pieces' plain sum, which training does not need.
    :param informed: Whether it has a relative, or any piece but its shape. Likewise.
    """

    vectors: Any
    expected: Any
    weights: Any
    run_together: Any
    relatives: Any
    bags: Any = None
    informed: Any = None


def finish(weights: Weights, findings: Floats, width: int) -> tuple[Floats, Floats]:
    """What follows attention in ``SpellingNetwork``. Large layers are quickest on a whole batch.

    :param findings: Three gated sums of the heads, and then a summary of what the heads looked at.
        Shape ``(n_words, 3 * width + summary_width)``.
    :returns: The ``vectors`` and ``expected`` of :class:`Reading`.
    """
    mix, summary = findings[:, :width], findings[:, 3 * width :]
    estimate, hints = mix / 2, np.zeros((len(mix), CONFIDENCE_WIDTH), np.float32)
    if "hidden.weight" in weights:
        hidden = relu(weights.linear("hidden", findings[:, width:]))
        estimate *= weights["shrink"]
        estimate += weights.linear("correction", hidden) / (2 * width**0.5)
        hints = weights.linear("expect_from_hidden", hidden)
    signs = [summary, 3 * norms(estimate), 3 * norms(mix), hints]
    expected = weights.linear("expect.2", relu(weights.linear("expect.0", np.hstack(signs))))
    return estimate, expected[:, 0]
