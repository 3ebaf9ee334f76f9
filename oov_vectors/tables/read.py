"""Get a table from wherever a user has it."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from .._util.arrays import Floats
from .._util.wording import counted, listed
from ..errors import InputError, SettingsError, TableError, logger
from ..io.compression import archived_files
from ..io.files import require_encoding
from .affixes import key_convention
from .arrays import read_npy, read_npz, with_vocabulary
from .binary import read_binary
from .fasttext import read_fasttext
from .formats import TableFormat, detect_format, table_in
from .gensim_files import read_saved
from .matrices import require_range
from .objects import table_from_object
from .rows import require_shape
from .spacy import read_pipeline
from .table import SMALLEST_VALUE, Table
from .text import read_text
from .transformers import load_transformer, table_from_transformer


def read_table(
    source: object,
    *,
    table_format: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
    trust_pickle: bool = False,
) -> Table:
    """Read a table, and report the rows that cannot be learnt from.

    :param source: A file or folder, an installed spaCy pipeline's name, ``hf:NAME``, a gensim
        ``KeyedVectors`` or model, a spaCy ``Language`` or ``Vocab``, a dict of vectors, a
        ``(words, array)`` pair, a pandas ``DataFrame``, or a ``Table``.
        An object's array is shared, and never changed.
    :param table_format: One of :class:`TableFormat`, in place of detection from the content.
    :param encoding: That of a file's keys, if it is not UTF-8 or UTF-16.
    :param limit: Take only this many keys, from the start.
    :param trust_pickle: Open a gensim file even if it names code, which is then run.
    """
    if limit is not None and limit < 1:
        raise SettingsError(f"The limit must be at least 1, not {limit}.")
    if isinstance(source, Table):
        return _first_keys(source, limit)
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        chosen = TableFormat.named(table_format) if table_format else None
        try:
            encoding = encoding and require_encoding(encoding)
            table = _read_named(name, chosen, encoding, limit, trust_pickle)
        except InputError as error:
            raise TableError(str(error)) from error
        except OSError as error:
            raise TableError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
        except MemoryError:
            raise TableError(
                f"{name} does not fit in memory. Take its first rows with --limit."
            ) from None
    else:
        name, table = f"The {type(source).__name__}", table_from_object(source)
    if not len(table):
        raise TableError(f"{name} has no vectors. Give a table with words in it.")
    require_shape(name, 0, table.width)
    table = _first_keys(table, limit)
    require_range(table.vectors, name)
    _report_flaws(name, table)
    return table


def _read_named(
    name: str,
    table_format: TableFormat | None,
    encoding: str | None,
    limit: int | None,
    trust_pickle: bool,
) -> Table:
    path = Path(name).expanduser()
    if files := archived_files(path):
        if all(file.suffix == ".npy" for file in files):
            return read_npz(path, encoding)
        path = table_in(path, files)
    match table_format or detect_format(name, path, encoding):
        case TableFormat.NUMPY:
            return with_vocabulary(path, read_npy(path), encoding=encoding)
        case TableFormat.SPACY:
            return read_pipeline(path)
        case TableFormat.TRANSFORMERS:
            return table_from_transformer(*load_transformer(name))
        case TableFormat.GENSIM:
            return read_saved(path, trust_pickle=trust_pickle)
        case TableFormat.FASTTEXT:
            return read_fasttext(path, encoding=encoding or "utf-8", limit=limit)
        case TableFormat.WORD2VEC_BINARY:
            return read_binary(path, encoding=encoding or "utf-8", limit=limit)
        case text_format:
            has_header = None if text_format is None else text_format is TableFormat.WORD2VEC
            return read_text(path, has_header=has_header, encoding=encoding, limit=limit)


def _first_keys(table: Table, limit: int | None) -> Table:
    if limit is None or limit >= len(table):
        return table
    rows, key_rows = np.unique(table.key_rows[:limit], return_inverse=True)
    return replace(
        table,
        keys=table.keys[:limit],
        vectors=table.vectors[rows],
        key_rows=key_rows,
        counts=None if table.counts is None else table.counts[:limit],
        confidences=None if table.confidences is None else table.confidences[:limit],
    )


def _report_flaws(name: str, table: Table) -> None:
    flaws: dict[str, list[str]] = {}
    for position in np.flatnonzero(~table.usable_rows[table.key_rows]).tolist():
        flaw = _flaw(table.vectors[table.key_rows[position]])
        flaws.setdefault(flaw, []).append(table.keys[position])
    for flaw, keys in flaws.items():
        logger.warning(
            "%s has %s with a row %s, which nothing will be fitted on: %s.",
            name,
            counted(len(keys), "key"),
            flaw,
            listed(keys),
        )
    if convention := key_convention(table.keys):
        logger.warning("%s", convention)
    if (n_rows := int(np.count_nonzero(np.bincount(table.key_rows)))) < len(table):
        logger.warning(
            "%s has %s for %s. Keys that share a row are held out together or not at all.",
            name,
            counted(len(table), "key"),
            counted(n_rows, "row"),
        )


def _flaw(row: Floats) -> str:
    if not np.isfinite(row).all():
        return "of NaN or infinity"
    return "far longer than the others" if np.abs(row).max() >= SMALLEST_VALUE else "of zeros"
