"""What all labelled files share: which column holds the text, and which its label."""

from dataclasses import dataclass
from pathlib import Path

from oov_vectors.errors import SettingsError
from oov_vectors.io import delimited
from oov_vectors.io.delimited import Line, Row
from oov_vectors.io.files import read_lines

TEXT_HEADINGS = ("token", "word", "form", "text", "review", "tweet", "sentence")
LABEL_HEADINGS = ("label", "tag", "class", "category", "sentiment", "target")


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


def numbered_lines(path: Path, layout: Layout) -> list[Line]:
    return list(delimited.numbered(read_lines(path, encoding=layout.encoding)))


def require_width(path: Path, rows: list[Row], width: int) -> None:
    """Refuse a ragged file, in which a column could hold something else than it seems to."""
    for row in rows:
        while len(row.fields) > width and not row.fields[0]:  # it is only indented
            del row.fields[0]
        if len(row.fields) != width:
            raise delimited.ragged(path, row, width)


def column_headed(rows: list[Row], headings: tuple[str, ...]) -> int | None:
    """The column that the first row gives one of these names, the earlier the better."""
    names = [field.lower().removesuffix("s") for field in rows[0].fields]
    return next((names.index(heading) for heading in headings if heading in names), None)


def has_pandas_index(rows: list[Row]) -> bool:
    return not rows[0].fields[0] and delimited.has_index(rows)


def is_header(rows: list[Row], text: int, label: int) -> bool:
    """Whether the first row names the columns: it has a usual heading, and its label is unique."""
    first, *others = (row.fields for row in rows)
    if has_pandas_index(rows) or delimited.counts_up(first):
        return True
    is_named = text == column_headed(rows, TEXT_HEADINGS) or first[label].lower() in LABEL_HEADINGS
    return is_named and bool(others) and all(fields[label] != first[label] for fields in others)


def named_columns(rows: list[Row]) -> tuple[int, int] | None:
    """The text's and the label's column, if a header names both."""
    text, label = column_headed(rows, TEXT_HEADINGS), column_headed(rows, LABEL_HEADINGS)
    if text is None or label is None or not is_header(rows, text, label):
        return None
    return text, label
