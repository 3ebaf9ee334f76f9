"""Lists of words: one to a line, a column of a delimited file, or a set on each line."""

import os
import re
from pathlib import Path

from .._util.limits import MAX_KEY_LENGTH
from .._util.wording import quoted
from ..errors import InputError, logger
from .delimited import SEPARATORS, WORD_HEADING, Sheet, are_numbers, find_separator, split_rows
from .files import Line, numbered_lines
from .records import parse_json

NUMBERED_HEADING = re.compile(r"(?i)(word|term|token|synonym)[ _]?[\dabcd]")
"""Above several columns of words, among which *word* itself may be."""

_COUNT_LAST = re.compile(r" *(\S+) +([0-9]+|count|freq\w*) *")
_COUNT_FIRST = re.compile(r" *[0-9]+ +(.*\S) *")
_UNIQ_LINE = re.compile(r"(?=.{3}.{0,3}[0-9] ) +[0-9]+ ")  # uniq -c aligns its counts to the right
_MIN_COUNTED_LINES = 3  # fewer could well all be like "route 66"
_FINAL_COMMA = re.compile(r'(?<=[\w"])[,;] *$')


def read_words(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[str]:
    """The file's distinct words, in order."""
    path = Path(path)
    lines = numbered_lines(path, encoding, "--text-encoding")
    words = parse_json(path, lines) if ".json" in path.suffixes else word_column(path, lines)
    if not isinstance(words, list | dict) or not all(isinstance(word, str) for word in words):
        raise InputError(f'{path} is not a list of words. Give JSON such as ["one", "two"].')
    if not words:
        raise InputError(f"{path} has no words. Put one word on each line.")
    return list(dict.fromkeys(words))


def word_column(path: Path, lines: list[Line]) -> list[str]:
    """The words under a heading such as *word*, or else in the first column that has any."""
    lines = without_counts(path, [line for line in lines if line.text.strip()])
    if too_long := next((line for line in lines if len(line.text) > MAX_KEY_LENGTH), None):
        raise InputError(
            f"{path}, line {too_long.number}: the word is over the limit of {MAX_KEY_LENGTH:,} "
            "characters. Put one word on each line."
        )
    separator = find_separator(lines, 2, SEPARATORS)
    is_usual = 2 * sum(separator in line.text for line in lines) > len(lines)
    if not is_usual or any(line.text.endswith("\t") for line in lines):
        separator = "\t"
        lines = [Line(number, _FINAL_COMMA.sub("", text)) for number, text in lines]
    rows = list(split_rows(path, lines, separator, multiline=False))
    if all(not any(row.fields[1:]) for row in rows):
        return [row.fields[0].strip() for row in rows if row.fields]

    sheet = Sheet(path, rows, WORD_HEADING.fullmatch, n_columns=1)
    named = [n for n in sheet.columns if WORD_HEADING.fullmatch(sheet.heading(n))]
    columns = named or [n for n in sheet.columns if not are_numbers(sheet.values(n))]
    if separator == "\t" and not sheet.headings and 0 in (columns or [0]):  # may be indented
        return [next(filter(None, row.fields)) for row in sheet.cells()]
    if not columns:  # such as 1,000
        return [line.text.strip() for line in lines]
    if not sheet.headings and len(columns) == sheet.width > 1:
        raise InputError(
            f"{path}: {quoted(lines[0].text)} could be one phrase or several words. Put each "
            "on a line of its own and in quotes, or head the column of words with `word`."
        )
    if not sheet.headings:
        _report_counts(path, lines[0])
    words = (row.fields[columns[0]] for row in sheet.regular() if row.fields)
    return list(filter(None, words))


def without_counts(path: Path, lines: list[Line]) -> list[Line]:
    """Drop the counts if every line has one, as word2vec, GloVe and ``uniq -c`` write them."""
    is_uniq = all(_UNIQ_LINE.match(line.text) for line in lines)
    if not lines or (len(lines) < _MIN_COUNTED_LINES and not is_uniq):
        return lines
    for pattern in [_COUNT_FIRST] if is_uniq else [_COUNT_LAST, _COUNT_FIRST]:
        if all(pattern.fullmatch(line.text) for line in lines):
            _report_counts(path, lines[-1])
            has_header = not any(map(str.isdigit, lines[0].text))
            return [Line(n, pattern.sub(r"\1", text)) for n, text in lines[has_header:]]
    return lines


def read_word_sets(path: Path) -> list[list[str]]:
    """The words of each line, which may have its own separator."""
    rows = [
        row
        for line in numbered_lines(path, None, None)
        if not line.text.startswith("# ")
        for row in split_rows(path, [line], find_separator([line], 2, f"{SEPARATORS} "), False)
    ]
    sheet = Sheet(path, rows, NUMBERED_HEADING.fullmatch, n_columns=2)
    return [list(filter(None, row.fields)) for row in sheet.cells()]


def _report_counts(path: Path, line: Line) -> None:
    logger.warning(
        "%s: taking lines such as %s for a word and its count. "
        "To keep a line whole, end it with a tab.",
        path,
        quoted(line.text),
    )
