"""How a query and a relative are alike, in numbers."""

from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, LCSseq, Postfix, Prefix
from rapidfuzz.process import cpdist

from .._util.arrays import Ints
from ..text.spellings import Spellings


class Likeness(NamedTuple):
    """Counts of characters. Each field has shape ``(n_pairs,)``.

    :param edits: Insertions, deletions, substitutions and swaps between the two.
    :param common: The length of their longest common subsequence.
    """

    query_length: Ints
    relative_length: Ints
    edits: Ints
    common: Ints
    prefix: Ints
    suffix: Ints


def compare(queries: Spellings, owners: Ints, relatives: Spellings) -> Likeness:
    """Compare each relative with the query that ``owners`` names for it."""
    words = list(map(queries.words.__getitem__, owners.tolist()))
    scorers: list[Any] = [OSA.distance, LCSseq.similarity, Prefix.similarity, Postfix.similarity]
    counts = (cpdist(words, relatives.words, scorer=scorer, dtype=np.int32) for scorer in scorers)
    return Likeness(queries.lengths[owners], relatives.lengths, *counts)
