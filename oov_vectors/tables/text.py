"""Tables as text: word2vec's with a header, and GloVe's without."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._util.arrays import Floats
from .._util.limits import MAX_KEY_LENGTH, MAX_WIDTH
from .._util.wording import counted, listed, quoted
from ..errors import TableError, logger
from ..io.delimited import BLANKS
from ..io.files import Line, numbered, read_lines, require_decoded
from ..text.forms import is_encodable
from .arrays import with_vocabulary
from .columns import NUMBER, Columns, separator_of
from .rows import RowCollector, is_cut_short, require_shape
from .table import Table

_SAMPLE_ROWS = 32  # that the layout is inferred from
_BLOCK_VALUES = 1 << 16  # parsed in one call

_UNCOUNTED_KEY = "<unk>"  # GloVe adds this row after it has written the header

_FIELD = re.compile(f"[^{BLANKS}]+")
_HEADER = re.compile(r"[ \t]*([0-9]{1,30})[ \t,;]+([0-9]{1,30})[ \t,;]*")
_VERSION = re.compile(r"[1-9][0-9]*(\.[0-9]{1,2})?")


def read_text(
    path: Path, *, has_header: bool | None, encoding: str | None, limit: int | None
) -> Table:
    """Read one key and its values from each line.

    :param has_header: None to tell from the first lines.
    """
    with closing(read_lines(path, encoding=encoding, errors="surrogateescape")) as texts:
        lines = _filled_lines(path, texts, encoding)
        sample = list(islice(lines, min(_SAMPLE_ROWS, (limit or _SAMPLE_ROWS) + 1)))
        if not sample:
            raise TableError(f"{path} is empty. Download or copy it again.")
        header = None if has_header is False else _find_header(path, sample, has_header)
        if header:
            del sample[0]
            require_shape(path, min(header.n_rows, limit or header.n_rows), header.width)
        # A named format, or a header that fits the rows, says that they are plain.
        is_plain = has_header is not None or (header and _has_width(sample, header.width))
        records: Iterator[Line] = chain(sample, lines)
        separator = None if is_plain or not sample else separator_of(path, sample)
        if columns := separator and Columns(path, records, separator):
            records, parser = iter(columns), _RowParser(path, columns.width, "\t", False)
        else:
            parser = _RowParser.suited_to(path, sample, header.width if header else None)
        if columns and columns.key is None:  # only a count of all rows shows that the words fit
            matrix = _collect(parser, records, header, None).vectors
            return with_vocabulary(path, matrix, encoding=encoding)
        table = _collect(parser, islice(records, limit), header, limit)
    if spaced := [key for key in table.keys if " " in key]:
        logger.warning(
            "%s has %s with spaces: %s.", path, counted(len(spaced), "key"), listed(spaced)
        )
    if table.keys and all(map(NUMBER.fullmatch, table.keys)):
        logger.warning("%s has only numbers for keys. Is its column of words missing?", path)
    return table


def _filled_lines(path: Path, texts: Iterator[str], encoding: str | None) -> Iterator[Line]:
    for line in numbered(texts):
        if not is_encodable(line.text):
            key = _fields(line.text)[0][0].encode(errors="surrogateescape")
            if not is_cut_short(key):
                require_decoded(line.text, path, line.number, encoding, "--encoding")
        if line.text.strip(BLANKS):
            yield line


def _collect(
    parser: "_RowParser", records: Iterator[Line], header: "_Header | None", limit: int | None
) -> Table:
    path, rows = parser.path, RowCollector(parser.path, parser.width)
    n_promised = header.n_rows if header else 0
    last_line = 1
    while block := list(islice(records, max(1, _BLOCK_VALUES // parser.width))):
        keys, vectors = parser.parse(block)
        if header and (surplus := keys[n_promised - rows.n_read :]):
            if surplus != [_UNCOUNTED_KEY] or n_promised > header.n_rows:
                raise header.miscount(path, block[-len(surplus)].number, "more follow from here")
            n_promised += 1
        rows.add(keys, vectors)
        last_line = block[-1].number
    if header and rows.n_read not in (n_promised, limit):
        raise header.miscount(path, last_line, f"the file ends after {rows.n_read:,}")
    return rows.finish()


class _Header(NamedTuple):
    n_rows: int
    width: int

    def miscount(self, path: Path, line_number: int, found: str) -> TableError:
        remedy = "Correct the header, or download the file again if it was cut off."
        if self.width == 1:
            remedy += " If the first line is a row and no header, use --table-format glove."
        return TableError(
            f"{path}, line {line_number}: the header promises {counted(self.n_rows, 'row')}, "
            f"but {found}. {remedy}"
        )


def _find_header(path: Path, sample: list[Line], required: bool | None) -> _Header | None:
    match = _HEADER.fullmatch(sample[0].text)
    if not match or (match[1] == "0" and sample[1:]):  # pandas numbers its columns from 0
        if required:
            raise TableError(
                f"{path}, line {sample[0].number}: expected a header with the number of rows and "
                "their width. If the file has none, use --table-format glove."
            )
        return None
    header = _Header(int(match[1]), int(match[2]))
    if required or len(sample) == 1 or _usual_width(sample[1:]) != 1 or "," in sample[0].text:
        return header
    # In a table of one column, a row such as "2024 7" looks like a header.
    is_header = header.width == 1
    logger.warning(
        "%s: taking the first line, %s, for a %s. If it is not one, use --table-format %s.",
        path,
        quoted(sample[0].text),
        *(("header", "glove") if is_header else ("row", "word2vec")),
    )
    return header if is_header else None


def _fields(text: str) -> list[re.Match[str]]:
    """A line's fields, though no more than it takes to see that there are too many."""
    return list(islice(_FIELD.finditer(text), 2 * MAX_WIDTH))


