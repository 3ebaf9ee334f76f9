"""Tables that a spreadsheet or a data frame wrote: with quotes, named columns, or no words."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .._util.limits import MAX_KEY_LENGTH, MAX_WIDTH
from .._util.wording import quoted
from ..errors import logger
from ..io import delimited
from ..io.delimited import BLANKS, SEPARATORS, WORD_HEADING, Sheet, as_number, plain_numbers
from ..io.files import Line
from .rows import require_shape

NUMBER = re.compile(
    r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII
)
NOT_A_VALUE = re.compile(r"count|freq|frequency|rank|id|index|unnamed: 0", re.IGNORECASE)
"""Headings of columns that hold numbers, but are no part of the vector."""

_QUOTED_KEY = re.compile(r'".+"[ \t]')
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)


def separator_of(path: Path, sample: list[Line]) -> str | None:
    """None if the lines are plain words and numbers, whose keys may hold any separator."""
    seconds = [delimited.cut(line.text[:MAX_KEY_LENGTH], " ")[1:2] for line in sample]
    n_spaced = sum(NUMBER.fullmatch(f) is not None and f[-1] != "," for own in seconds for f in own)
    candidates = "\t " if 2 * n_spaced > len(sample) else f"{SEPARATORS} "
    if (separator := delimited.find_separator(sample, 2, candidates)) not in BLANKS:
        return separator
    rows = list(delimited.split_rows(path, sample, separator, multiline=False))
    is_sheet = (
        delimited.find_header(rows, _is_heading)
        or all(_QUOTED_KEY.match(line.text) for line in sample)
        or _are_values([field for row in rows for field in row.fields[:1]])
    )
    return separator if is_sheet else None


class Columns:
    """One file's records, as lines of a key, a tab and the values.

    :ivar key: The column of words, or None if they are in another file.
    """

    def __init__(self, path: Path, lines: Iterable[Line], separator: str) -> None:
        records = delimited.split_rows(path, lines, separator, multiline=separator != " ")
        self._sheet = sheet = Sheet(path, records, _is_heading, n_columns=MAX_WIDTH)
        # Words are mostly no numbers. Without any, the first column holds ids or else values.
        sides = (n for n in (0, 1, sheet.width - 1) if _are_words(sheet.values(n)))
        self.key = next(sides, None if _are_values(sheet.values(0)) else 0)
        start = 1 if self.key == 1 else 0  # after row numbers
        self._values = [
            n for n in range(start, sheet.width) if n != self.key and self._holds_values(n)
        ]
        self.width = len(self._values)
        require_shape(path, 0, self.width)

    def __iter__(self) -> Iterator[Line]:
        for number, fields in self._sheet.regular():
            if fields:
                key = str(number) if self.key is None else fields[self.key]
                values = " ".join([fields[n] or "nan" for n in self._values])  # as pandas means it
                yield Line(number, f"{key or ' '}\t{plain_numbers(values)}")

    def _holds_values(self, column: int) -> bool:
        heading, values = self._sheet.heading(column), self._sheet.values(column)
        is_text = heading and all(values) and all(as_number(v) is None for v in values)
        if is_text or NOT_A_VALUE.fullmatch(heading):
            path = self._sheet.path
            logger.warning("%s: the column %s is not taken for a value.", path, quoted(heading))
            return False
        return bool(heading) or not self._sheet.headings  # pandas' index has none


def _is_heading(field: str) -> bool:
    return bool(WORD_HEADING.fullmatch(field) or NOT_A_VALUE.fullmatch(field))


def _are_words(fields: list[str]) -> bool:
    return 2 * sum(bool(field) and as_number(field) is None for field in fields) >= len(fields) > 0


def _are_values(fields: list[str]) -> bool:
    return sum(bool(_FRACTION.fullmatch(plain_numbers(field))) for field in fields) > max(
        2, len(fields) / 2
    )
