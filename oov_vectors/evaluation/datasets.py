"""Readers for word-similarity, analogy and Contextual Rare Words files."""

import csv
import logging
import math
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .._util.wording import quoted
from ..errors import InputError
from ..text.files import read_lines

logger = logging.getLogger(__name__)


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

    A first line with no rating is taken for a header, with a notice.
    """
    pairs: list[RatedPair] = []
    column = None
    for count, (number, fields) in enumerate(_rows(path, encoding, n_columns=3)):
        numbers = {
            n: v for n, field in enumerate(fields) if n > 1 and (v := _number(field)) is not None
        }
        if count == 0 and not numbers:
            logger.warning("%s: taking %s for a header.", path, quoted(" ".join(fields)))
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
    for number, fields in _rows(path, encoding, n_columns=4):
        if fields[0].startswith(":"):
            continue
        if len(fields) != 4:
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
        }
    else:
        texts = dict(_texts_in(archive, encoding or "utf-8"))
    if missing := [pair.second for pair in pairs if pair.second not in texts]:
        raise InputError(
            f"There are no sentences for {quoted(missing[0])}. Put them in {folder}/WORD.txt."
        )
    sentences = {
        word: [line.split() for line in texts[word] if line.strip()] for _, word, _ in pairs
    }
    return RareWords(pairs, sentences)


def _texts_in(archive: Path, encoding: str) -> Iterator[tuple[str, list[str]]]:
    try:
        with tarfile.open(archive) as members:
            for member in members:
                if member.isfile() and (file := members.extractfile(member)):
                    yield (
                        Path(member.name).stem,
                        file.read().decode(encoding, "replace").split("\n"),
                    )
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{archive} is damaged. Fetch it again.") from error


def _rows(path: Path, encoding: str | None, *, n_columns: int) -> Iterator[tuple[int, list[str]]]:
    """Numbered lines, cut at whichever of tab, semicolon, comma and space most of them use."""
    lines = [
        (number, line)
        for number, line in enumerate(read_lines(path, encoding=encoding), 1)
        if line.strip(" \t,;") and not line.startswith(("# ", "sep="))
    ]

    def is_used(mark: str) -> bool:
        return 2 * sum(line.strip().count(mark) >= n_columns - 1 for _, line in lines) > len(lines)

    delimiter = next(filter(is_used, "\t;,"), None)
    for number, line in lines:
        try:
            fields = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split()
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}. Mend the line.") from error
        fields = [field.strip() for field in fields]
        while fields[1:] and not fields[-1]:
            fields.pop()
        yield number, fields


def _number(text: str) -> float | None:
    try:
        value = float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
