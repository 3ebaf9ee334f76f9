"""The one reader of files with a token on each line: CoNLL's tagged columns, and CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from ..errors import InputError
from .delimited import (
    SAMPLE_SIZE,
    SEPARATORS,
    SPREADSHEET_ERROR,
    Row,
    Sheet,
    cut,
    find_separator,
    split_rows,
    trimmed,
    usual_width,
)
from .files import Line

ENTITY_TAG = re.compile(r"O|[BIESLU]-.+|[BI]")
TEXT_HEADING = re.compile(r"(?i)(token|word|form|text)s?")
LABEL_HEADING = re.compile(r"(?i)(label|tag|class|category|sentiment|target)s?")

_CONLLU_WIDTH, _CONLLU_FORM, _CONLLU_UPOS = 10, 1, 3
_CONLLU_LINE = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}\s*")
_TAGGED_LINE = re.compile(r"(\S+[ \t]+){1,5}(O|[BIESLU]-\S+)\s*|(O|[BIESLU]-\S+)\t\S+\s*")
_NUMBER = re.compile(r"\D*\d{1,18}(([-.]|E\+)\d{1,18})*")  # as in "3", "3-12" and "Sentence: 3"
_METADATA = re.compile(r"# (\S+ = |newdoc)")
_REMARK = re.compile(r"#+\s+([A-Z]?[a-z]{2}|\d)|#\S*=")
_HASHTAG = re.compile(r"#\w+")


def is_conll(path: Path, head: list[Line]) -> bool:
    """Whether it is named so, or begins with CoNLL-U or with entity tags such as ``B-PER``."""
    if {".conll", ".conllu"}.intersection(map(str.lower, path.suffixes)):
        return True
    texts = [text for _, text in head if text.strip() and not text.startswith("#")]
    widths = {len(cut(text, " ")) for text in texts if "-DOCSTART-" not in text}
    is_tagged = len(texts) > 2 and len(widths) == 1 and all(map(_TAGGED_LINE.fullmatch, texts[1:]))
    return is_tagged or (bool(texts) and bool(_CONLLU_LINE.fullmatch(texts[0])))


class Conll:
    """A file's sentences, to be read once.

    :ivar text: The column of tokens, counted from 0.
    :ivar label: The column of tags.
    :ivar documents: The lines at which ``# newdoc`` was seen so far.
    """

    def __init__(self, path: Path, lines: Iterable[Line]) -> None:
        self.documents: list[int] = []
        self.sheet = sheet = Sheet(path, self._rows(path, iter(lines)), is_heading, n_columns=2)
        self.is_conllu = sheet.width == _CONLLU_WIDTH and _is_numbering(sheet.values(0))
        if ".conllu" in path.suffixes and sheet.width and not self.is_conllu:
            number = sheet.sample[0].number if sheet.sample else 1
            raise InputError(
                f"{path}, line {number}: this is not CoNLL-U. Mend it, or rename the file."
            )
        columns = list(range(sheet.width))
        while len(columns) > 2 and _is_numbering(sheet.values(columns[0])):
            del columns[0]
        while len(columns) > 2 and _only_rises(sheet.values(columns[-1])):
            del columns[-1]
        self._numbering = set(range(sheet.width)).difference(columns)
        self.text, self.label = (columns[0], columns[-1]) if columns else (0, 0)
        left, right = set(sheet.values(self.text)), set(sheet.values(self.label))
        if (are_entity_tags(left) and not are_entity_tags(right)) or len(right) > 2 * len(left):
            self.text, self.label = self.label, self.text
        if self.is_conllu:
            self.text, self.label = _CONLLU_FORM, _CONLLU_UPOS
        self.text = sheet.column(TEXT_HEADING, self.text)
        self.label = sheet.column(LABEL_HEADING, self.label)

    def sentences(self) -> Iterator[list[Row]]:
        """A blank line or a sentence's new number ends one, or else a token's lower number."""
        rows = self.sheet.regular()
        head = list(islice(rows, SAMPLE_SIZE))
        has_gaps = any(b.fields and not a.fields for a, b in pairwise(head))
        numbering = set() if self.is_conllu else self._numbering - {self.text, self.label}
        counters = [_Counter(self.sheet, column) for column in numbering]
        counters = [counter for counter in counters if not (has_gaps and counter.is_per_token)]
        held: list[Row] = []
        for row in chain(head, rows, [Row(0, [])]):
            if row.fields and not counters:  # as nearly every row is
                held.append(row)
                continue
            n_moved = -1 if row.fields else 0
            for counter in counters:
                n_moved = max(n_moved, counter.break_before(row))
            if n_moved >= 0 and (end := len(held) - n_moved) > 0:
                yield held[:end]
                del held[:end]
            if row.fields:
                held.append(row)

    def _rows(self, path: Path, lines: Iterator[Line]) -> Iterator[Row]:
        """Without comments, though tokens can begin with ``#`` too."""
        head = list(islice(lines, SAMPLE_SIZE))
        plain = [line for line in head if line.text.strip() and not line.text.startswith("#")]
        separator = find_separator(plain, 2, f"{SEPARATORS} ")
        tokens = [trimmed(cut(line.text, separator)) or [""] for line in plain]
        width, tags = usual_width(tokens), {fields[-1] for fields in tokens}
        is_numbered = width > 2 and all(fields[0].isdecimal() for fields in tokens[1:])

        def is_comment(text: str) -> bool:
            fields = trimmed(cut(text.strip(" "), separator))
            if SPREADSHEET_ERROR.match(text):
                return False
            if is_numbered or _METADATA.match(text):
                return True
            if len(fields) != width:  # unless it is a hashtag's row that has lost a field
                return not (_HASHTAG.fullmatch(fields[0]) and fields[-1] in (*tags, text))
            return fields[-1] not in tags and bool(_REMARK.match(text))

        def kept() -> Iterator[Line]:
            for line in chain(head, lines):
                text = line.text
                if "#" not in text or text[0] != "#" or not is_comment(text):
                    yield Line(line.number, "") if "-DOCSTART-" in text else line
                elif text.startswith("# newdoc"):
                    self.documents.append(line.number)

        return split_rows(path, kept(), separator, multiline=False)


