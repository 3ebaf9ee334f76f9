"""gensim's objects, in memory and saved."""

import lzma
import pickle
import pickletools
import shutil
import tempfile
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.packages import require_package
from ..errors import TableError
from ..io.atomic import reserved, staged
from ..io.compression import COMPRESSORS, files_beside, open_bytes
from .table import Table

_SAVED_BY = ("gensim.", "oov_vectors.adapters.gensim")
_SIDE_SUFFIX = ".vectors.npy"
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip", ".zst", ".lz4")


def table_from_gensim(source: Any) -> Table:
    """The table of a ``KeyedVectors``, or of a model that has one, sharing its array."""
    vectors = getattr(source, "wv", source)
    # Unlike index_to_key, this has no entries for slots that were allocated and never filled.
    index = vectors.key_to_index
    if not all(isinstance(key, str) for key in index):
        raise TableError(
            "This table has keys that are not strings, so there is no spelling to learn from. "
            "Give a table of words."
        )
    if (n_slots := len(vectors.index_to_key)) != len(vectors.vectors):
        raise TableError(
            f"This table has {n_slots:,} keys but {len(vectors.vectors):,} rows. "
            "If it was saved with a side file, restore the one that belongs to it."
        )
    keys = sorted(index, key=index.__getitem__)
    rows = np.fromiter(map(index.__getitem__, keys), np.int64, len(keys))
    return Table(
        list(map(str, keys)),
        vectors.vectors,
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
        if not _save(vectors, path, side_file):
            with suppress(OSError):
                side_file.unlink()


def _save(vectors: Any, path: Path, side_file: Path) -> bool:
    """Returns whether gensim put the array in the side file."""
    with ExitStack() as stack:
        draft = stack.enter_context(staged(path))
        vectors.save(str(draft), separately=[] if draft.suffix in _PACKED_SUFFIXES else None)
        draft_side_file = Path(f"{draft}{_SIDE_SUFFIX}")
        if is_split := draft_side_file.exists():
            shutil.move(draft_side_file, stack.enter_context(staged(side_file)))
            if side_file.exists():
                # Two files cannot change in one step. The stack unwinds backwards, so this
                # copy, which needs no side file, stands in while that is being replaced.
                vectors.save(str(stack.enter_context(staged(path))), separately=[])
    return is_split


def read_saved(path: Path) -> Table:
    """Unpickle a saved gensim object, once the file's first instructions show that it is one."""
    with open_bytes(path) as stream:
        if not _pickled_class(stream.peek()).startswith(_SAVED_BY):
            raise TableError(
                f"{path} is not a saved gensim object, so it was not unpickled. "
                "Save the vectors with gensim, or as word2vec text."
            )
    if _is_named_truly(path):
        return _unpickle(path, shown=path)
    side_files = [file for file in files_beside(path) if file.name.startswith(f"{path.name}.")]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "table")
        for source in [path, *(file for file in side_files if file.suffix == ".npy")]:
            target = Path(f"{copy}{source.name.removeprefix(path.name)}")
            with open_bytes(source) as stream, target.open("wb") as file:
                shutil.copyfileobj(stream, file)
        return _unpickle(copy, shown=path)


def _is_named_truly(path: Path) -> bool:
    """Whether gensim can open it: it goes by the suffix, and cannot look into an archive."""
    if path.suffix in _PACKED_SUFFIXES and path.suffix not in COMPRESSORS:
        return False
    try:
        with COMPRESSORS.get(path.suffix, open)(path, "rb") as file:
            return bool(file.read(1) == pickle.PROTO)
    except (OSError, lzma.LZMAError):
        return False


def _pickled_class(head: bytes) -> str:
    """The first name in a pickle, which is its object's module. Nothing is executed."""
    with suppress(ValueError):
        for _, argument, _ in islice(pickletools.genops(head), 3):
            if isinstance(argument, str):
                return argument
    return ""


def _unpickle(path: Path, *, shown: Path) -> Table:
    require_package("gensim", f"Reading {shown}")
    from gensim.models import KeyedVectors
    from gensim.utils import SaveLoad

    try:
        saved = SaveLoad.load(str(path.absolute()))
    except FileNotFoundError as error:
        ending = Path(error.filename).name.removeprefix(path.name)
        raise TableError(
            f"{shown} keeps an array in the side file {shown.name}{ending}, which is missing. "
            "Put the two together, under the names that they were saved with."
        ) from error
    except MemoryError:
        raise
    except Exception as error:  # a damaged or outdated pickle can raise anything
        reason = " ".join(str(error).split())[:120]
        raise TableError(
            f"{shown} is damaged, or too old for this gensim ({type(error).__name__}: {reason}). "
            "Export it with save_word2vec_format, in the gensim that saved it."
        ) from error
    if not isinstance(getattr(saved, "wv", saved), KeyedVectors):
        raise TableError(
            f"{shown} holds a {type(saved).__name__} without word vectors that this gensim can "
            "read. Give a KeyedVectors, Word2Vec or FastText, or export it as word2vec text."
        )
    try:
        return table_from_gensim(saved)
    except TableError as error:
        raise TableError(f"{shown}: {error}") from None
