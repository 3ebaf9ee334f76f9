"""The one way in which lines are cut into columns: separators, quotes, headers and row numbers."""

import csv
import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .._util.wording import counted, quoted
from ..errors import InputError
from .files import read_lines

logger = logging.getLogger(__name__)

BLANKS = " \t"
"""All that pads a field. ``str.strip`` would also take no-break spaces, which can be words."""

_UNSPACED = re.compile(f"[^{BLANKS}]+")
_IN_QUOTES = re.compile(r'"[^"]*"')
_SEPARATOR_HINT = re.compile(r'"?sep=."?')  # Excel's
_WORD_HEADING = re.compile(r"(word|term|token|form|key|synonym|vocab)s?[ _]?[\dabcd]?", re.I)
_SAMPLE_LINES = 1000
_MAX_TITLE_ROWS = 5


class Line(NamedTuple):
    number: int
    text: str


class Row(NamedTuple):
    """The number of the line on which a record begins, and its fields."""

    number: int
    fields: list[str]


def numbered(texts: Iterable[str]) -> Iterator[Line]:
    for number, text in enumerate(texts, 1):
        if number > 1 or not _SEPARATOR_HINT.fullmatch(text):
            yield Line(number, text)


def read_rows(
    path: Path, *, n_columns: int, encoding: str | None, comments: tuple[str, ...] = ("# ",)
) -> list[Row]:
    """The filled rows of a file that has at least this many columns, without row numbers."""
    lines = numbered(read_lines(path, encoding=encoding))
    kept = [line for line in lines if not line.text.startswith(comments)]
    rows = split_rows(path, kept, find_separator(kept, n_columns))
    return without_index(below_title(path, [row for row in rows if row.fields]), n_columns)


def find_separator(lines: Sequence[Line], n_columns: int, candidates: str = "\t;,| ") -> str:
    """The first candidate that gives most lines this many columns, or else a blank one."""
    filled = [line.text.strip(BLANKS) for line in lines[:_SAMPLE_LINES] if line.text.strip()]
    for separator in candidates:
        texts = filled if separator in BLANKS else [_IN_QUOTES.sub("_", text) for text in filled]
        if 2 * sum(len(cut(text, separator)) >= n_columns for text in texts) > len(texts):
            return separator
    return " " if " " in candidates else "\t"


def cut(text: str, separator: str) -> list[str]:
    """A line's fields, with no regard to quotes. A space stands for any run of blanks."""
    return _UNSPACED.findall(text) if separator == " " else text.split(separator)


def split_rows(
    path: Path, lines: Sequence[Line], separator: str, *, multiline: bool = False
) -> list[Row]:
    """Each record's fields, without quoting, padding or empty columns at the sides.

    :param multiline: Whether a quoted field may run over several lines.
    """
    if separator in BLANKS:
        rows = _rows_between_blanks(path, lines, separator, multiline)
    else:
        rows = list(quoted_rows(path, lines, separator, multiline=multiline))
    rows = [Row(number, trimmed(fields)) for number, fields in rows]
    while len(rows) > 1 and {row.fields[0] for row in rows if row.fields} == {""}:
        rows = [Row(number, fields[1:]) for number, fields in rows]
    return rows


def quoted_rows(
    path: Path, lines: Iterable[Line], separator: str, *, multiline: bool, padded: bool = True
) -> Iterator[Row]:
    """Stream the records of a CSV file.

    :param padded: Whether spaces may come between a separator and its field.
    """
    numbers: list[int] = []  # of the record's lines

    def texts() -> Iterator[str]:
        for number, text in lines:
            if numbers and not multiline:
                raise csv.Error("a quotation mark is not closed")
            numbers.append(number)
            yield f"{text.rstrip(' ')}\n"

    try:
        for fields in csv.reader(
            texts(), delimiter=separator, skipinitialspace=padded, strict=True
        ):
            yield Row(numbers[0], fields)
            numbers.clear()
    except csv.Error as error:
        raise InputError(
            f"{path}, line {numbers[0]}: this is not valid CSV ({error}). Put a field that has "
            "quotation marks in quotes, and double them; or separate the fields by tabs."
        ) from error


