"""Telling a mean of imputed vectors from a row that someone meant the table to have.

When spaCy merges tokens it adds the span's vector to the table, for every later doc and every
saved copy of the pipeline. But imputed vectors belong to one doc's sentence. Nothing else sets such
a row apart from one that the user gave the phrase, so the mean carries a pattern in the last bit
of its first values.
"""

from typing import Any

import numpy as np
from thinc.api import get_array_module, to_numpy

from oov_vectors._util.arrays import Bools

_PATTERN = np.unpackbits(np.frombuffer(b"mean", np.uint8), bitorder="little").astype(np.uint32)


def marked(mean: Any) -> Any:
    """A copy that differs by no more than rounding does. Shape ``(width,)``."""
    copy = to_numpy(mean).astype(np.float32)
    bits = copy[: len(_PATTERN)].view(np.uint32)
    bits ^= (bits & 1) ^ _PATTERN[: len(bits)]
    return get_array_module(mean).asarray(copy)


def are_marked(table: Any, rows: Any) -> Bools:
    """Whether :func:`marked` made each of these rows of the array. Shape ``(n_rows,)``."""
    bits = to_numpy(table[rows, : len(_PATTERN)]).astype(np.float32).view(np.uint32)
    return np.asarray(((bits & 1) == _PATTERN[: bits.shape[1]]).all(1))
