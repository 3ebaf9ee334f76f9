"""From a word's spelling and sentences to its vector, by a map learnt on the corpus's known words.

Each step is least squares onto unit vectors, so an estimate's length is its expected cosine.
"""

from typing import NamedTuple

import numpy as np

from .._util.arrays import Bools, Floats, Ints, unit

_HALF_TRUSTED = 3  # occurrences
_AGREEING = 0.25  # a cosine between guess and sentences, well below which they clash
_MISLED = 0.1  # the weight of an example with another word's guess
# What large corpora give the gates, and so where a small one starts from.
_USUAL_GATES = np.array([0.15, -0.15, 0.9, -0.95, 0.1, 0.25, -0.25, 0.55], np.float32)
_GATE_PENALTY = 3.0
_MAP_PENALTY = 15.0
_MEAN_PENALTY = 100  # words: a few would take their own topic for the corpus's background
_FIELD_DAMPING = 0.25


class Clues(NamedTuple):
    """:param guesses: Unit vectors from spelling. Shape ``(n_words, width)``, like ``contexts``.
    :param confidences: In the guesses. Shape ``(n_words,)``, like ``counts``.
    """

    guesses: Floats
    confidences: Floats
    contexts: Floats
    counts: Ints

    @property
    def trust(self) -> Floats:
        return (self.counts / (self.counts + _HALF_TRUSTED)).astype(np.float32)

    @property
    def factors(self) -> Floats:
        """What the gates depend on. Shape ``(n_words, 4)``."""
        agreement = (self.guesses * self.contexts).sum(1).clip(0)
        clash = self.trust * self.confidences * np.exp(-agreement / _AGREEING)
        return np.asarray(np.c_[np.ones_like(clash), self.trust, self.confidences, clash])


class Places(NamedTuple):
    """:param directions: Unit centred vectors. Shape ``(n_words, width)``, like ``topics``.
    :param topics: Where the sentences alone point.
    """

    directions: Floats
    confidences: Floats
    topics: Floats


def place(clues: Clues, is_known: Bools, targets: Floats) -> Places:
    """:param targets: The known words' unit centred vectors. Shape ``(is_known.sum(), width)``."""
    contexts = unit(clues.contexts.astype(np.float32))
    topics = unit(contexts - _background(contexts[is_known]))
    clues = clues._replace(contexts=topics)
    known = Clues._make(values[is_known] for values in clues)

    # The model was trained on the known words, so it guesses them better than it expects to. Half
    # of that is put down to having seen them, and half to their being common enough to be used.
    flattery = _background((known.guesses * targets).sum(1) - known.confidences).clip(0)
    targets = targets - flattery / 2 * known.guesses

    gates = clues.factors @ _gate_weights(known, targets)
    estimates = gates[:, :1] * clues.guesses + gates[:, 1:] * topics

    # What is still missing, as a linear function of both.
    inputs = np.c_[
        topics * np.sqrt(clues.trust)[:, None], clues.guesses / 2, np.ones_like(gates[:, 0])
    ]
    estimates += inputs @ _ridge(inputs[is_known], targets - estimates[is_known], _MAP_PENALTY)

    # What all of a field's words share is the easiest to predict, and makes them look alike.
    directions = unit(estimates - _FIELD_DAMPING * _background(targets))
    expected = (directions * estimates).sum(1)
    errors = (directions[is_known] * targets).sum(1) - expected[is_known]
    return Places(directions, expected + _by_decile(errors, expected[is_known], expected), topics)


def _by_decile(errors: Floats, known: Floats, scores: Floats) -> Floats:
    """For each score, the usual error of the known words that scored alike."""
    if len(known) < 10:
        return np.zeros_like(scores)
    groups = np.array_split(np.argsort(known), 10)
    knots, heights = zip(*((known[g].mean(), _background(errors[g])) for g in groups), strict=True)
    return np.asarray(np.interp(scores, knots, heights), np.float32)


def _background(values: Floats) -> Floats:
    return np.asarray(values.sum(0) / np.float32(len(values) + _MEAN_PENALTY))


def _gate_weights(known: Clues, targets: Floats) -> Floats:
    """From the factors to how far to go along the guess and along the sentences. Shape ``(4, 2)``.

    New words' spelling misleads more often than known words' does, so each known word is shown
    again with another's guess.
    """
    misled = known._replace(guesses=np.roll(known.guesses, len(targets) // 2, axis=0))
    gram, moments = _GATE_PENALTY * np.eye(len(_USUAL_GATES)), _GATE_PENALTY * _USUAL_GATES
    for clues, weight in ((known, 1), (misled, _MISLED)):
        both, factors = np.stack([clues.guesses, clues.contexts], 1), clues.factors
        overlaps, fits = both @ both.swapaxes(1, 2), np.einsum("ndw,nw->nd", both, targets)
        gram += weight * np.einsum("nde,nf,ng->dfeg", overlaps, factors, factors).reshape(
            gram.shape
        )
        moments = moments + weight * (fits.T @ factors).ravel()
    return np.linalg.solve(gram, moments).astype(np.float32).reshape(2, -1).T


def _ridge(inputs: Floats, targets: Floats, penalty: float) -> Floats:
    inputs = inputs.astype(np.float64)
    gram = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ targets).astype(np.float32)
