"""The verdict on a spelling: a new word, a typo for a known one, or known ones run together."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Bools, Floats, Ints, unit
from ...retrieval.likeness import compare
from ...tables.lexicon import Lexicon
from ..queries import Queries
from ..sentences import topics
from ..spelling_settings import name_priors
from ..weights import softmax
from .settings import FusionSettings
from .spelling import Reading

N_CANDIDATES = 4
# Halfway between a word and its misspellings lies junk, so the odds are squared to pick a side.
_SHARPNESS = 2
_CLEAR_COINCIDENCE = 0.5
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
        rest = np.maximum(1 - self.typos.sum(1) - self.joined, 0)
        odds = np.column_stack([self.typos, self.joined, rest]) ** _SHARPNESS
        shares = odds / odds.sum(1, keepdims=True)
        shares[shares < 0.01] = 0
        return self._replace(typos=shares[:, :-2], joined=shares[:, -2])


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
    reading: Reading, relatives: Ints, queries: Queries, lexicon: Lexicon, settings: FusionSettings
) -> Verdict:
    """The network's odds, times those that it cannot learn from a table."""
    priors = np.ones(reading.typos.shape, np.float32)
    priors[:, :-2], priors[:, -2] = settings.typo_odds * queries.correct_typos, settings.joined_odds
    likelihoods = softmax(reading.typos)
    as_plain = _normalised(priors * likelihoods)
    by_case = name_priors(queries.words, settings.name_odds)[:, None]
    priors[:, :-1] *= by_case
    is_misspelt_name = _misspelt_names(as_plain[:, :-2], relatives, queries, lexicon)
    priors[:, :-2] /= np.where(is_misspelt_name, np.sqrt(by_case), 1)
    odds = _normalised(priors * likelihoods)
    coincidences = (as_plain[:, :-2] - odds[:, :-2]) * ~is_misspelt_name
    typos = odds[:, :-2]
    if settings.topic_weight and len(queries.contexts.windows):
        # Sentences choose among the corrections, and do not change how likely a typo is.
        words, places = np.nonzero((typos > 0.01) & (queries.contexts.counts > 0)[:, None])
        rows = unit(lexicon.centred(relatives[words, places]))
        fits = np.einsum("ij,ij->i", rows, unit(topics(queries.contexts, lexicon))[words])
        totals = typos.sum(1, keepdims=True)
        typos[words, places] *= np.exp(_TOPIC_WEIGHT * fits)
        typos *= totals / (typos.sum(1, keepdims=True) + 1e-30)
    return Verdict(typos, odds[:, -2], coincidences)


def _misspelt_names(typos: Floats, relatives: Ints, queries: Queries, lexicon: Lexicon) -> Bools:
    """True for a likely correction one edit away that is a name itself, as *Germany* is."""
    found = np.zeros(typos.shape, bool)
    words, places = (typos > 0.1).nonzero()
    for word, place, known in zip(words, places, relatives[words, places].tolist(), strict=True):
        if lexicon.words[known][0].isupper():
            like = compare([queries.spellings.words[word]], [lexicon.forms[known]])
            found[word, place] = like.edits[0] == 1
    return found


def _normalised(odds: Floats) -> Floats:
    odds[:, -1] += 1e-30
    return np.asarray(odds / odds.sum(1, keepdims=True))


def mix_in_corrections(
    reading: Reading, verdict: Verdict, relatives: Ints, lexicon: Lexicon
) -> tuple[Guesses, Floats]:
    """Move each estimate to the word that it misspells, or away from one that it only resembles.

    :returns: The guesses, and the final weights, shaped like ``reading.weights``.
    """
    typos, corrected = verdict.typos, verdict.typos.sum(1)
    vectors = reading.vectors * (1 - corrected[:, None])
    for word, place in np.argwhere(verdict.coincidences > 0.1).tolist():
        resembled = unit(lexicon.without_frequency(lexicon.centred(relatives[word, [place]])))[0]
        share = min(verdict.coincidences[word, place] / _CLEAR_COINCIDENCE, 1)
        vectors[word] -= share * max(vectors[word] @ resembled, 0) * resembled
    words, places = np.nonzero(typos)
    corrections = typos[words, places, None] * lexicon.centred(relatives[words, places])
    for word, correction in zip(words.tolist(), corrections, strict=True):
        vectors[word] += correction  # quicker than ``np.add.at``, for whole rows
    weights = reading.weights * (1 - corrected[:, None])
    weights[:, : relatives.shape[1]] += typos

    shares = weights[:, : relatives.shape[1]]
    best = np.arange(len(shares))[:, None], (-shares).argsort(kind="stable")[:, :N_CANDIDATES]
    return Guesses(vectors, reading.expected, corrected, relatives[best], shares[best]), weights
