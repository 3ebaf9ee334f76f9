"""What a user can say about a labelled file, where detection fails."""

import unicodedata
from dataclasses import dataclass

from oov_vectors.errors import InputError, SettingsError
from oov_vectors.io.delimited import Row, Sheet


@dataclass(frozen=True)
class Layout:
    """Columns count from 1."""

    encoding: str | None = None
    text_column: int | None = None
    label_column: int | None = None

    def columns(self, sheet: Sheet, text: int, label: int) -> tuple[int, int]:
        """The text's and the label's column, from 0: as given, or else as detected."""
        for column in (self.text_column, self.label_column):
            if column is not None and not 1 <= column <= sheet.width:
                raise SettingsError(
                    f"{sheet.path} has no column {column}. Choose from 1 to {sheet.width}."
                )
        if self.text_column == label + 1 or self.label_column == text + 1:
            text, label = label, text
        text, label = (self.text_column or text + 1) - 1, (self.label_column or label + 1) - 1
        if text == label:
            raise SettingsError("The text and its label are given the same column. Change one.")
        return text, label


def text_and_label(sheet: Sheet, row: Row, text: int, label: int) -> tuple[str, str]:
    if not (row.fields[text] and row.fields[label]):
        raise InputError(f"{sheet.path}, line {row.number}: the text or label is empty. Fill it.")
    return row.fields[text], unicodedata.normalize("NFC", row.fields[label])