def _final_numbers(text: str) -> list[str]:
    """The numbers that a line ends with, last first. Its first field is always a key."""
    return list(takewhile(NUMBER.fullmatch, (field[0] for field in _fields(text)[:0:-1])))


def _has_width(sample: list[Line], width: int) -> bool:
    return any(len(_final_numbers(line.text)) == width for line in sample)


def _usual_width(sample: list[Line]) -> int:
    widths = Counter(len(_final_numbers(line.text)) for line in sample)
    return widths.most_common(1)[0][0]


@dataclass(frozen=True)
class _RowParser:
    """Turns lines into keys and vectors, for one file's layout."""

    path: Path
    width: int
    after_key: str
    decimal_comma: bool
    is_width_certain: bool = False

    @classmethod
    def suited_to(cls, path: Path, sample: list[Line], width: int | None) -> "_RowParser":
        tabbed = sum("\t" in line.text.strip(BLANKS) for line in sample) > len(sample) / 2
        is_width_certain = width is not None and _has_width(sample, width)
        if width is None:
            width = _usual_width(sample)
            if width == 0:
                number, text = sample[-1]
                raise TableError(
                    f"{path}, line {number}: a row is a word and then numbers, but this ends in "
                    f"{quoted(_fields(text)[-1][0])}. Name a vector table."
                )
            require_shape(path, 0, width)
        values = "".join(chain.from_iterable(_final_numbers(line.text)[:width] for line in sample))
        decimal_comma = "," in values and "." not in values
        return cls(path, width, "\t" if tabbed else " ", decimal_comma, is_width_certain)

    def parse(self, lines: list[Line]) -> tuple[list[str], Floats]:
        keys, _, values = zip(*(line.text.partition(self.after_key) for line in lines), strict=True)
        are_plain = all(0 < len(key) <= MAX_KEY_LENGTH and "\t" not in key for key in keys)
        if are_plain and values[0].strip():
            with suppress(ValueError):
                vectors = self._to_array(values)
                if vectors.shape == (len(lines), self.width):
                    return [key.strip(BLANKS) or key for key in keys], vectors
        if len(lines) == 1:
            key, text = self._split_with_care(lines[0])
            return [key], self._to_array((text,))
        # Halving leaves only the unusual lines to the slow path.
        middle = len(lines) // 2
        first, second = self.parse(lines[:middle]), self.parse(lines[middle:])
        return first[0] + second[0], np.concatenate([first[1], second[1]])

    def _to_array(self, values: tuple[str, ...]) -> Floats:
        if self.decimal_comma:
            values = tuple(text.replace(",", ".") for text in values)
        return np.loadtxt(values, np.float32, comments=None, ndmin=2)

    def _split_with_care(self, line: Line) -> tuple[str, str]:
        """Split from the right, so that the key can hold spaces, and name any fault."""
        fields = _fields(line.text)
        words = [field[0] for field in fields]
        n_key_words = len(words) - self.width
        # A line that opens with a blank and has just the values is that of a blank key.
        if n_key_words < 0 or (n_key_words == 0 and fields[0].start() == 0):
            raise self._ragged(line, len(words) - 1, "or download the file again if it is cut off")
        values = words[n_key_words:]
        for value in values:
            if not NUMBER.fullmatch(value) or ("," in value and not self.decimal_comma):
                cause = "has a decimal comma" if NUMBER.fullmatch(value) else "is not a number"
                raise self._fault(line, f"the value {quoted(value)} {cause}. Mend the line.")

        key_end = fields[n_key_words].start() - 1
        key = line.text[:key_end].strip(BLANKS) or line.text[:key_end]
        if n_key_words > 1:
            last_word = words[n_key_words - 1]
            is_version = self.is_width_certain and _VERSION.fullmatch(last_word)  # as in Web 2.0
            is_clear = line.text[key_end] == "\t" or is_version
            if "\t" in key or (not is_clear and _may_be_value(last_word, values)):
                raise self._ragged(line, len(words) - 1, "or end a key that has spaces with a tab")
        if len(key) > MAX_KEY_LENGTH:
            raise self._fault(
                line, f"the key is over the limit of {MAX_KEY_LENGTH:,} characters. Remove it."
            )
        return key, " ".join(values)

    def _ragged(self, line: Line, n_values: int, alternative: str) -> TableError:
        return self._fault(
            line,
            f"found {counted(n_values, 'value')} instead of {self.width}. "
            f"Mend the line, {alternative}.",
        )

    def _fault(self, line: Line, message: str) -> TableError:
        return TableError(f"{self.path}, line {line.number}: {message}")


def _may_be_value(word: str, values: list[str]) -> bool:
    """Whether a key's last word could be one value too many. The 66 of "route 66" is not."""
    if word.isdigit() and word != "0":
        return any(value.lstrip("-").isdigit() for value in values)
    return bool(NUMBER.fullmatch(word))
