"""The records of JSON, JSON Lines and Parquet files."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee
from pathlib import Path
from typing import Any, TypeAlias

from .._util.packages import require_package
from .._util.wording import listed
from ..errors import InputError
from .compression import Meter, open_bytes
from .files import Line, Repairs

Record: TypeAlias = tuple[str, Any]
"""Its place in the source, such as ``line 3``, and its value."""

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}

_JSON = json.JSONDecoder(parse_constant=lambda _: None)  # pandas gives a missing text as NaN
_JSON_START = re.compile(r'\s*(\[\s*\{\s*"|(\[\s*\{?|\{)\s*$|\{\s*"[^"]*"\s*:|\{\s*\}\s*$)')
_ROWS_AT_A_TIME = 256
_BUFFER_SIZE = 1 << 20  # without one, a whole row group is read at once


def is_json(path: Path, head: Iterable[Line]) -> bool:
    first = next((line.text for line in head if line.text.strip()), "")
    return bool(
        JSON_SUFFIXES.intersection(map(str.lower, path.suffixes)) or _JSON_START.match(first)
    )


def parse_json(path: Path, lines: Sequence[Line]) -> Any:
    """The value that these lines hold, with None for NaN."""
    try:
        return _JSON.decode("\n".join(line.text for line in lines).removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        number = lines[getattr(error, "lineno", 1) - 1].number if lines else 1
        cause = getattr(error, "msg", "too deeply nested, or too long a number")
        raise InputError(
            f"{path}, line {number}: this is not valid JSON ({cause}). Mend it."
        ) from None


def json_records(path: Path, lines: Iterable[Line]) -> Iterator[Record]:
    """The value on each line; or else the items of the file's array, or its one value."""
    filled, ahead = tee(line for line in lines if line.text.strip())
    head = list(islice(ahead, 2))
    del ahead  # or else it would keep every line
    if not head or (head[1:] and _is_value(path, head[0])):
        yield from ((f"line {line.number}", parse_json(path, [line])) for line in filled)
        return
    whole = parse_json(path, list(filled))
    is_one_row = ".jsonl" in path.suffixes and len(head) == 1 and head[0].text.startswith('["')
    items = whole if isinstance(whole, list) and not is_one_row else [whole]
    yield from ((f"record {number}", item) for number, item in enumerate(items, 1))


def _is_value(path: Path, line: Line) -> bool:
    try:
        parse_json(path, [line])
    except InputError:
        return False
    return True


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1") and b"\0" in head  # a text may begin with a gene's name


def parquet_records(
    path: Path, columns: Sequence[str], encoding: str | None, meter: Meter
) -> Iterator[Record]:
    """These columns of a corpus, with their bytes decoded as a text file's would be."""
    require_package("pyarrow", f"Reading {path}")
    import pyarrow
    from pyarrow.parquet import ParquetFile

    def values(column: Any) -> Any:
        if pyarrow.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if column.type in ("string", "large_string"):
            column = column.cast("large_binary")
        return [repairs.decode(v) if isinstance(v, bytes) else v for v in column.to_pylist()]

    repairs, n_read = Repairs(path, encoding or "utf-8", "--text-encoding"), 0
    with open_bytes(path) as stream:
        try:
            file = ParquetFile(stream, buffer_size=_BUFFER_SIZE, pre_buffer=False)
            names = file.schema_arrow.names
            if missing := [name for name in columns if name not in names]:
                raise InputError(
                    f"{path} has no column {listed(missing)}. "
                    f"Choose from {listed(names)} with --text-field."
                )
            for rows in file.iter_batches(_ROWS_AT_A_TIME, columns=columns, use_threads=False):
                meter(path.stat().st_size * len(rows) // file.metadata.num_rows)
                for row in zip(*(values(rows[name]) for name in columns), strict=True):
                    yield f"row {(n_read := n_read + 1)}", dict(zip(columns, row, strict=True))
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise OSError(error) from error  # which open_bytes reports as damage
    repairs.report()
