"""A spaCy vocab's table: its rows, and which of them are knowledge."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import to_numpy

from oov_vectors._util.arrays import Bools, Floats, Ints
from oov_vectors.errors import ModelError, TableError
from oov_vectors.tables.table import Table
from oov_vectors.text.forms import is_encodable

from .means import are_marked

_BLOCK = 16_384
_SAMPLE_SIZE = 256


def has_table(vocab: Vocab) -> bool:
    """Whether the vocab has vectors of any kind."""
    return bool(vocab.vectors.size and vocab.vectors.n_keys)


def require_table(vocab: Vocab) -> None:
    """Refuse a vocab that has no rows for whole words."""
    if vocab.vectors.mode == "floret":
        raise TableError(
            "This pipeline has floret vectors, which already give every word a vector, so there "
            "is nothing to impute. Leave oov_imputer out, or use a pipeline with a plain table."
        )
    if not has_table(vocab):
        raise TableError(
            "This pipeline has no vector table to impute from. Load one that has, such as "
            "en_core_web_lg, or set oov_imputer's `model` to a folder from `oov-vectors fit`."
        )


def holds_table(vocab: Vocab, table: Table) -> bool:
    """Whether the vocab has every key of the table, with the same values."""
    if not has_table(vocab) or ((rows := rows_of(vocab, table.keys)) < 0).any():
        return False
    data = to_numpy(vocab.vectors.data)
    if data is table.vectors and np.array_equal(rows, table.key_rows):
        return True
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK))
    return all(
        np.array_equal(data[rows[block]], table.vectors[table.key_rows[block]].astype(np.float32))
        for block in blocks
    )


def borrow_rows(vocab: Vocab, checksum: Path, keys: list[str]) -> tuple[Floats, Ints]:
    """The vocab's array and these keys' rows in it, for an imputer that was saved without its own.

    :param checksum: Where older formats keep one, of a sample of those rows.
    """
    data, rows = to_numpy(vocab.vectors.data), rows_of(vocab, keys)
    if (rows < 0).any() or (checksum.exists() and _checksum(data, rows) != checksum.read_bytes()):
        raise ModelError(
            "The saved oov_imputer reads the vector table that it was saved with, and this "
            "pipeline has another or none. Load it with its own vocab, or exclude the component."
        )
    return data, rows


def rows_of(vocab: Vocab, keys: Sequence[str]) -> Ints:
    """Each key's row in the vocab's table, or -1. Nothing is added to the vocab."""
    row_of = vocab.vectors.key2row.get
    rows = (row_of(get_string_id(key), -1) if is_encodable(key) else -1 for key in keys)
    return np.fromiter(rows, np.int64, len(keys))


def lacks_vectors(nlp: Language, vocab: Vocab, keys: list[str]) -> Bools:
    """Whether each key has no row, or zeros, or a mean with unknown words in it.

    When spaCy merges tokens it adds their mean to the table, with zeros for an unknown part
    unless that has been imputed.

    :param vocab: The docs' own, which need not be the pipeline's.
    """
    rows, table = rows_of(vocab, keys), vocab.vectors.data
    is_lacking = (rows < 0) | are_marked(table, rows)
    is_suspect = to_numpy(table[rows, 0] == 0) | np.array([" " in key for key in keys], bool)
    for number in np.flatnonzero(is_suspect & ~is_lacking):
        vector, parts = to_numpy(table[rows[number]]), nlp.make_doc(keys[number])
        has_unknown = not all(part.has_vector for part in parts)
        is_lacking[number] = not vector.any() or (has_unknown and _is_mean(vector, parts))
    return is_lacking


def without_merged(nlp: Language, table: Table) -> Table:
    """The vocab's table as it was before any merge, whose keys come last."""

    def is_merged(key: str) -> bool:
        [vector] = table.lookup([key])
        return (
            not vector.any()
            or are_marked(vector[None], [0])[0]
            or _is_mean(vector, nlp.make_doc(key))
        )

    n_kept = len(table) - len(list(takewhile(is_merged, reversed(table.keys))))
    if n_kept == len(table):
        return table
    return replace(table, keys=table.keys[:n_kept], key_rows=table.key_rows[:n_kept])


def _is_mean(vector: Floats, parts: Doc) -> bool:
    return len(parts) > 1 and np.allclose(vector, to_numpy(parts.vector), atol=1e-6)


def _checksum(data: Floats, rows: Ints) -> bytes:
    sample = data[rows[:: len(rows) // _SAMPLE_SIZE + 1]]
    return b"%08x" % zlib.crc32(sample.astype("<f4").tobytes())
