"""Tables that a spreadsheet or a data frame wrote: with quotes, named columns, or no words."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from .._util.arrays import Floats
from .._util.limits import MAX_KEY_LENGTH
from .._util.wording import quoted
from ..errors import TableError
from ..io import delimited
from ..io.delimited import BLANKS, Line, Row
from .rows import require_shape

logger = logging.getLogger(__name__)

NUMBER = re.compile(
    r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII
)
NOT_A_VALUE = re.compile(r"count|freq|frequency|rank|id|index|unnamed: 0", re.IGNORECASE)
"""Headings of columns that hold numbers, but are no part of the vector."""

_QUOTED_KEY = re.compile(r'".+"[ \t]')
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_SEPARATORS = "\t ;,|"
_SAMPLE_LENGTH = 2000  # characters of a line that tell its separator
_MIN_UNNAMED_WIDTH = 10  # from here on, a row of 1, 2, 3... is a header whatever its first field


@dataclass(frozen=True)
class Columns:
    """Turns one file's records into keys and vectors.

    :param key: The column of words, or None if they are in another file.
    :param values: The columns of the vector.
    """

    path: Path
    separator: str
    has_header: bool
    n_columns: int
    key: int | None
    values: list[int]

    @classmethod
    def find(cls, path: Path, sample: list[Line]) -> Self | None:
        """The layout of a file's first lines, or None if they are plain words and numbers."""
        if (separator := _find_separator(sample)) is None:
            return None
        rows = [_sample_fields(path, line, separator) for line in sample]
        n_columns = delimited.usual_width(Row(0, fields) for fields in rows[1:] or rows)
        headings = [""] * (len(rows[0]) == n_columns - 1) + rows[0]  # R's index has no heading
        has_header = len(rows) > 1 and len(headings) == n_columns and _are_headings(headings)
        if not (body := [fields for fields in rows[has_header:] if len(fields) == n_columns]):
            return None
        columns = list(zip(*body, strict=True))
        key = _key_column(columns)
        is_quoted = all(_QUOTED_KEY.match(line.text) for line in sample)
        if separator in BLANKS and not (has_header or is_quoted or key is None):
            return None

        values = [n for n in range(n_columns) if n != key]
        if has_header:
            delimited.report_header(path, Row(sample[0].number, headings))
            values = [n for n in values if _holds_values(path, headings[n], columns[n])]
        elif key == 1:  # after row numbers
            del values[0]
        require_shape(path, 0, len(values))
        return cls(path, separator, has_header, n_columns, key, values)

    @property
    def width(self) -> int:
        return len(self.values)

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        """The records below the header."""
        rows = delimited.quoted_rows(
            self.path, lines, self.separator, multiline=True, padded=self.separator == " "
        )
        return (row for row in islice(rows, self.has_header, None) if any(row.fields))

    def parse(self, rows: list[Row]) -> tuple[list[str], Floats]:
        keys = list(map(self._key, rows))
        # An empty field is how pandas writes NaN.
        texts = ["|".join([row.fields[n] or "nan" for n in self.values]) for row in rows]
        with suppress(ValueError):
            with_points = (text.replace(",", ".") for text in texts)
            vectors = np.loadtxt(with_points, np.float32, comments=None, delimiter="|", ndmin=2)
            if vectors.shape[1] == self.width:
                return keys, vectors
        fields = ((row, row.fields[n]) for row in rows for n in self.values)
        row, value = next(pair for pair in fields if pair[1] and not _is_number(pair[1]))
        raise self._fault(row, f"the value {quoted(value)} is not a number. Mend the line.")

    def _key(self, row: Row) -> str:
        if len(row.fields) < self.n_columns or "".join(row.fields[self.n_columns :]).strip():
            raise delimited.ragged(self.path, row, self.n_columns)
        key = str(row.number) if self.key is None else row.fields[self.key]
        if len(key) > MAX_KEY_LENGTH:
            raise self._fault(
                row, f"the key is over the limit of {MAX_KEY_LENGTH:,} characters. Remove it."
            )
        return key.strip(" ") or key

    def _fault(self, row: Row, message: str) -> TableError:
        return TableError(f"{self.path}, line {row.number}: {message}")


def _find_separator(sample: list[Line]) -> str | None:
    """The one that sets the most numbers apart, if any does."""

    def n_numbers(separator: str) -> int:
        cuts = (delimited.cut(line.text[:_SAMPLE_LENGTH], separator) for line in sample)
        # In "a, 1, 2" the commas are the separators, although "1," could be a number.
        fields = [field.strip(' "') for fields in cuts for field in fields]
        return sum(_is_number(field) and not field.endswith(",") for field in fields)

    # Commas within plain keys, such as 1,000,000, separate nothing.
    values = [delimited.cut(line.text[:_SAMPLE_LENGTH], " ")[1:2] for line in sample]
    is_plain = all(value and _is_number(value[0]) and value[0][-1] != "," for value in values)
    best = max("\t " if is_plain else _SEPARATORS, key=n_numbers)
    return best if n_numbers(best) else None


def _sample_fields(path: Path, line: Line, separator: str) -> list[str]:
    """A line's fields, whether or not its quoting is sound, which is not settled yet."""
    with suppress(ValueError):
        [row] = delimited.quoted_rows(path, [line], separator, multiline=False)
        return delimited.trimmed(row.fields)
    return delimited.trimmed(delimited.cut(line.text, separator))


def _are_headings(fields: list[str]) -> bool:
    if not any(map(_is_number, fields)):
        return True
    numbers = [field for field in fields if _is_number(field)]
    names = [field for field in fields if not _is_number(field)]
    is_named = not any(names) or any(
        delimited.is_word_heading(name) or NOT_A_VALUE.fullmatch(name) for name in names
    )
    is_numbered = (
        delimited.counts_up(numbers) or delimited.counts_up(numbers, 1) or numbers == ["0"]
    )
    return is_numbered and (is_named or len(numbers) >= _MIN_UNNAMED_WIDTH)


def _holds_values(path: Path, heading: str, column: tuple[str, ...]) -> bool:
    if NOT_A_VALUE.fullmatch(heading) or (all(column) and not any(map(_is_number, column))):
        logger.warning("%s: the column %s is not taken for a value.", path, quoted(heading))
        return False
    return bool(heading)  # pandas' index has none


def _key_column(columns: list[tuple[str, ...]]) -> int | None:
    """The first that is not mostly numbers; or else the first of all, if it holds ids."""
    for n in (0, 1, len(columns) - 1)[: len(columns)]:
        if 2 * sum(not field or _is_number(field) for field in columns[n]) <= len(columns[n]):
            return n
    n_fractions = sum(bool(_FRACTION.fullmatch(field)) for field in columns[0])
    return None if n_fractions > max(2, len(columns[0]) / 2) else 0


def _is_number(field: str) -> bool:
    return bool(NUMBER.fullmatch(field.strip(BLANKS)))
