"""A linear-chain conditional random field (Lafferty, McCallum and Pereira, 2001).

A tag sequence scores the sum of its emissions and transitions. Throughout:

- ``emissions`` has one array of shape ``(n_tokens, n_tags)`` per sequence, none of them empty.
- ``transitions[i, j]`` scores tag ``j`` after tag ``i``. Its shape is ``(n_tags + 1, n_tags + 1)``:
  the last row scores a sequence's first tag, and the last column its last tag.
- A score of minus infinity rules a tag or a transition out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oov_vectors._util.arrays import Bools, Floats, Ints


class Differentiated(NamedTuple):
    """A value summed over sequences, and its gradients, each shaped like its input."""

    value: float
    d_emissions: list[Floats]
    d_transitions: Floats


def negative_log_likelihood(
    emissions: Sequence[Floats], transitions: Floats, gold: Sequence[Bools]
) -> Differentiated:
    """The loss: minus the log of the probability that every token takes a gold tag.

    :param gold: Shaped like ``emissions``. A token without annotation has a row of all True.
    """
    correct = [np.where(ok, scores, -np.inf) for ok, scores in zip(gold, emissions, strict=True)]
    total, share = _log_partition(emissions, transitions), _log_partition(correct, transitions)
    return Differentiated(
        total.value - share.value,
        [a - b for a, b in zip(total.d_emissions, share.d_emissions, strict=True)],
        total.d_transitions - share.d_transitions,
    )


def best_paths(emissions: Sequence[Floats], transitions: Floats) -> list[Ints]:
    """Each sequence's highest-scoring tags, by Viterbi's algorithm."""
    batch = _Packed(emissions)
    best = batch.scores.copy()
    came_from = np.zeros(best.shape, np.intp)
    best[batch.firsts] += transitions[-1, :-1]
    for before, after in batch.steps:
        options = best[before, :, None] + transitions[:-1, :-1]
        came_from[after] = options.argmax(1)
        best[after] += options.max(1)

    tags = np.zeros(len(best), np.intp)
    tags[batch.lasts] = (best[batch.lasts] + transitions[:-1, -1]).argmax(1)
    for before, after in reversed(batch.steps):
        tags[before] = came_from[after, tags[after]]
    return np.split(tags, batch.firsts[1:])


def _log_partition(emissions: Sequence[Floats], transitions: Floats) -> Differentiated:
    """The log of the summed weights of all paths, whose gradients are the expected counts.

    Rescaling at each token (Rabiner, 1989) makes a step one matrix product, with no logarithms.
    """
    batch = _Packed(emissions)
    peaks = batch.scores.max(1, keepdims=True)
    weights, moves = np.exp(batch.scores - peaks), np.exp(transitions, dtype=np.float64)
    starts, inner, ends = moves[-1, :-1], moves[:-1, :-1], moves[:-1, -1]
    weights[batch.firsts] *= starts
    weights[batch.lasts] *= ends

    forward, scales = weights.copy(), weights.sum(1, keepdims=True)
    forward[batch.firsts] /= scales[batch.firsts]
    for before, after in batch.steps:
        reached = forward[before] @ inner * weights[after]
        scales[after] = reached.sum(1, keepdims=True)
        forward[after] = reached / scales[after]

    backward, counts = np.ones_like(forward), np.zeros_like(moves)
    for before, after in reversed(batch.steps):
        onward = backward[after] * weights[after] / scales[after]
        backward[before] = onward @ inner.T
        counts[:-1, :-1] += forward[before].T @ onward * inner

    marginals = forward * backward
    counts[-1, :-1] = marginals[batch.firsts].sum(0)
    counts[:-1, -1] = marginals[batch.lasts].sum(0)
    value = float(np.log(scales).sum() + peaks.sum())
    return Differentiated(value, np.split(marginals, batch.firsts[1:]), counts)


class _Packed:
    """Sequences laid end to end, so that all advance together and no time goes on padding.

    ``steps`` holds, for each place after the first, the rows before it and the rows at it.
    """

    def __init__(self, emissions: Sequence[Floats]) -> None:
        lengths = np.array([len(scores) for scores in emissions])
        self.scores = np.concatenate(emissions, dtype=np.float64)
        self.firsts = np.cumsum(lengths) - lengths
        self.lasts = self.firsts + lengths - 1
        rows = (self.firsts[lengths > place] + place for place in range(1, lengths.max()))
        self.steps = [(after - 1, after) for after in rows]
