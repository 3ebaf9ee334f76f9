"""Columns of a Parquet file, a few rows at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .._util.packages import require_package
from .._util.wording import listed
from ..errors import InputError
from .compression import Meter, open_bytes

_ROWS_AT_A_TIME = 256
_BUFFER_SIZE = 1 << 20  # without one, a whole row group is read at once


def is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as stream:
        head = stream.peek()
    return head.startswith(b"PAR1") and b"\0" in head  # a text may begin with a gene's name


def read_parquet(
    path: Path, columns: Sequence[str], option: str, meter: Meter
) -> Iterator[dict[str, Any]]:
    """:param option: The command-line option that names the columns."""
    require_package("pyarrow", f"Reading {path}")
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    with open_bytes(path) as stream:
        try:
            file = ParquetFile(stream, buffer_size=_BUFFER_SIZE, pre_buffer=False)
            names = file.schema_arrow.names
            if missing := [name for name in columns if name not in names]:
                raise InputError(
                    f"{path} has no column {listed(missing)}. "
                    f"Choose from {listed(names)} with {option}."
                )
            for rows in file.iter_batches(_ROWS_AT_A_TIME, columns=columns, use_threads=False):
                meter(path.stat().st_size * len(rows) // file.metadata.num_rows)
                yield from rows.to_pylist()
        except ArrowException as error:
            raise OSError(error) from error  # which open_bytes reports as damage
