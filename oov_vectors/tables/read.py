"""Get a table from wherever a user has it."""

import logging
import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from .._util.wording import counted, listed
from ..errors import InputError, SettingsError, TableError
from ..text.affixes import key_convention
from ..text.files import require_encoding
from .binary import read_binary
from .fasttext import read_fasttext
from .formats import HUB_PREFIX, TableFormat, detect_binary_format
from .gensim import read_saved, table_from_gensim
from .rows import require_shape
from .spacy import find_pipeline, read_pipeline, table_from_vocab
from .table import Table
from .text import read_text
from .transformers import read_transformer

logger = logging.getLogger(__name__)


def read_table(
    source: object,
    *,
    table_format: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
) -> Table:
    """Read a table, and report the rows that cannot be learnt from.

    :param source: A file or folder, an installed spaCy pipeline's name, ``hf:NAME``, a gensim
        ``KeyedVectors`` or model, a spaCy ``Language`` or ``Vocab``, or a ``Table``.
        An object's array is shared, and never changed.
    :param table_format: One of :class:`TableFormat`, in place of detection from the content.
    :param encoding: That of a file's keys, if it is not UTF-8 or UTF-16.
    :param limit: Take only this many keys, from the start.
    """
    if limit is not None and limit < 1:
        raise SettingsError(f"The limit must be at least 1, not {limit}.")
    if isinstance(source, Table):
        return _first_keys(source, limit)
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        chosen = TableFormat.named(table_format) if table_format else None
        try:
            table = _read_named(name, chosen, encoding and require_encoding(encoding), limit)
        except InputError as error:
            raise TableError(str(error)) from error
        except OSError as error:
            raise TableError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
        except MemoryError:
            raise TableError(
                f"{name} does not fit in memory. Take its first rows with --limit."
            ) from None
    else:
        name, table = f"The {type(source).__name__}", _from_object(source)
    if not len(table):
        raise TableError(f"{name} has no vectors. Give a table with words in it.")
    require_shape(name, 0, table.width)
    table = _first_keys(table, limit)
    _report_flaws(name, table)
    return table


def _from_object(source: object) -> Table:
    # Whoever holds a library's object has imported that library; nobody else should wait for it.
    gensim, spacy = sys.modules.get("gensim"), sys.modules.get("spacy")
    if gensim and isinstance(getattr(source, "wv", source), gensim.models.KeyedVectors):
        return table_from_gensim(source)
    if spacy:
        vocab = source.vocab if isinstance(source, spacy.Language) else source
        if isinstance(vocab, spacy.Vocab):
            return table_from_vocab(vocab)
    raise TableError(
        f"A {type(source).__name__} is not a vector table. Give a path, a spaCy pipeline or its "
        "name, or a gensim KeyedVectors."
    )


def _read_named(
    name: str, table_format: TableFormat | None, encoding: str | None, limit: int | None
) -> Table:
    path = Path(name).expanduser()
    match table_format or _detect(name, path):
        case TableFormat.SPACY:
            return read_pipeline(path)
        case TableFormat.TRANSFORMERS:
            return read_transformer(name)
        case TableFormat.GENSIM:
            return read_saved(path)
        case TableFormat.FASTTEXT:
            return read_fasttext(path, encoding=encoding or "utf-8", limit=limit)
        case TableFormat.WORD2VEC_BINARY:
            return read_binary(path, encoding=encoding or "utf-8", limit=limit)
        case text_format:
            has_header = None if text_format is None else text_format is TableFormat.WORD2VEC
            return read_text(path, has_header=has_header, encoding=encoding, limit=limit)


def _detect(name: str, path: Path) -> TableFormat | None:
    if name.startswith(HUB_PREFIX):
        return TableFormat.TRANSFORMERS
    if path.is_file():
        return detect_binary_format(path)
    if find_pipeline(path):
        return TableFormat.SPACY
    if (path / "config.json").is_file():
        return TableFormat.TRANSFORMERS
    if path.is_dir():
        raise TableError(
            f"{name} is a folder, but neither a spaCy pipeline nor a transformer. "
            "Name the table's own file."
        )
    if path.exists():
        raise TableError(
            f"{name} is a pipe or a device, whose format cannot be detected. "
            "Save it to a file, or name the format with --table-format."
        )
    raise TableError(
        f"{name} is neither a file nor an installed spaCy pipeline. Check the path, install the "
        f"pipeline, or write {HUB_PREFIX}NAME for a model on the Hugging Face Hub."
    )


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
    )


def _report_flaws(name: str, table: Table) -> None:
    unusable = np.flatnonzero(~table.usable_rows[table.key_rows])
    is_zero = np.array([not table.vectors[row].any() for row in table.key_rows[unusable]], bool)
    for flaw, positions in [("zeros", unusable[is_zero]), ("NaN or infinity", unusable[~is_zero])]:
        if len(positions):
            logger.warning(
                "%s has %s with a row of %s, which nothing will be fitted on: %s.",
                name,
                counted(len(positions), "key"),
                flaw,
                listed([table.keys[position] for position in positions]),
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
