"""What sentences can add to an estimate when nothing has been learnt about them."""

import numpy as np

from .._util.arrays import Bools, Floats, cosines, norms, unit
from .._util.rows import group_sums
from ..corpus.contexts import OFFSETS, Contexts
from ..tables.lexicon import Lexicon

_NEAR = 10
_COMMON = 0.005
_STRENGTH = 0.6
_PRIOR_WEIGHT = 2.0  # weight that context words must outweigh
_BESIDE, _MAX_LIKENESS = 2, 0.8


def topics(contexts: Contexts, lexicon: Lexicon) -> Floats:
    """What each word's sentences are about: their rarer words' mean, shorter if there are few.

    :returns: Centred. Shape ``(n_words, width)``.
    """
    sentences, slots = np.nonzero(contexts.windows >= 0)
    ids, owners = contexts.windows[sentences, slots], contexts.owners[sentences]
    nearness = np.where(contexts.located[sentences], 1 / (1 + np.abs(OFFSETS[slots]) / _NEAR), 0.5)
    weights = (nearness * (ids + 1) / (ids + _COMMON * len(lexicon))).astype(np.float32)
    sums = group_sums(lexicon.centred(ids), owners, len(contexts.counts), weights)
    sums = lexicon.without_frequency(sums)
    return sums / (np.bincount(owners, weights, len(sums)) + 0.5).astype(np.float32)[:, None]


def keep_apart(vectors: Floats, is_name: Bools, contexts: Contexts, lexicon: Lexicon) -> None:
    """Keep a name from becoming the word beside it, as a surname would become the first name.

    :param vectors: Centred, and changed in place. Shape ``(n_words, width)``.
    """
    beside = contexts.windows[:, np.abs(OFFSETS) <= _BESIDE]
    sentences, slots = np.nonzero((beside >= 0) & is_name[contexts.owners, None])
    owners, rows = contexts.owners[sentences], unit(lexicon.centred(beside[sentences, slots]))
    for n in np.flatnonzero(cosines(vectors[owners], rows) > _MAX_LIKENESS).tolist():
        vector, row = vectors[owners[n]], rows[n]
        length, along = norms(vector), vector @ row
        if along > _MAX_LIKENESS * length:
            rest = unit(vector - along * row) * (1 - _MAX_LIKENESS**2) ** 0.5
            vector[:] = length * (_MAX_LIKENESS * row + rest)


def lean_on_sentences(
    vectors: Floats, contexts: Contexts, lexicon: Lexicon
) -> tuple[Floats, Floats]:
    """Move unsure estimates a little towards the rare context words that agree with them.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :returns: The moved vectors, and each sentence's share in its word's move.
    """
    sentences, slots = np.nonzero(contexts.windows >= 0)
    if not len(sentences):
        return vectors, np.zeros(len(contexts.windows))
    ids, owners = contexts.windows[sentences, slots], contexts.owners[sentences]
    tokens = lexicon.without_frequency(lexicon.centred(ids))
    agreement = np.einsum("ij,ij->i", unit(tokens), unit(vectors)[owners])
    rarity = (ids + 1) / (ids + len(lexicon) / 100)
    weights = rarity * (0.05 + 5 * np.maximum(agreement, 0) ** 2)

    totals = np.bincount(owners, weights, len(vectors))
    moves = group_sums(tokens, owners, len(vectors), weights.astype(np.float32))
    unsure = np.maximum(1 - np.linalg.norm(vectors, axis=1), 0)
    moves *= (_STRENGTH * unsure / (totals + _PRIOR_WEIGHT))[:, None]
    return vectors + moves, np.asarray(np.bincount(sentences, weights / totals[owners]), float)
