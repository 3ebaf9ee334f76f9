"""Tables from gensim's objects, and as them."""

import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.packages import require_package
from ..errors import TableError
from ..io.atomic import reserved, staged
from .matrices import as_matrix
from .table import Table

_SIDE_SUFFIX = ".vectors.npy"
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip", ".zst", ".lz4")


def table_from_gensim(source: Any, name: object = "This table") -> Table:
    """The table of a ``KeyedVectors``, or of a model that has one, sharing its array."""
    vectors = getattr(source, "wv", source)
    # Unlike index_to_key, this has no entries for slots that were allocated and never filled.
    index = vectors.key_to_index
    if not all(isinstance(key, str) for key in index):
        raise TableError(
            f"{name} has keys that are not strings, so there is no spelling to learn from. "
            "Give a table of words."
        )
    if (n_slots := len(vectors.index_to_key)) != len(vectors.vectors):
        raise TableError(
            f"{name} has {n_slots:,} keys but {len(vectors.vectors):,} rows. "
            "If it was saved with a side file, restore the one that belongs to it."
        )
    keys = sorted(index, key=index.__getitem__)
    rows = np.fromiter(map(index.__getitem__, keys), np.int64, len(keys))
    if len(rows) and not 0 <= rows[0] <= rows[-1] < n_slots:
        raise TableError(f"{name} has keys whose rows it lacks. Build or save it again.")
    return Table(
        list(map(str, keys)),
        as_matrix(vectors.vectors, name),
        rows,
        counts=_real_counts(vectors, rows),
        confidences=_confidences(vectors, rows),
    )


def _confidences(vectors: Any, rows: Ints) -> Floats | None:
    stored = vectors.expandos.get("confidence")
    if stored is None or stored.dtype.kind != "f":
        return None
    n_missing = max(len(vectors.vectors) - len(stored), 0)  # add_vectors leaves it short
    return np.asarray(np.pad(stored, (0, n_missing), constant_values=1)[rows])


def _real_counts(vectors: Any, rows: Ints) -> Ints | None:
    stored = vectors.expandos.get("count")
    if stored is None:
        return None
    counts = np.zeros(len(vectors.vectors), np.int64)  # add_vectors leaves the stored ones short
    counts[: len(stored)] = stored[: len(counts)]
    counts = counts[rows]
    steps = np.diff(counts[counts > 0])
    # For a file without counts, gensim makes them up by counting down.
    return None if (steps == -1).all() or not steps.any() else counts


def fill_keyed_vectors(empty: Any, table: Table) -> Any:
    """Give a new ``KeyedVectors`` one row for each key, sharing the array if it has just those."""
    has_own_rows = np.array_equal(table.key_rows, np.arange(len(table.vectors)))
    empty.vectors = table.vectors if has_own_rows else table.vectors[table.key_rows]
    empty.index_to_key = list(table.keys)
    empty.key_to_index = dict(zip(table.keys, range(len(table)), strict=True))
    empty.next_index = len(table)
    # gensim exports in order of count, so counting down keeps the order where none are known.
    counts = np.arange(len(table), 0, -1) if table.counts is None else table.counts
    empty.expandos["count"] = counts.astype(np.int64)
    if table.confidences is not None:
        empty.expandos["confidence"] = table.confidences.copy()
    return empty


def write_saved(table: Table, path: Path) -> None:
    """Save a plain ``KeyedVectors``, so that ``path`` is a whole table at every moment."""
    require_package("gensim", f"Writing {path}")
    from gensim.models import KeyedVectors

    vectors = fill_keyed_vectors(KeyedVectors(table.width), table)
    vectors.lifecycle_events = None  # they would record the draft's path
    side_file = Path(f"{path}{_SIDE_SUFFIX}")
    with reserved(path):
        with ExitStack() as stack:
            draft = stack.enter_context(staged(path))
            vectors.save(str(draft), separately=[] if draft.suffix in _PACKED_SUFFIXES else None)
            draft_side_file = Path(f"{draft}{_SIDE_SUFFIX}")
            if is_split := draft_side_file.exists():
                shutil.move(draft_side_file, stack.enter_context(staged(side_file)))
            if is_split and side_file.exists():
                # Two files cannot change in one step. The stack unwinds backwards, so this
                # copy, which needs no side file, stands in while that is being replaced.
                vectors.save(str(stack.enter_context(staged(path))), separately=[])
        if not is_split:
            with suppress(OSError):
                side_file.unlink()