class _Counter:
    """Follows a column that numbers the sentences, or the tokens of each."""

    def __init__(self, sheet: Sheet, column: int) -> None:
        self._path, self._column = sheet.path, column
        self.is_per_token = not _has_runs(sheet.values(column))
        self._lowest = min(filter(None, map(_place, sheet.values(column))), default=[])
        self._last: list[int] = []
        self._n_unreadable = 0

    def break_before(self, row: Row) -> int:
        """How many rows before this one a sentence began, or -1."""
        if not row.fields:
            self._last = []
            return 0
        if not (place := _place(row.fields[self._column])):
            self._n_unreadable += bool(row.fields[self._column])
            return -1
        last, n_unreadable = self._last, self._n_unreadable
        self._last, self._n_unreadable = place, 0
        if not last or (place > last if self.is_per_token else place == last):
            return -1
        if n_unreadable and not self.is_per_token:
            raise InputError(
                f"{self._path}, line {row.number - 1}: without its number, this token could belong "
                "to either sentence. Fill the number in."
            )
        return n_unreadable if place > self._lowest else 0


def is_heading(field: str) -> bool:
    return bool(TEXT_HEADING.fullmatch(field) or LABEL_HEADING.fullmatch(field))


def are_entity_tags(values: Iterable[str]) -> bool:
    return all(map(ENTITY_TAG.fullmatch, values))


def _is_numbering(values: list[str]) -> bool:
    """No text is nearly all numbers, or says each word over and over."""
    filled = list(filter(None, values))
    n_others = sum(not (_NUMBER.fullmatch(v) or SPREADSHEET_ERROR.match(v)) for v in filled)
    return n_others <= (len(filled) + 5) // 10 or (
        _has_runs(values) and not are_entity_tags(filled)
    )


def _has_runs(values: list[str]) -> bool:
    return 2 * sum(b in ("", a) for a, b in pairwise(values)) >= len(values)


def _only_rises(values: list[str]) -> bool:
    """Whether these are numbers that never fall, as numbered tags would."""
    places = [_place(value) for value in values if not SPREADSHEET_ERROR.fullmatch(value)]
    return all(places) and sorted(places) == places and not are_entity_tags(values)


def _place(number: str) -> list[int]:
    """What orders numbers, also those in several parts."""
    parts = [] if SPREADSHEET_ERROR.match(number) else re.findall(r"\d{1,18}", number)
    return list(map(int, parts))
