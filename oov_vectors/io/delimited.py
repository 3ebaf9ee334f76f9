"""The one reader of delimited text. It alone detects separators, quoting, headers and numbering."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import module_from_spec
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

from .._util.limits import MAX_LINE_LENGTH
from .._util.wording import counted, quoted
from ..errors import InputError, logger
from .files import Line

BLANKS = " \t"
"""All that pads a field. ``str.strip`` would also take no-break spaces, which can be words."""
SEPARATORS = "\t;,|"
SAMPLE_SIZE = 1000
"""The lines or rows from which a file's layout is told."""
SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!)")
WORD_HEADING = re.compile(r"(?i)(word|term|token|form|key|synonym|vocab)s?[ _]?[\dabcd]?")

_UNSPACED = re.compile(f"[^{BLANKS}]+")
_IN_QUOTES = re.compile(r'"(?<![^\s;,|]")[^"]*(?:""[^"]*)*"')
_ID_HEADING = re.compile(r"(?i)(.*[ _])?(id|no|nr|number|index|row|#)")
_MAX_TITLE_ROWS = 5
_MIN_UNNAMED_WIDTH = 10  # from here on, a row of 1, 2, 3... is a header whatever else it has

# The limit on a field's length belongs to the module, so the host's copy must not be used.
_csv: Any = module_from_spec(spec := csv.reader.__self__.__spec__)  # type: ignore[attr-defined]
spec.loader.exec_module(_csv)
_csv.field_size_limit(MAX_LINE_LENGTH)


class Row(NamedTuple):
    """The number of the line on which a record begins, and its fields: none for a blank line."""

    number: int
    fields: list[str]


class Sheet:
    """The rows below a file's title and header, to be read once.

    :ivar headings: Empty if there is no header.
    :ivar sample: The first filled rows.
    :ivar columns: Those that have a name or a value, but for row numbers.
    """

    def __init__(
        self, path: Path, rows: Iterable[Row], is_heading: Callable[[str], object], n_columns: int
    ) -> None:
        """:param n_columns: How many there must be besides, for numbers to be the rows'."""
        self.path, rest = path, iter(rows)
        head = list(islice(rest, SAMPLE_SIZE))
        self.headings: list[str] = []
        if header := find_header(head, is_heading):
            if any(row.fields for row in head[: head.index(header)]):
                logger.warning("%s: skipping the title above line %d.", path, header.number)
            if not any(map(is_heading, header.fields)):
                report_header(path, header)
            head = head[head.index(header) + 1 :]
            self.headings = _aligned(header.fields, head)
        # Files that were joined repeat their header.
        rows = chain(head, rest)
        self._rows = (row for row in rows if row.fields != header.fields) if header else rows
        self.sample = [row for row in head if row.fields]
        self._n_fields = usual_width(row.fields for row in self.sample)
        filled = [row.fields for row in self.sample if len(row.fields) == self._n_fields]
        self.width = max(map(len, map(trimmed, [self.headings] if header else filled)), default=0)
        self.columns = [n for n in range(self.width) if any(self.values(n)) or self.heading(n)]
        while len(self.columns) > n_columns and _are_row_numbers(self.values(self.columns[0])):
            if (
                not header
                and len(self.columns) == 2
                and self.values(self.columns[0])[0] not in "01"
            ):
                break  # they may be codes, each with its meaning
            del self.columns[0]

    def heading(self, column: int) -> str:
        return self.headings[column] if column < len(self.headings) else ""

    def column(self, heading: re.Pattern[str], default: int) -> int:
        """The first that has such a heading."""
        return next((n for n in self.columns if heading.fullmatch(self.heading(n))), default)

    def values(self, column: int) -> list[str]:
        """The sample's."""
        return _column(self.sample, column)

    def cells(self) -> Iterator[Row]:
        """The filled rows, however many fields they have, without row numbers."""
        start = self.columns[0] if self.columns else 0
        return (Row(number, trimmed(fields[start:])) for number, fields in self._rows if fields)

    def regular(self) -> Iterator[Row]:
        """Blank rows too. A ragged one is refused, as its fields may be in the wrong columns."""
        # Where the last column may be empty, one more empty field can mean that it has shifted.
        most = math.inf if all(self.values(self.width - 1)) else max(self._n_fields, self.width)
        usual = 0, self.width
        for row in self._rows:
            if len(row.fields) not in usual and (
                not self.width < len(row.fields) <= most or any(row.fields[self.width :])
            ):
                raise self.ragged(row)
            yield row

    def ragged(self, row: Row) -> InputError:
        others = "the header has" if self.headings else "most lines have"
        return InputError(
            f"{self.path}, line {row.number}: {counted(len(row.fields), 'column')}, where {others} "
            f"{self.width}. Mend the line, and put a text that holds the separator in quotes."
        )


