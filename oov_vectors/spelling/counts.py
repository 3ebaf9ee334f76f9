"""What the user's documents say about a spelling: is its count what a typo's would be?"""

import numpy as np

from .._util.arrays import Floats, Ints
from .scoring import odds_of

# No table shows how typos repeat in a text, so these three are set by hand.
_HABIT = 25  # a word that is misspelt at all is so this many times as often as the average word
_USUAL_RATE, _PRIOR_TOKENS = 0.0004, 5000  # the rate to expect, and the text that this is worth
_ROUNDS = 4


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
    rate, damped = 1 / _HABIT, np.log2(2 * own_counts)  # lest one spelling explain its own count
    for _ in range(_ROUNDS):
        odds = odds_of(logits + likelihoods(own_counts, counts, rate)).sum(1)
        n_typos = (odds / (1 + odds)) @ damped
        rate = (n_typos + _USUAL_RATE * _PRIOR_TOKENS) / (n_tokens + _PRIOR_TOKENS)
    return float(rate)
