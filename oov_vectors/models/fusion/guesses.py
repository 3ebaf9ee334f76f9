"""The verdict on a spelling: a new word, or a typo for a known one."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Floats, Ints
from ...tables.lexicon import Lexicon
from .spelling import Reading

N_CANDIDATES = 4
# Halfway between a word and its misspellings lies junk, so the odds are squared to pick a side.
_SHARPNESS = 2


class Guesses(NamedTuple):
    """What spelling alone says about some words.

    :param vectors: Centred. Shape ``(n_words, width)``.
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

    def select(self, words: Ints) -> Self:
        return type(self)(*(column[words] for column in self))


def decide(
    reading: Reading, relatives: Ints, lexicon: Lexicon, typo_odds: float
) -> tuple[Guesses, Floats]:
    """Mix the network's estimate with the relatives that the word may misspell.

    :returns: The guesses, and the final weights, shaped like ``reading.weights``.
    """
    odds = np.exp(_SHARPNESS * (reading.typos - reading.typos.max(1, keepdims=True)))
    typos = typo_odds**_SHARPNESS * odds[:, :-1]
    typos /= typos.sum(1, keepdims=True) + odds[:, -1:] + 1e-30
    typos[typos < 0.01] = 0
    corrected = typos.sum(1)

    vectors = reading.vectors * (1 - corrected[:, None])
    words, places = np.nonzero(typos)
    corrections = typos[words, places, None] * lexicon.centred(relatives[words, places])
    for word, correction in zip(words.tolist(), corrections, strict=True):
        vectors[word] += correction  # quicker than ``np.add.at``, for whole rows
    weights = reading.weights * (1 - corrected[:, None])
    weights[:, : relatives.shape[1]] += typos

    shares = weights[:, : relatives.shape[1]]
    best = np.arange(len(shares))[:, None], (-shares).argsort(kind="stable")[:, :N_CANDIDATES]
    return Guesses(vectors, reading.expected, corrected, relatives[best], shares[best]), weights
