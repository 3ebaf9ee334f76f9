"""A phrase's vector, from its words' and from the estimate for its whole spelling."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from itertools import compress

import numpy as np

from ..._util.arrays import Floats, Ints, cosines, expand, unit
from ..._util.rows import group_sums
from ...queries import Estimates, Evidence, Queries
from ...results import Weighted
from ...tables.lexicon import Lexicon
from .phrases import Phrase

# Beside the words' 1. It holds what only the whole says, as a name's case does.
_WHOLE_WEIGHT = 0.45
_MARKED_WHOLE_WEIGHT = 0.25  # a marker says much of that
# Opposites have like rows, so only their difference parts 👍 from 👎.
_CONTRAST_WEIGHT, _ALIKE = 0.4, 0.5
_ESTIMATE_WEIGHT = 0.5  # of a word that is unknown itself, beside a known one's 1
_COMMON = 1 / 1500  # of the table: a word that common has half the weight of a rare one
_STRETCHED_CERTAINTY = 0.9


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
    positions, listed = np.array(list(phrases)), list(phrases.values())
    words = [word for phrase in listed for word in phrase.words]
    ids, (owners, _) = lexicon.find(words), expand(np.array([len(p.words) for p in listed]))
    weights = _weights(ids, lexicon)
    known = np.bincount(owners, weights * (ids >= 0)) / np.bincount(owners, weights)
    directions = _directions(words, ids, queries, lexicon, estimate)
    totals = unit(group_sums(directions, owners, len(listed), weights))
    markers, marker_weights = zip(*(phrase.marker or ("", 0) for phrase in listed), strict=True)
    marked = np.array(marker_weights, np.float32)[:, None]
    totals += marked * unit(lexicon.centred(lexicon.find(markers)))
    for total, phrase in zip(totals, listed, strict=True):
        if phrase.contrasts:
            sides = zip(*phrase.contrasts, strict=True)
            meant, opposed = (unit(lexicon.centred(lexicon.find(side))) for side in sides)
            are_alike = cosines(meant, opposed) > _ALIKE
            total += _CONTRAST_WEIGHT * unit(unit(meant - opposed)[are_alike].sum(0))

    has_words = totals.any(1)
    probabilities = np.array([phrase.probability for phrase in listed], np.float32) * has_words
    vectors, signals, informed, reread, certainty, composed, _ = deepcopy(whole)
    own = vectors[positions]
    whole_weights = np.where(marked, _MARKED_WHOLE_WEIGHT, _WHOLE_WEIGHT)
    totals += whole_weights * informed[positions, None] * unit(own)
    vectors[positions] += probabilities[:, None] * (unit(totals) - own)
    moved, shares = positions[has_words], (probabilities * known)[has_words]
    is_stretched = np.array([phrase.is_correction for phrase in listed])[has_words]
    informed[moved], certainty[moved] = True, _STRETCHED_CERTAINTY
    reread[moved], composed[moved] = shares * is_stretched, shares * ~is_stretched
    return Estimates(vectors, signals, informed, reread, certainty, composed, whole.suspects)


def described(evidence: Evidence, phrase: Phrase | None, lexicon: Lexicon) -> Evidence:
    """The evidence, with what the word was read as if that is not itself."""
    if phrase is None or phrase.probability < 0.5:
        return evidence
    if phrase.is_correction:
        return evidence._replace(correction=phrase.words[0])
    weights = _weights(lexicon.find(phrase.words), lexicon)
    parts = map(Weighted, phrase.words, (weights / weights.sum()).tolist())
    return evidence._replace(correction=None, parts=list(parts))


def _weights(ids: Ints, lexicon: Lexicon) -> Floats:
    """Rarer words say more, as in smooth inverse frequency weighting."""
    ranks = np.where(ids < 0, len(lexicon), ids).astype(np.float32) + 1
    return ranks / (ranks + _COMMON * len(lexicon))


def _directions(
    words: list[str],
    ids: Ints,
    queries: Queries,
    lexicon: Lexicon,
    estimate: Callable[[Queries], Estimates],
) -> Floats:
    """Shape ``(n_words, width)``."""
    if queries.correct and (ids < 0).any():
        ids = ids.copy()
        ids[ids < 0] = lexicon.find(queries.correct(list(compress(words, ids < 0))))
    rows = unit(lexicon.centred(ids))
    if unknown := list(compress(words, ids < 0)):
        numbers = {word: number for number, word in enumerate(dict.fromkeys(unknown))}
        asked = replace(Queries.of(list(numbers)), correct_typos=queries.correct_typos)
        found = list(map(estimate, asked.batches()))
        weights = [part.informed * np.maximum(part.reread, _ESTIMATE_WEIGHT) for part in found]
        vectors = unit(np.concatenate([part.vectors for part in found]))
        vectors *= np.concatenate(weights)[:, None]
        rows[ids < 0] = vectors[[numbers[word] for word in unknown]]
    return rows
