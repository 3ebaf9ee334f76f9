"""A phrase's vector, from its words' and from the estimate for its whole spelling."""

from collections.abc import Mapping, Sequence

import numpy as np

from .._util.arrays import Bools, Floats, Ints, cosines, expand, unit
from .._util.rows import group_sums
from ..results import Weighted
from ..tables.lexicon import Lexicon
from ..text.forms import MAX_LENGTH
from ..vocabulary import Vocabulary
from .finding import Phrase

# Beside the words' 1. It holds what only the whole says, as a name's case does.
_WHOLE_WEIGHT = 0.45
_MARKED_WHOLE_WEIGHT = 0.25  # a marker says much of that
# Opposites have like rows, so only their difference parts 👍 from 👎.
_CONTRAST_WEIGHT, _ALIKE = 0.4, 0.5
_ESTIMATE_WEIGHT = 0.5  # of a word that is unknown itself, beside a known one's 1
_COMMON = 1 / 1500  # of the table: a word that common has half the weight of a rare one


def compose(
    phrases: Mapping[int, Phrase],
    places: Mapping[str, int],
    vectors: Floats,
    is_settled: Bools,
    vocabulary: Vocabulary,
) -> Floats:
    """Move each phrase's vector to its words' weighted mean.

    :param phrases: By their places among the vectors.
    :param places: Of the phrases' words that the table lacks.
    :param vectors: In the table's space, and changed in place. Shape ``(n_words, width)``.
    :param is_settled: Whether each is a term or a correction, and no mere estimate.
    :returns: The share of each phrase's vector that its settled words make. Shape ``(n_phrases,)``.
    """
    lexicon, listed, wholes = vocabulary.lexicon, list(phrases.values()), np.array(list(phrases))
    words = [word for phrase in listed for word in phrase.words]
    ids, (owners, _) = vocabulary.find(words), expand(np.array([len(p.words) for p in listed]))
    directions, weights = unit(vocabulary.centred_rows[ids]), _weights(ids, lexicon)
    found, is_known = np.array([places.get(word, -1) for word in words]), ids >= 0
    is_read = (found >= 0) & ((ids < 0) | (ids >= len(lexicon)))
    directions[is_read] = lexicon.directions(vectors[found[is_read]])
    is_known[is_read] = is_settled[found[is_read]]
    directions[~is_known] *= _ESTIMATE_WEIGHT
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

    shares = np.array([phrase.probability for phrase in listed], np.float32) * totals.any(1)
    is_read_whole = np.array([[len(phrase.text) <= MAX_LENGTH] for phrase in listed])
    whole_weights = np.where(marked, _MARKED_WHOLE_WEIGHT, _WHOLE_WEIGHT) * is_read_whole
    totals += whole_weights * lexicon.directions(vectors[wholes])
    vectors[wholes] += shares[:, None] * (lexicon.uncentred(unit(totals)) - vectors[wholes])
    known = np.bincount(owners, weights * is_known) / np.bincount(owners, weights)
    return np.asarray(shares * known)


def weighed_parts(words: Sequence[str], vocabulary: Vocabulary) -> tuple[Weighted, ...]:
    """A phrase's words, each with its share."""
    weights = _weights(vocabulary.find(words), vocabulary.lexicon)
    return tuple(map(Weighted, words, (weights / weights.sum()).tolist()))


def _weights(ids: Ints, lexicon: Lexicon) -> Floats:
    """Rarer words say more, as in smooth inverse frequency weighting."""
    ranks = np.where(ids < 0, len(lexicon), ids).astype(np.float32) + 1
    return ranks / (ranks + np.float32(_COMMON * len(lexicon)))
