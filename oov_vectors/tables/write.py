"""Write a table so that the format's own library reads it back equal."""

import os
import re
from pathlib import Path

import numpy as np

from .._util.limits import MAX_KEY_LENGTH
from .._util.wording import counted, listed
from ..errors import OutputError, SettingsError, logger
from ..io.atomic import require_writable, staged
from ..io.compression import COMPRESSORS
from ..text.forms import is_encodable
from .formats import TableFormat
from .gensim import write_saved
from .rows import FLOAT
from .spacy import is_written_pipeline, write_pipeline
from .table import Table

_SUFFIXES = {
    ".kv": TableFormat.GENSIM,
    ".txt": TableFormat.WORD2VEC,
    ".vec": TableFormat.WORD2VEC,
    ".bin": TableFormat.WORD2VEC_BINARY,
    ".glove": TableFormat.GLOVE,
}
_WRITABLE = [*dict.fromkeys(_SUFFIXES.values()), TableFormat.SPACY]

# The flat formats have no quoting.
_FLAT_KEY = re.compile(rf"(?!\ufeff)[^ \t\r\n]{{1,{MAX_KEY_LENGTH // 4}}}")


def write_table(
    table: Table, path: str | os.PathLike[str], *, table_format: str | None = None
) -> list[str]:
    """Write the table atomically, and return the keys written.

    Keys that the format cannot hold are named in a warning and left out.

    :param table_format: One of :class:`TableFormat`, in place of what the suffix implies.
    """
    path = Path(path)
    chosen = output_format(path, table_format)
    if chosen is TableFormat.GENSIM:
        write_saved(table, path)
        return table.keys
    table = _without_unwritable_keys(table, chosen)
    with staged(path) as draft:
        if chosen is TableFormat.SPACY:
            write_pipeline(table, draft)
            _require_spare(path)  # again, now that no other writer can come between
        else:
            _write_flat(table, draft, chosen)
    return table.keys


def output_format(path: Path, table_format: str | None = None) -> TableFormat:
    """The format that :func:`write_table` would use, after checking that it can write there."""
    suffix = Path(path.stem).suffix if path.suffix in COMPRESSORS else path.suffix
    chosen = TableFormat.named(table_format) if table_format else _SUFFIXES.get(suffix.lower())
    if chosen is None:
        raise SettingsError(
            f"The name {path} does not imply a format. End it in {', '.join(_SUFFIXES)}, "
            f"or choose from {', '.join(_WRITABLE)} with --format."
        )
    if chosen not in _WRITABLE:
        raise SettingsError(f"Cannot write a {chosen} table. Choose from {', '.join(_WRITABLE)}.")
    require_writable(path)
    if chosen is TableFormat.SPACY:
        _require_spare(path)
    elif path.is_dir():
        raise OutputError(f"{path} is a folder. Name a file.")
    return chosen


def _write_flat(table: Table, path: Path, table_format: TableFormat) -> None:
    """Text has as many digits as it takes to read the same bits back."""
    layout = (b" %.17g" if table.vectors.dtype == np.float64 else b" %.9g") * table.width
    with COMPRESSORS.get(path.suffix, open)(path, "wb") as file:
        if table_format is not TableFormat.GLOVE:
            file.write(f"{len(table)} {table.width}\n".encode())
        for key, row in zip(table.keys, table.key_rows.tolist(), strict=True):
            if table_format is TableFormat.WORD2VEC_BINARY:
                values = b" " + table.vectors[row].astype(FLOAT).tobytes()
            else:
                values = layout % tuple(table.vectors[row].tolist())
            file.write(key.encode() + values + b"\n")


def _require_spare(path: Path) -> None:
    if (path.is_file() or any(path.glob("*"))) and not is_written_pipeline(path):
        raise OutputError(f"{path} exists and holds more than a table. Choose another path.")


def _without_unwritable_keys(table: Table, table_format: TableFormat) -> Table:
    fits = np.array([is_encodable(key) for key in table.keys], bool)
    if table_format is not TableFormat.SPACY:
        fits &= np.array([bool(_FLAT_KEY.fullmatch(key)) for key in table.keys], bool)
    if fits.all():
        return table
    left_out = [table.keys[position] for position in np.flatnonzero(~fits)]
    logger.warning(
        "Leaving out %s that the %s format cannot hold: %s. A .kv file holds any key.",
        counted(len(left_out), "key"),
        table_format,
        listed(left_out, at_most=50),
    )
    keys = [table.keys[position] for position in np.flatnonzero(fits)]
    return Table(keys, table.vectors, table.key_rows[fits], lang=table.lang)