def _rows_between_blanks(
    path: Path, lines: Sequence[Line], separator: str, multiline: bool
) -> list[Row]:
    """Such files are often written with no quoting, so it is undone only if all of it is sound."""
    plain = [Row(number, cut(text, separator)) for number, text in lines]
    if not any('"' in line.text for line in lines) or any('"' in row.fields for row in plain):
        return plain
    if separator == " ":
        lines = [Line(number, " ".join(fields)) for number, fields in plain]
    try:
        rows = list(quoted_rows(path, lines, separator, multiline=multiline))
    except InputError:
        return plain
    swallows_rows = any("\t" in field and "\n" in field for row in rows for field in row.fields)
    return plain if swallows_rows else rows


def trimmed(fields: list[str]) -> list[str]:
    fields = [field.strip(BLANKS) for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def usual_width(rows: Iterable[Row]) -> int:
    """The commonest number of fields; of equally common ones, the greatest."""
    widths = Counter(len(row.fields) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def ragged(path: Path, row: Row, width: int) -> InputError:
    return InputError(
        f"{path}, line {row.number}: {counted(len(row.fields), 'column')}, where most lines have "
        f"{width}. Mend or remove the line."
    )


def below_title(path: Path, rows: list[Row]) -> list[Row]:
    """The rows from the header on, if a few lines come before one that heads a column of words."""
    width = usual_width(rows)
    for start, (number, fields) in enumerate(rows[1 : _MAX_TITLE_ROWS + 1], 1):
        is_header = len(fields) == width > 1 and all(as_number(field) is None for field in fields)
        if is_header and any(map(is_word_heading, fields)) and len(rows[0].fields) == 1:
            logger.warning("%s: skipping the title above line %d.", path, number)
            return rows[start:]
    return rows


def has_index(rows: Sequence[Row]) -> bool:
    """Whether the first column holds distinct whole numbers, below a header if there is one."""
    firsts = [row.fields[0] for row in rows[1:]]
    return bool(firsts) and all(map(str.isdecimal, firsts)) and len(set(firsts)) == len(firsts)


def with_index_heading(rows: list[Row]) -> list[Row]:
    """Give the row numbers an empty heading, as pandas does, where R's header has none."""
    if has_index(rows) and len(rows[0].fields) == usual_width(rows[1:]) - 1:
        number, fields = rows[0]
        if not fields[0].isdecimal():
            return [Row(number, ["", *fields]), *rows[1:]]
    return rows


def without_index(rows: list[Row], n_columns: int) -> list[Row]:
    """Drop row numbers that come on top of ``n_columns``, and a header that is plainly pandas'."""
    rows = with_index_heading(rows)
    has_header = bool(rows) and (counts_up(rows[0].fields) or not rows[0].fields[0])
    start = 0
    while usual_width(rows) > n_columns and has_index(rows):
        rows = [Row(number, fields[1:]) for number, fields in rows]
        start = 1
    if has_header and (start or rows[0].fields[0]):
        return rows[1:]
    return [row for row in rows if row.fields]


def counts_up(fields: Sequence[str], start: int = 0) -> bool:
    """Whether these are the numbers that head columns without names."""
    return len(fields) > 1 and all(field == str(n) for n, field in enumerate(fields, start))


def is_word_heading(field: str) -> bool:
    return bool(_WORD_HEADING.fullmatch(field))


def report_header(path: Path, row: Row) -> None:
    text = quoted(" ".join(row.fields).strip())
    logger.warning("%s, line %d: taking %s for a header.", path, row.number, text)


def as_number(field: str) -> float | None:
    """A finite number, which may have a decimal comma or a typographic minus."""
    try:
        value = float(unicodedata.normalize("NFKC", field).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
