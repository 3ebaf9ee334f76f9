"""A phrase's vector, from its words' and from the estimate for its whole spelling."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

import numpy as np

from .._util.arrays import Floats, unit
from ..results import Weighted
from ..tables.lexicon import Lexicon
from ..text.forms import fold
from .phrases import Phrase
from .queries import Estimates, Evidence, Queries

# Beside the words' 1. It holds what only the whole says, as a name's case does.
_WHOLE_WEIGHT = 0.45
_MARKED_WHOLE_WEIGHT = 0.25  # a marker says much of that
_ESTIMATE_WEIGHT = 0.5  # of a word that is unknown itself, beside a known one's 1
_COMMON = 1 / 1500  # of the table: a word that common has half the weight of a rare one
# No table holds the truth about these, so their confidence is by convention.
_PHRASE_CERTAINTY, _CORRECTION_CERTAINTY = 0.6, 0.9


def compose(
    whole: Estimates,
    phrases: dict[int, Phrase],
    queries: Queries,
    lexicon: Lexicon,
    estimate: Callable[[Queries], Estimates],
) -> Estimates:
    """Move the estimates of the queries that are phrases to their words' weighted mean.

    :param estimate: For the words that are unknown themselves.
    """
    if not phrases:
        return whole
    words = list(dict.fromkeys(word for phrase in phrases.values() for word in phrase.words))
    row_of = dict(zip(words, _directions(words, queries, lexicon, estimate), strict=True))
    vectors, signals, informed, reread, certainty = deepcopy(whole)
    for position, phrase in phrases.items():
        weighed = _weigh(phrase.words, lexicon)
        total = unit(np.sum([weight * row_of[word] for word, weight in weighed], 0))
        if phrase.marker:
            marker, weight = phrase.marker
            total += weight * unit(lexicon.centred(np.array([lexicon.ids[fold(marker)]])))[0]
        if total.any():
            whole_weight = _MARKED_WHOLE_WEIGHT if phrase.marker else _WHOLE_WEIGHT
            total += whole_weight * informed[position] * unit(vectors[position])
            vectors[position] += phrase.probability * (unit(total) - vectors[position])
            known = sum(weight for word, weight in weighed if fold(word) in lexicon.ids)
            informed[position], reread[position] = True, phrase.probability * known
            certainty[position] = (
                _CORRECTION_CERTAINTY if phrase.is_correction else _PHRASE_CERTAINTY
            )
    return Estimates(vectors, signals, informed, reread, certainty)


def described(evidence: Evidence, phrase: Phrase | None, lexicon: Lexicon) -> Evidence:
    """The evidence, with what the word was read as if that is not itself."""
    if phrase is None or phrase.probability < 0.5:
        return evidence
    if phrase.is_correction:
        return replace(evidence, correction=phrase.words[0])
    return replace(evidence, correction=None, parts=_weigh(phrase.words, lexicon))


def _weigh(words: list[str], lexicon: Lexicon) -> list[Weighted]:
    """Rarer words say more, as in smooth inverse frequency weighting."""
    ranks = np.array([lexicon.ids.get(fold(word), len(lexicon)) + 1 for word in words])
    weights = ranks / (ranks + _COMMON * len(lexicon))
    return list(map(Weighted, words, (weights / weights.sum()).tolist()))


def _directions(
    words: list[str], queries: Queries, lexicon: Lexicon, estimate: Callable[[Queries], Estimates]
) -> Floats:
    """Shape ``(n_words, width)``."""
    ids = np.array([lexicon.ids.get(fold(word), -1) for word in words])
    rows, unknown = unit(lexicon.centred(ids)), np.flatnonzero(ids < 0)
    asked = replace(Queries.of(words), correct_typos=queries.correct_typos).select(unknown)
    if found := list(map(estimate, asked.batches())):
        weights = [part.informed * np.maximum(part.reread, _ESTIMATE_WEIGHT) for part in found]
        vectors = np.concatenate([part.vectors for part in found])
        rows[unknown] = unit(vectors) * np.concatenate(weights)[:, None]
    return rows
