"""From a word's spelling and sentences to its vector, by a map learnt on the corpus's known words.

Each step is least squares onto unit vectors, so an estimate's length is its expected cosine.
"""

from typing import NamedTuple

import numpy as np

from .._util.arrays import Bools, Floats, Ints, unit

_HALF_TRUSTED = 3  # occurrences
# What large corpora give the six gates, and so where a small one starts from.
_USUAL_GATES = np.array([0.12, -0.15, 0.89, 0.1, 0.23, -0.2], np.float32)
_GATE_PENALTY = 3.0
_MAP_PENALTY = 15.0
_MEAN_PENALTY = 100  # words: a few would take their own topic for the corpus's background


class Clues(NamedTuple):
    """:param guesses: Unit vectors from spelling. Shape ``(n_words, width)``, like ``contexts``.
    :param confidences: In the guesses. Shape ``(n_words,)``, like ``counts``.
    """

    guesses: Floats
    confidences: Floats
    contexts: Floats
    counts: Ints


def place(clues: Clues, is_known: Bools, targets: Floats) -> tuple[Floats, Floats]:
    """:param targets: The known words' unit centred vectors. Shape ``(is_known.sum(), width)``.
    :returns: Every word's estimate, and the direction in which its sentences alone point.
    """
    contexts = unit(clues.contexts.astype(np.float32))
    background = contexts[is_known].sum(0) / np.float32(len(targets) + _MEAN_PENALTY)
    topics = unit(contexts - background)
    trust = (clues.counts / (clues.counts + _HALF_TRUSTED)).astype(np.float32)

    # How far to go along the guess and along the topic, given how sure each is.
    factors = np.c_[np.ones_like(trust), trust, clues.confidences]
    directions = (clues.guesses, topics)
    design = np.stack(
        [(d[is_known] * f[is_known, None]).ravel() for d in directions for f in factors.T], axis=1
    )
    misses = targets.ravel() - design @ _USUAL_GATES
    gates = factors @ (_USUAL_GATES + _ridge(design, misses, _GATE_PENALTY)).reshape(2, -1).T
    estimates = gates[:, :1] * clues.guesses + gates[:, 1:] * topics

    # What is still missing, as a linear function of the topic.
    inputs = np.c_[topics * np.sqrt(trust)[:, None], factors[:, 0]]
    mapping = _ridge(inputs[is_known], targets - estimates[is_known], _MAP_PENALTY)
    return estimates + inputs @ mapping, topics


def _ridge(inputs: Floats, targets: Floats, penalty: float) -> Floats:
    inputs = inputs.astype(np.float64)
    gram = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ targets).astype(np.float32)
