"""From features, sentences and the documents' counts to logits and probabilities."""

from functools import cache
from pathlib import Path

import numpy as np

from .._util.arrays import Floats, Ints, unit
from .._util.weights import Weights, relu
from ..vocabulary import Vocabulary
from .pairs import COLUMNS, Pairs

SHIPPED = Path(__file__).with_name("speller.safetensors")
# No table shows how typos repeat in a text, so these three are set by hand.
_HABIT = 25  # a word that is misspelt at all is so this many times as often as the average word
_USUAL_RATE, _PRIOR_TOKENS = 0.0004, 5000  # the rate to expect, and the text that this is worth
_ROUNDS = 4


@cache
def shipped_weights() -> Weights:
    return Weights.read(SHIPPED)


def logits_of(pairs: Pairs) -> Floats:
    """A linear model of the features, and a small network for how they interact."""
    features, weights = pairs.features, shipped_weights()
    features[:, COLUMNS["edit_weight"]] = weights["tags"].take(pairs.tags).sum(1)
    hidden = relu(weights.linear("second", relu(weights.linear("first", features))))
    return np.asarray(weights.linear("direct", features) + weights.linear("output", hidden))[:, 0]


def sentence_features(about: Floats, own_ids: Ints, grid: Ints, vocabulary: Vocabulary) -> Floats:
    """How candidates suit the sentences. Shape ``(n_words, n_candidates, 2)``.

    A new word would suit them too, so they only choose among its candidates.

    :param about: Their directions; zeros for a word with none. Shape ``(n_words, width)``.
    """
    rows, is_new = unit(vocabulary.centred_rows[np.c_[own_ids, grid]]), (own_ids < 0)[:, None]
    own, fits = np.split((rows @ about[:, :, None])[:, :, 0], [1], 1)
    best = np.where(grid >= 0, fits, -1).max(1, keepdims=True)
    return np.stack([(fits - best) * is_new, (fits - own) * ~is_new], 2)


def odds_of(logits: Floats) -> Floats:
    return np.exp(np.minimum(logits, 50))


def likeliest(grid: Ints, logits: Floats) -> tuple[Ints, Floats]:
    """Each word's best candidate, which may stand in several columns, and its probability."""
    odds = odds_of(logits)
    totals = ((grid[:, :, None] == grid[:, None]) @ odds[:, :, None])[:, :, 0]
    return grid[np.arange(len(grid)), totals.argmax(1)], totals.max(1) / (1 + odds.sum(1))


def likelihoods(own_counts: Ints, counts: Ints, rate: float) -> Floats:
    """The log-probability that a typo comes back so often, by a geometric distribution.

    It is never positive, so documents can clear a spelling but not condemn it.

    :param own_counts: The spellings'. Shape ``(n_words,)``.
    :param counts: Their candidates'. Shape ``(n_words, n_candidates)``, like the result.
    :param rate: The share of the documents' tokens that are typos.
    """
    expected = _HABIT * rate * (counts + 1)
    return np.asarray((1 - own_counts[:, None]).clip(max=0) * np.log1p(1 / expected), np.float32)


def typo_rate(logits: Floats, own_counts: Ints, counts: Ints, n_tokens: float) -> float:
    """By expectation maximisation, from the spellings that the table suspects."""
    rate, damped = 1 / _HABIT, np.log2(own_counts) + 1  # lest one spelling explain its own count
    for _ in range(_ROUNDS):
        odds = odds_of(logits + likelihoods(own_counts, counts, rate)).sum(1)
        n_typos = (odds / (1 + odds)) @ damped
        rate = (n_typos + _USUAL_RATE * _PRIOR_TOKENS) / (n_tokens + _PRIOR_TOKENS)
    return float(rate)