def read_sheet(
    path: Path,
    lines: Iterable[Line],
    is_heading: Callable[[str], object],
    n_columns: int,
    separators: str = SEPARATORS,
    *,
    multiline: bool = True,
) -> Sheet:
    """:param multiline: Whether a quoted field may run over several lines."""
    lines, ahead = tee(lines)
    separator = find_separator(ahead, max(n_columns, 2), separators)
    return Sheet(path, split_rows(path, lines, separator, multiline), is_heading, n_columns)


def find_separator(lines: Iterable[Line], n_columns: int, candidates: str) -> str:
    """The one that gives the most lines this many columns, or else a tab."""
    sample = "\n".join(line.text for line in islice(lines, SAMPLE_SIZE // 5))
    texts = _IN_QUOTES.sub("_", sample).split("\n")

    def merit(separator: str) -> tuple[int, ...]:
        rows = [fields for text in texts if len(fields := cut(text, separator)) >= n_columns]
        if separator in BLANKS:  # tabs seldom stand within a field, and spaces often do
            return (2 * len(rows), 1) if separator == "\t" else (len(rows), -1)
        n_regular = max(Counter(map(len, rows)).values(), default=0)
        return len(rows), 0, n_regular, -sum(len(fields[0]) for fields in rows)

    return max(candidates, key=merit)


def cut(text: str, separator: str) -> list[str]:
    """A line's fields, with no regard to quotes. A space stands for any run of blanks."""
    fields = text.split(separator)
    return (
        _UNSPACED.findall(text) if separator == " " and ("" in fields or "\t" in text) else fields
    )


def split_rows(path: Path, lines: Iterable[Line], separator: str, multiline: bool) -> Iterator[Row]:
    """Stream each record's fields, without quoting or padding."""
    is_quoted, rest = True, iter(lines)
    if separator in BLANKS:  # such files are often written with no quoting
        rest, ahead = tee(rest)
        is_quoted = _is_quoted(path, ahead, separator, multiline)
        del ahead  # or else it would keep every line
    for line in rest:
        number, text = line
        if is_quoted and '"' in text:
            fields = _unquoted(path, line, rest if multiline else (), separator)
        elif separator == " ":
            fields = cut(text, separator)
        else:
            fields = text.split(separator)
        if separator != " " and (" " in text or separator != "\t" or '"' in text):
            fields = [field.strip(BLANKS) for field in fields]
        yield tuple.__new__(Row, (number, fields if any(fields) else []))  # as in numbered()


def _unquoted(path: Path, line: Line, following: Iterable[Line], separator: str) -> list[str]:
    """The fields of the record that begins on this line, and takes what it needs of the others."""
    texts = (
        (text.replace("\t", " ") if separator == " " else text).rstrip(" ") + "\n"
        for _, text in chain([line], following)
    )
    try:
        reader = _csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
        return list(next(reader))
    except _csv.Error as error:
        cause = str(error).replace("unexpected end of data", "a quotation mark is not closed")
        raise InputError(
            f"{path}, line {line.number}: this is not valid CSV ({cause}). Put a field that has "
            "quotation marks in quotes, and double them; or separate the fields by tabs."
        ) from error


def _is_quoted(path: Path, lines: Iterator[Line], separator: str, multiline: bool) -> bool:
    """Whether the quotation marks of the first megabytes are sound, and swallow no rows."""
    size = 0
    for line in lines:
        text = line.text
        if '"' in text:
            try:
                fields = _unquoted(path, line, lines if multiline else (), separator)
            except InputError:
                return False
            text = separator.join(fields)
            if separator in fields or (
                any(separator in field and "\n" in field for field in fields)
                and all(separator in own for own in text.split("\n") if own)
            ):
                return False
        if (size := size + len(text)) > 2_000_000:
            break
    return True


def find_header(rows: Sequence[Row], is_heading: Callable[[str], object]) -> Row | None:
    """The first row, if it names the columns; or one that does so below a narrower title."""
    rows = [row for row in rows if row.fields]
    title_width = 0
    for place, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        if (width := sum(map(bool, row.fields))) > title_width:
            if _is_header(row.fields, rows[place + 1 :], is_heading):
                return row
            title_width = width
    return None


def _is_header(fields: list[str], below: list[Row], is_heading: Callable[[str], object]) -> bool:
    names = {n: field for n, field in enumerate(fields) if field and as_number(field) is None}
    is_named = any(map(is_heading, names.values()))
    if numbers := [field for n, field in enumerate(fields) if field and n not in names]:
        # A data frame numbers the columns that have no names.
        counts_up = all(n == str(count) for count, n in enumerate(numbers, int(numbers[0] == "1")))
        if len(numbers) == 1:
            return fields == ["", "0"]
        return counts_up and (is_named or not names or len(numbers) >= _MIN_UNNAMED_WIDTH)
    below = [row for row in below if not is_named or row.fields != fields]
    odd = {n: name for n, name in names.items() if not is_heading(name)}
    if any(SPREADSHEET_ERROR.match(name) or name in _column(below, n) for n, name in odd.items()):
        return False
    is_wide = len(trimmed(fields)) + 1 >= usual_width(trimmed(row.fields) for row in below[:20])
    return is_named or (is_wide and any(are_numbers(_column(below, n)) for n in (0, *names)))


def _aligned(headings: list[str], rows: list[Row]) -> list[str]:
    """R gives its rows' names no heading, where pandas gives an empty one."""
    body = [trimmed(row.fields) for row in rows if row.fields]
    is_short = usual_width(body) == len(trimmed(headings)) + 1
    if not is_short or _ID_HEADING.fullmatch(headings[0]):
        return headings
    has_names = _are_row_numbers(_column(rows, 0)) or are_numbers(body[0][1:])
    return ["", *headings] if has_names else headings


def _column(rows: Iterable[Row], column: int) -> list[str]:
    return [row.fields[column] for row in rows if column < len(row.fields)]


def _are_row_numbers(values: list[str]) -> bool:
    return bool(values) and all(map(str.isdecimal, values)) and len(set(values)) == len(values)


def are_numbers(values: list[str]) -> bool:
    return bool(values) and all(as_number(value) is not None for value in values)


def as_number(field: str) -> float | None:
    try:
        return float(plain_numbers(field))
    except ValueError:
        return None


def plain_numbers(text: str) -> str:
    """Without decimal commas, typographic minus signs and full-width digits."""
    return unicodedata.normalize("NFKC", text).replace(",", ".").replace("\u2212", "-")


def trimmed(fields: list[str]) -> list[str]:
    """Without the empty ones at the end."""
    return fields[: max((n for n, field in enumerate(fields, 1) if field), default=0)]


def usual_width(rows: Iterable[list[str]]) -> int:
    """The commonest number of fields; of equally common ones, the greatest."""
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def report_header(path: Path, row: Row) -> None:
    text = quoted(" ".join(row.fields).strip())
    logger.warning("%s, line %d: taking %s for a header.", path, row.number, text)
