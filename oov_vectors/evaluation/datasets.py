"""Readers for word-similarity, analogy and Contextual Rare Words files."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from .._util.wording import quoted
from ..errors import InputError
from ..io.compression import open_each
from ..io.delimited import SEPARATORS, Row, as_number, read_sheet
from ..io.files import numbered_lines, read_lines
from ..io.folders import is_clutter
from ..io.wordlists import NUMBERED_HEADING

_TITLE = re.compile(r'"?[#:] |:\w')


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


class RareWords(NamedTuple):
    """Pairs whose second word is rare, and each rare word's tokenised sentences."""

    pairs: list[RatedPair]
    sentences: dict[str, list[list[str]]]


def read_pairs(path: Path, *, encoding: str | None = None) -> list[RatedPair]:
    """Lines of two words and then, in the first column that holds a number, their rating."""
    pairs: list[RatedPair] = []
    column = None
    for number, fields in _read_rows(path, 3, encoding):
        values = enumerate(map(as_number, fields[2:]), 2)
        numbers = {n: value for n, value in values if value is not None and math.isfinite(value)}
        column = column or min(numbers, default=2)
        if column not in numbers or not all(fields[:2]):
            raise InputError(
                f"{path}, line {number}: expected two words and a rating, but found "
                f"{quoted(' '.join(fields))}. Mend or delete the line."
            )
        pairs.append(RatedPair(fields[0], fields[1], numbers[column]))
    if len({pair.rating for pair in pairs}) < 2:
        raise InputError(f"{path} has no ratings to rank. Give lines of two words and a rating.")
    return pairs


def read_analogies(path: Path, *, encoding: str | None = None) -> list[list[str]]:
    """Lines of four words, *a* is to *b* as *c* is to *d*. A line that starts with : is a title."""
    rows = _read_rows(path, 4, encoding)
    for number, fields in rows:
        if len(fields) != 4 or not all(fields):
            raise InputError(
                f"{path}, line {number}: expected four words. Mend or delete the line."
            )
    if not rows:
        raise InputError(f"{path} has no analogies. Give lines of four words.")
    return [fields for _, fields in rows if fields != list("abcd")]


def _read_rows(path: Path, n_columns: int, encoding: str | None) -> list[Row]:
    lines = [line for line in numbered_lines(path, encoding) if not _TITLE.match(line.text)]
    is_heading, separators = NUMBERED_HEADING.fullmatch, f"{SEPARATORS} "
    sheet = read_sheet(path, lines, is_heading, n_columns, separators, multiline=False)
    return list(sheet.cells())


def read_rare_words(path: Path, *, encoding: str | None = None) -> RareWords:
    """A pairs file with ``context/WORD.txt``, or ``context.tar.gz``, beside it; or their folder."""
    if path.is_dir():
        path = min(path.glob("CRW*.txt"), default=path / "CRW-562.txt")
    pairs = read_pairs(path, encoding=encoding)
    folder, archive = path.with_name("context"), path.with_name("context.tar.gz")
    if folder.is_dir() or not archive.exists():
        texts = {
            file.stem: list(read_lines(file, encoding=encoding, errors="replace"))
            for file in folder.glob("*.txt")
            if not is_clutter(file)
        }
    else:
        texts = {
            file.stem: content.read().decode(encoding or "utf-8-sig", "replace").split("\n")
            for file, content in open_each(archive)
        }
    if missing := [pair.second for pair in pairs if pair.second not in texts]:
        raise InputError(
            f"There are no sentences for {quoted(missing[0])}. Put them in {folder}/WORD.txt."
        )
    sentences = {
        word: [line.split() for line in texts[word] if line.strip()] for _, word, _ in pairs
    }
    return RareWords(pairs, sentences)
