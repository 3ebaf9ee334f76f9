"""Lists of words: one to a line, or a column of a delimited file."""

import logging
import os
import re
from pathlib import Path

from .._util.limits import MAX_KEY_LENGTH
from .._util.wording import quoted
from ..errors import InputError
from . import delimited
from .delimited import Line, Row
from .files import read_json, read_lines

logger = logging.getLogger(__name__)

_OPTION = "--text-encoding"
_COUNT_LAST = re.compile(r" *(\S+) +[0-9]+ *")
_COUNT_FIRST = re.compile(r" *[0-9]+ +(.*\S) *")
_UNIQ_LINE = re.compile(r"(?=.{3}.{0,3}[0-9] ) +[0-9]+ ")  # uniq -c aligns its counts to the right
_MIN_COUNTED_LINES = 3  # fewer could well all be like "route 66"
_FINAL_COMMA = re.compile(r'(?<=[\w"])[,;] *$')


def read_words(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[str]:
    """The file's distinct words, in order."""
    words = read_entries(Path(path), encoding=encoding)
    if not words:
        raise InputError(f"{path} has no words. Put one word on each line.")
    return list(dict.fromkeys(words))


def read_entries(path: Path, *, encoding: str | None) -> list[str]:
    """The word or phrase of each line that has one, without its quotes, count or other columns."""
    if ".json" in path.suffixes:
        return _json_words(path, encoding)
    texts = read_lines(path, encoding=encoding, option=_OPTION)
    # Joining files leaves their byte-order marks in the middle.
    numbered = delimited.numbered(text.removeprefix("\ufeff") for text in texts)
    lines = [line for line in numbered if line.text.strip()]
    separator = delimited.find_separator(lines, 2, "\t;,|")
    if any(line.text.endswith("\t") for line in lines):
        separator = "\t"
    if separator != "\t" or any("\t" in line.text.lstrip() for line in lines):
        entries = _word_column(path, lines, separator)
    else:
        entries = _single_column(path, lines)
    for number, word in entries:
        if len(word) > MAX_KEY_LENGTH:
            raise InputError(
                f"{path}, line {number}: the word is over the limit of {MAX_KEY_LENGTH:,} "
                "characters. Put one word on each line."
            )
    return [word for _, text in entries if (word := text.strip())]


def without_counts(path: Path, lines: list[Line]) -> list[Line]:
    """Drop the counts if every line has one, as word2vec, GloVe and ``uniq -c`` write them."""
    is_uniq = all(_UNIQ_LINE.match(line.text) for line in lines)
    if not lines or (len(lines) < _MIN_COUNTED_LINES and not is_uniq):
        return lines
    headings = lines[0].text.split()
    has_header = len(headings) == 2 and any(map(delimited.is_word_heading, headings))
    for pattern in [_COUNT_FIRST] if is_uniq else [_COUNT_LAST, _COUNT_FIRST]:
        body = lines[1:] if has_header and not pattern.fullmatch(lines[0].text) else lines
        words = [Line(n, match[1]) for n, text in body if (match := pattern.fullmatch(text))]
        if len(words) == len(body):
            _report(path, body[0], "a word and its count")
            return words
    return lines


def _single_column(path: Path, lines: list[Line]) -> list[Line]:
    lines = without_counts(path, lines)
    if example := next((line for line in lines if _FINAL_COMMA.search(line.text)), None):
        _report(path, example, "a word and a comma")
        lines = [Line(number, _FINAL_COMMA.sub("", text)) for number, text in lines]
    return [Line(n, "".join(fields)) for n, fields in delimited.split_rows(path, lines, "\t")]


def _word_column(path: Path, lines: list[Line], separator: str) -> list[Line]:
    """The column under a heading such as *word*, or else the first that is not all numbers."""
    rows = [row for row in delimited.split_rows(path, lines, separator) if row.fields]
    rows = delimited.with_index_heading(delimited.below_title(path, rows))
    width = delimited.usual_width(rows)
    if width < 2:  # a separator after most words, and little else
        if separator != "\t":
            _report(path, lines[0], "a word and a comma")
        return [Line(n, separator.join(fields).strip().partition("\t")[0]) for n, fields in rows]
    numeric = [_are_numbers(rows[1:] or rows, column) for column in range(width)]
    column = 0 if all(numeric) else numeric.index(False)
    if _has_header(rows, numeric):
        header = rows.pop(0)
        delimited.report_header(path, header)
        named = [n for n, field in enumerate(header.fields) if delimited.is_word_heading(field)]
        column, width = min(named, default=column), max(width, len(header.fields))
    elif separator == "\t" and not column:
        return [Line(number, next(filter(None, fields))) for number, fields in rows]
    elif all(numeric):  # such as 1,000
        return lines
    elif any(numeric):
        _report(path, lines[0], "a word and its count")
    else:
        raise InputError(
            f"{path}: {quoted(lines[0].text)} could be one phrase or several words. Put each "
            "on a line of its own and in quotes, or head the column of words with `word`."
        )
    if separator != "\t" and (wider := [row for row in rows if len(row.fields) > width]):
        raise delimited.ragged(path, wider[0], width)
    return [Line(number, fields[column]) for number, fields in rows if column < len(fields)]


def _has_header(rows: list[Row], numeric: list[bool]) -> bool:
    """Whether the first row has a name above numbers; or, if there are none, above the words."""
    first = rows[0].fields
    if len(rows) < 2 or delimited.counts_up(first):
        return len(rows) > 1
    if not any(numeric):
        return any(map(delimited.is_word_heading, first))
    return not all(_are_numbers(rows[:1], n) for n, is_numeric in enumerate(numeric) if is_numeric)


def _are_numbers(rows: list[Row], column: int) -> bool:
    values = [row.fields[column] for row in rows if column < len(row.fields)]
    return all(delimited.as_number(value) is not None for value in values)


def _json_words(path: Path, encoding: str | None) -> list[str]:
    words = read_json(path, encoding=encoding, option=_OPTION)
    if not isinstance(words, list | dict) or not all(isinstance(word, str) for word in words):
        raise InputError(f'{path} is not a list of words. Give JSON such as ["one", "two"].')
    return list(words)


def _report(path: Path, line: Line, reading: str) -> None:
    logger.warning(
        "%s: taking lines such as %s for %s. To keep a line whole, end it with a tab.",
        path,
        quoted(line.text),
        reading,
    )
