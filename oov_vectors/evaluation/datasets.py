"""Readers for word-similarity, analogy and Contextual Rare Words files."""

from pathlib import Path
from typing import NamedTuple

from .._util.wording import quoted
from ..errors import InputError
from ..io.compression import open_each
from ..io.delimited import as_number, is_word_heading, read_rows, report_header
from ..io.files import read_lines
from ..io.folders import is_clutter


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


class RareWords(NamedTuple):
    """Pairs whose second word is rare, and each rare word's tokenised sentences."""

    pairs: list[RatedPair]
    sentences: dict[str, list[list[str]]]


def read_pairs(path: Path, *, encoding: str | None = None) -> list[RatedPair]:
    """Lines of two words and then, in the first column that holds a number, their rating.

    A first row with no rating is taken for a header, with a notice.
    """
    pairs: list[RatedPair] = []
    column = None
    for count, row in enumerate(read_rows(path, n_columns=3, encoding=encoding)):
        number, fields = row
        values = enumerate(map(as_number, fields[2:]), 2)
        numbers = {position: value for position, value in values if value is not None}
        if count == 0 and not numbers:
            report_header(path, row)
            continue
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
    questions = []
    rows = read_rows(path, n_columns=4, encoding=encoding, comments=("# ", ":"))
    if rows and (all(map(is_word_heading, rows[0].fields)) or rows[0].fields == list("abcd")):
        report_header(path, rows.pop(0))
    for number, fields in rows:
        if fields[0].startswith(":"):
            continue
        if len(fields) != 4 or not all(fields):
            raise InputError(
                f"{path}, line {number}: expected four words. Mend or delete the line."
            )
        questions.append(fields)
    if not questions:
        raise InputError(f"{path} has no analogies. Give lines of four words.")
    return questions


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
