"""Whether two tables are in the same vector space."""

import numpy as np

from .._util.arrays import Floats
from .table import Table

SAMPLE_SIZE = 2000
MIN_AGREEMENT = 0.9  # a lower-cased copy gives a few keys their capitalised twins' rows
_TOLERANCE = 0.02  # of a row's length: room for float16, or for a text file with few decimals


def in_same_space(table: Table, other: Table) -> bool:
    """Whether they agree on a sample of the keys that both have, as a subset or a copy does."""
    shared = [key for key in table.keys if key in other]
    if not shared or table.width != other.width:
        return False
    sample = shared[:: len(shared) // SAMPLE_SIZE + 1]
    return agreement(table.lookup(sample), other.lookup(sample)) >= MIN_AGREEMENT


def agreement(vectors: Floats, others: Floats) -> float:
    """The share of rows that are the same in both, to within rounding."""
    distances = np.linalg.norm(vectors - others, axis=1)
    return float(np.mean(distances <= _TOLERANCE * np.linalg.norm(vectors, axis=1)))
