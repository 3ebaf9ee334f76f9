"""The likeliest way to cut a run of letters into a table's words, by Zipf's law."""

import math
from typing import NamedTuple

from ..tables.lexicon import Lexicon
from ..text.splitting import UNSPACED

_LONGEST_WORD = 20
_WORD_COST = 2.5  # a word's probability is about a twelfth, divided by its rank
# A large table's rarest keys include words run together, which must lose to their parts.
_TAIL, _TAIL_SLOPE = 20_000, 2.0
# Letters and abbreviations rank far higher as keys than they deserve as parts.
_SHORT_COSTS = {1: 4.0, 2: 2.0}
FUNCTION_WORDS = 60
_UNKNOWN_COST, _UNKNOWN_LETTER_COST, _UNKNOWN_IDEOGRAPH_COST = 10.0, 2.6, 30.0


class Segmentation(NamedTuple):
    """:param ids: Each part's id in the lexicon, or -1 for a stretch that is no known word.
    :param cost: The negative log-probability of the sequence.
    """

    parts: list[str]
    ids: list[int]
    cost: float


def segment(form: str, lexicon: Lexicon, hidden: int = -1) -> Segmentation:
    """Cut a folded form, by Viterbi's algorithm.

    :param hidden: The id of a word that may not be a part.
    """
    id_of, is_unspaced = lexicon.ids.get, not form.isascii() and bool(UNSPACED.search(form))
    letter_cost = _UNKNOWN_IDEOGRAPH_COST if is_unspaced else _UNKNOWN_LETTER_COST
    costs, steps = [0.0], [(0, -1)]  # of the best cut of each prefix: where its last part starts
    unknown_cost, unknown_start = math.inf, 0
    for stop in range(1, len(form) + 1):
        if costs[-1] + _UNKNOWN_COST < unknown_cost:
            unknown_cost, unknown_start = costs[-1] + _UNKNOWN_COST, stop - 1
        unknown_cost += letter_cost
        best, step = unknown_cost, (unknown_start, -1)
        for start in range(max(stop - _LONGEST_WORD, 0), stop):
            if (word := id_of(form[start:stop], hidden)) != hidden:
                cost = costs[start] + word_cost(word)
                if word > FUNCTION_WORDS and not is_unspaced:
                    cost += _SHORT_COSTS.get(stop - start, 0)
                if cost < best:
                    best, step = cost, (start, word)
        costs.append(best)
        steps.append(step)

    found, stop = Segmentation([], [], costs[-1]), len(form)
    while stop:
        start, word = steps[stop]
        found.parts.insert(0, form[start:stop])
        found.ids.insert(0, word)
        stop = start
    return found


def word_cost(rank: int) -> float:
    cost = _WORD_COST + math.log(rank + 10)
    return cost + _TAIL_SLOPE * math.log(rank / _TAIL) if rank > _TAIL else cost
