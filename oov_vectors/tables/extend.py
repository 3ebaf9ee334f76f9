"""A table with more rows."""

from collections.abc import Sequence

import numpy as np

from .._util.arrays import Floats
from ..errors import InputError
from .table import Table


def extended(
    table: Table,
    new_keys: Sequence[str],
    new_vectors: Floats | None,
    new_confidences: Floats | None = None,
) -> Table:
    """A copy with a row after the old ones for each new key, however often that is listed.

    :param new_vectors: Shape ``(len(new_keys), width)``. Those of known keys are ignored.
    """
    if new_vectors is None:
        new_vectors = np.empty((0, table.width), np.float32)
    if new_vectors.shape != (len(new_keys), table.width):
        raise InputError(
            f"{len(new_keys):,} new keys need vectors of shape {(len(new_keys), table.width)}, "
            f"not {new_vectors.shape}. Give one row of the table's width for each."
        )
    fresh: dict[str, int] = {}
    for position, key in enumerate(new_keys):
        if key not in table:
            fresh.setdefault(key, position)
    added = new_vectors[list(fresh.values())]
    confidences = None
    if new_confidences is not None:
        old = np.ones(len(table), np.float32) if table.confidences is None else table.confidences
        confidences = np.concatenate([old, new_confidences[list(fresh.values())]])
    return Table(
        keys=[*table.keys, *fresh],
        vectors=np.concatenate([table.vectors, added], dtype=table.vectors.dtype),
        key_rows=np.concatenate([table.key_rows, len(table.vectors) + np.arange(len(fresh))]),
        counts=None
        if table.counts is None
        else np.pad(table.counts, (0, len(fresh)), constant_values=1),
        lang=table.lang,
        confidences=confidences,
    )
