"""An imputer inside a saved pipeline, where it can borrow its rows from the vocab."""

import zlib
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly
from spacy.vocab import Vocab

from oov_vectors._util.arrays import Floats, Ints
from oov_vectors.errors import ModelError
from oov_vectors.imputer import Imputer
from oov_vectors.persistence.folder import BORROWED_SAMPLE, read_imputer, save_imputer
from oov_vectors.tables.table import Table

from .vocab import array_of, rows_of

_SAMPLE_SIZE = 256


def read(folder: Path, vocab: Vocab) -> Imputer:
    """Open what :func:`save_imputer` wrote."""
    return Imputer(**read_imputer(folder, borrow=partial(_borrow, vocab, folder / BORROWED_SAMPLE)))


def to_bytes(imputer: Imputer, *, with_rows: bool) -> bytes:
    """The files of :func:`save_imputer`, in one message."""
    with TemporaryDirectory() as scratch:
        save_imputer(imputer, folder := Path(scratch, "imputer"), with_rows=with_rows)
        return bytes(
            srsly.msgpack_dumps({f.name: f.read_bytes() for f in sorted(folder.iterdir())})
        )


def from_bytes(message: bytes, vocab: Vocab) -> Imputer:
    """Undo :func:`to_bytes`."""
    # Mapped files stay readable once deleted. A network drive may keep their folder till then.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name, content in srsly.msgpack_loads(message).items():
            Path(scratch, Path(name).name).write_bytes(content)
        return read(Path(scratch), vocab)


def _borrow(vocab: Vocab, sample: Path, keys: list[str]) -> tuple[Floats, Ints]:
    table = Table(keys, array_of(vocab), rows_of(vocab, keys))
    if (table.key_rows < 0).any() or (sample.exists() and _sample(table) != sample.read_bytes()):
        raise ModelError(
            "The saved oov_imputer reads the vector table that it was saved with, and this "
            "pipeline has another or none. Load it with its own vocab, or exclude the component."
        )
    return table.vectors, table.key_rows


def _sample(table: Table) -> bytes:
    sample = table.vectors[table.key_rows[:: len(table) // _SAMPLE_SIZE + 1]]
    return b"%08x" % zlib.crc32(sample.astype("<f4").tobytes())
