"""From a word's spelling and sentences to its vector, by a map learnt on the corpus's known words.

Each step is least squares onto unit vectors, so an estimate's length is its expected cosine.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Floats, Ints, norms, unit

_HALF_TRUSTED = 3  # occurrences
_TELLING = 0.5  # the length of a context that has one rare word, a few tokens away
_AGREEING = 0.25  # a cosine between guess and sentences, well below which they clash
_MISLED = 0.1  # the weight of an example with another word's guess
# What large corpora give the gates, and so where a small one starts from.
_USUAL_GATES = np.array([0.15, -0.15, 0.9, -0.95, 0.1, 0.25, -0.25, 0.55], np.float32)
_GATE_PENALTY = 3.0
_MAP_PENALTY = 15.0
_MEAN_PENALTY = 100  # words: a few would take their own topic for the corpus's background
_FIELD_DAMPING = 0.25
_N_KNOTS = 10
_LEAST_USUAL = 0.2
_ROW_WEIGHT = 2.0


class Clues(NamedTuple):
    """:param guesses: Unit vectors from spelling. Shape ``(n_words, width)``, like ``contexts``.
    :param confidences: In the guesses. Shape ``(n_words,)``, like ``counts``.
    """

    guesses: Floats
    confidences: Floats
    contexts: Floats
    counts: Floats | Ints

    @property
    def trust(self) -> Floats:
        return (self.counts / (self.counts + _HALF_TRUSTED)).astype(np.float32)

    @property
    def factors(self) -> Floats:
        """What the gates depend on. Shape ``(n_words, 4)``."""
        agreement = (self.guesses * self.contexts).sum(1).clip(0)
        clash = self.trust * self.confidences * np.exp(-agreement / _AGREEING)
        return np.asarray(np.c_[np.ones_like(clash), self.trust, self.confidences, clash])

    @property
    def inputs(self) -> Floats:
        """Of the map. Shape ``(n_words, 2 * width + 1)``."""
        sentences = self.contexts * np.sqrt(self.trust)[:, None]
        return np.asarray(np.c_[sentences, self.guesses / 2, np.ones_like(self.trust)])

    def apart_from(self, background: Floats) -> "Clues":
        """With unit contexts. Occurrences among only the commonest words count for less."""
        contexts = self.contexts.astype(np.float32)
        counts = self.counts * (norms(contexts)[:, 0] / _TELLING).clip(max=1)
        return self._replace(contexts=unit(unit(contexts) - background), counts=counts)

    def gated(self, gates: Floats) -> Floats:
        of_guesses, of_sentences = (self.factors @ gates).T[:, :, None]
        return np.asarray(of_guesses * self.guesses + of_sentences * self.contexts)


@dataclass(frozen=True, eq=False)
class Placer:
    """:param background: What all the corpus's sentences share. Shape ``(width,)``, like ``field``.
    :param field: What all its words share, which is easy to predict and makes them look alike.
    :param gates: From a word's factors to how far to go along its guess and along its sentences.
    :param mapping: From both to what is still missing.
    :param errors: The confidence's usual error, at some of its values. Shape ``(2, n_knots)``.
    :param usual: The likeness between a known word's row and its sentences.
    """

    background: Floats
    field: Floats
    gates: Floats
    mapping: Floats
    errors: Floats
    usual: float

    @classmethod
    def fit(cls, known: Clues, targets: Floats) -> Self:
        """:param targets: The known words' unit centred vectors."""
        background = background_of(unit(known.contexts.astype(np.float32)))
        centred = known.apart_from(background)
        usual = max((centred.contexts * targets).sum() / max(len(targets), 1), _LEAST_USUAL)

        # The model was trained on these words, and guesses them better than it expects to. Half of
        # that is put down to having seen them, and half to their being common enough to be used.
        optimism = background_of((known.guesses * targets).sum(1) - known.confidences).clip(0)
        targets = targets - optimism / 2 * known.guesses

        gates = _gate_weights(centred, targets)
        mapping = _ridge(centred.inputs, targets - centred.gated(gates), _MAP_PENALTY)
        placer = cls(background, background_of(targets), gates, mapping, np.zeros((2, 1)), usual)
        if len(targets) < _N_KNOTS:
            return placer
        directions, expected = placer._estimate(centred)
        errors = (directions * targets).sum(1) - expected
        groups = np.array_split(np.argsort(expected), _N_KNOTS)
        knots = [(expected[group].mean(), background_of(errors[group])) for group in groups]
        return replace(placer, errors=np.transpose(knots))

    def __call__(self, clues: Clues, rows: Floats) -> tuple[Floats, Floats]:
        """Unit centred vectors, and their confidences.

        :param rows: Zeros, unless a word is a key in another case: it then keeps as much of that
            unit centred row as its sentences bear out. Shape ``(n_words, width)``.
        """
        clues = clues.apart_from(self.background)
        directions, expected = self._estimate(clues)
        trust = ((clues.contexts * rows).sum(1) / self.usual).clip(0, 1) ** 2
        directions = unit(directions + _ROW_WEIGHT * trust[:, None] * rows)
        return directions, trust * (directions * rows).sum(1) + (1 - trust) * expected

    def _estimate(self, clues: Clues) -> tuple[Floats, Floats]:
        estimates = clues.gated(self.gates) + clues.inputs @ self.mapping
        directions = unit(estimates - _FIELD_DAMPING * self.field)
        expected = (directions * estimates).sum(1)
        return directions, expected + np.interp(expected, *self.errors)


def background_of(values: Floats) -> Floats:
    return np.asarray(values.sum(0) / np.float32(len(values) + _MEAN_PENALTY))


def _gate_weights(known: Clues, targets: Floats) -> Floats:
    """Shape ``(4, 2)``.

    New words' spelling misleads more often than known words' does, so each known word is shown
    again with another's guess.
    """
    misled = known._replace(guesses=np.roll(known.guesses, len(targets) // 2, axis=0))
    gram, moments = _GATE_PENALTY * np.eye(len(_USUAL_GATES)), _GATE_PENALTY * _USUAL_GATES
    for clues, weight in ((known, 1), (misled, _MISLED)):
        both, factors = np.stack([clues.guesses, clues.contexts], 1), clues.factors
        overlaps, fits = both @ both.swapaxes(1, 2), np.einsum("ndw,nw->nd", both, targets)
        products = np.einsum("nde,nf,ng->dfeg", overlaps, factors, factors)
        gram += weight * products.reshape(gram.shape)
        moments = moments + weight * (fits.T @ factors).ravel()
    return np.linalg.solve(gram, moments).astype(np.float32).reshape(2, -1).T


def _ridge(inputs: Floats, targets: Floats, penalty: float) -> Floats:
    inputs = inputs.astype(np.float64)
    gram = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ targets).astype(np.float32)
