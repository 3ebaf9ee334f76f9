"""What all labelled files share: numbered lines, cut into columns."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from oov_vectors._util.wording import counted
from oov_vectors.errors import InputError, SettingsError
from oov_vectors.text.files import read_lines

PADDING = " \t"  # str.strip() would also take no-break spaces, which can be tokens
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_TEXT_HEADINGS = {"form", "review", "sentence", "text", "token", "tweet", "word"}


@dataclass(frozen=True)
class Layout:
    """What a user can say about a file, where detection fails. Columns count from 1."""

    encoding: str | None = None
    text_column: int | None = None
    label_column: int | None = None

    def columns(self, path: Path, width: int, text: int, label: int) -> tuple[int, int]:
        """The text's and the label's column, from 0: as given, or else as detected."""
        for column in (self.text_column, self.label_column):
            if column is not None and not 1 <= column <= width:
                raise SettingsError(f"{path} has no column {column}. Choose from 1 to {width}.")
        if self.text_column:
            text, label = self.text_column - 1, text if label == self.text_column - 1 else label
        if self.label_column:
            if text == self.label_column - 1 and not self.text_column:
                text = label
            label = self.label_column - 1
        if text == label:
            raise SettingsError("The text and its label are given the same column. Change one.")
        return text, label


class Line(NamedTuple):
    number: int
    text: str


class Row(NamedTuple):
    """A line's number and its fields."""

    number: int
    fields: list[str]


def numbered_lines(path: Path, layout: Layout) -> list[Line]:
    """All of a file's lines, without spaces or tabs at their ends."""
    lines = enumerate(read_lines(path, encoding=layout.encoding), 1)
    return [Line(number, text.rstrip(PADDING)) for number, text in lines]


def split_at_tabs(line: Line) -> Row:
    return Row(line.number, [field.strip(" ") for field in line.text.lstrip(PADDING).split("\t")])


def usual_width(rows: list[Row]) -> int:
    """The commonest number of fields."""
    return Counter(len(row.fields) for row in rows).most_common(1)[0][0]


def require_width(path: Path, rows: list[Row], width: int) -> None:
    """Refuse a ragged file, in which a column could hold something else than it seems to."""
    for row in rows:
        if len(row.fields) != width:
            raise InputError(
                f"{path}, line {row.number}: {counted(len(row.fields), 'column')}, where most "
                f"lines have {width}. Mend or remove the line."
            )


def unquote(rows: list[Row]) -> None:
    """Undo a spreadsheet's quoting, if every quotation mark in the file is part of that."""
    marked = [(row.fields, i) for row in rows for i, field in enumerate(row.fields) if '"' in field]
    if all(_QUOTED.fullmatch(fields[i]) for fields, i in marked):
        for fields, i in marked:
            fields[i] = fields[i][1:-1].replace('""', '"')


def is_header(rows: list[Row], text: int, label: int) -> bool:
    """Whether the first row names the columns: its text is a heading, and its label unique."""
    first, *others = (row.fields for row in rows)
    is_heading = first[text].lower().removesuffix("s") in _TEXT_HEADINGS
    return is_heading and bool(others) and all(fields[label] != first[label] for fields in others)
