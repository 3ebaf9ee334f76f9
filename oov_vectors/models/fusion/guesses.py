"""The verdict on a spelling: a new word, a typo for a known one, or known ones run together."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Floats, Ints, unit
from ...queries import Queries
from ...tables.lexicon import Lexicon
from ..rules.settings import name_priors
from .features import Features
from .settings import FusionSettings
from .spelling import Reading
from .verdicts import apply_priors, mix_in_corrections, sharpen, weightiest

_TOPIC_WEIGHT = 6.0


class Verdict(NamedTuple):
    """Probabilities; what they leave of 1 is that of a word in its own right.

    :param typos: That the word misspells each relative. Shape ``(n_words, n_relatives)``.
    :param joined: That it is several words run together. Shape ``(n_words,)``.
    :param coincidences: That it is a name which only looks like a typo for each relative. Shaped
        like ``typos``.
    """

    typos: Floats
    joined: Floats
    coincidences: Floats

    def sharpened(self) -> Self:
        return type(self)(*sharpen(self.typos, self.joined), self.coincidences)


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


def judge(
    reading: Reading, features: Features, queries: Queries, settings: FusionSettings
) -> Verdict:
    """The network's odds, times those that it cannot learn from a table."""
    by_case = name_priors(queries.words, settings.name_odds)
    odds = settings.typo_odds * queries.correct_typos, settings.joined_odds
    return Verdict(*apply_priors(reading.typos, features.relative_features, by_case, *odds))


def favour_topics(verdict: Verdict, relatives: Ints, topics: Floats, lexicon: Lexicon) -> Verdict:
    """Sentences choose among the corrections, and do not change how likely a typo is.

    :param topics: Zeros for a word without sentences. Shape ``(n_words, width)``.
    """
    typos = verdict.typos.copy()
    words, places = np.nonzero(typos > 0.01)
    rows = unit(lexicon.centred(relatives[words, places]))
    typos[words, places] *= np.exp(_TOPIC_WEIGHT * np.einsum("ij,ij->i", rows, unit(topics)[words]))
    typos *= verdict.typos.sum(1, keepdims=True) / (typos.sum(1, keepdims=True) + 1e-30)
    return verdict._replace(typos=typos)


def guess(
    reading: Reading, verdict: Verdict, relatives: Ints, lexicon: Lexicon
) -> tuple[Guesses, Floats]:
    """:returns: The guesses, and the final weights, shaped like ``reading.weights``."""
    vectors, corrected, weights = mix_in_corrections(reading, verdict, relatives, lexicon)
    return Guesses(vectors, reading.expected, corrected, *weightiest(relatives, weights)), weights
