"""The mean vectors of many overlapping groups of words."""

import numpy as np

from .._util.arrays import Floats, Ints
from ..tables.lexicon import Lexicon


def group_means(lexicon: Lexicon, groups: Ints, words: Ints, n_groups: int) -> Floats:
    """Centred means, of shape ``(n_groups, width)``; zeros for an empty group.

    :param groups: With ``words``, the distinct pairs of a group and a member.
    """
    from scipy.sparse import csr_array  # only a fit comes here

    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    averaging = csr_array((shares, (groups, words)), (n_groups, len(lexicon)))
    means = np.empty((n_groups, lexicon.width), np.float32)
    for block, columns in lexicon.centred_columns():
        means[:, block] = averaging @ columns
    return means
