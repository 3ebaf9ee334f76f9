"""Whether two tables are in the same vector space."""

import numpy as np

from .table import Table

_SAMPLE_SIZE = 2000
_TOLERANCE = 0.02  # of a row's length: room for float16, or for a text file with few decimals
_MIN_AGREEMENT = 0.9


def in_same_space(table: Table, other: Table) -> bool:
    """Whether they agree on a sample of the keys that both have, as a subset or a copy does."""
    shared = [key for key in table.keys if key in other]
    if not shared or table.width != other.width:
        return False
    sample = shared[:: len(shared) // _SAMPLE_SIZE + 1]
    vectors = table.lookup(sample)
    distances = np.linalg.norm(vectors - other.lookup(sample), axis=1)
    agreement = np.mean(distances <= _TOLERANCE * np.linalg.norm(vectors, axis=1))
    return bool(agreement >= _MIN_AGREEMENT)
