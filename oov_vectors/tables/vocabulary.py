"""The words of a bare matrix, from a file beside it."""

import logging
import re
from pathlib import Path
from typing import Any

from .._util.arrays import Floats
from .._util.wording import listed
from ..errors import TableError
from ..io.compression import files_beside
from ..io.delimited import WORD_HEADING, Row, report_header
from ..io.files import numbered, read_lines
from ..io.folders import is_clutter
from ..io.records import parse_json
from ..io.wordlists import without_counts, word_column
from .arrays import read_npy
from .objects import table_from_array
from .table import Table

logger = logging.getLogger(__name__)

_WORDS = re.compile(r"(?<![a-z])(meta(data)?|vocab(ulary)?|words|labels|keys|tokens)(?![a-z])")
_ROLES = re.compile(rf"{_WORDS.pattern}|vec(tor)?s?|tensors?|emb(edding)?s?|matrix|[\W_]")
_SUFFIXES = {"", ".txt", ".tsv", ".csv", ".json", ".npy", ".vocab", ".words"}


def is_vocabulary(path: Path) -> bool:
    """Whether it is named as a matrix's words are."""
    return bool(_WORDS.search(path.name.lower())) and not is_clutter(path)


def with_vocabulary(path: Path, vectors: Floats, *, encoding: str | None) -> Table:
    file = _find_vocabulary(path)
    logger.warning("%s has no words, so they are taken from %s.", path, file.name)
    words = _read_vocabulary(file, encoding, len(vectors) if vectors.ndim else 0)
    return table_from_array(words, vectors, f"{path} with {file.name}")


def _find_vocabulary(path: Path) -> Path:
    """``a_vectors.tsv`` goes with ``a_metadata.tsv`` or ``a_vectors.txt``, else ``vocab.txt``."""
    beside = [file for file in files_beside(path) if _SUFFIXES.intersection(file.suffixes or [""])]
    named = [file for file in beside if is_vocabulary(file) and file.name != "meta.json"]
    found = (
        [file for file in named if _subject(file) == _subject(path)]
        or [file for file in beside if file.stem == path.stem and file.suffix == ".txt"]
        or [file for file in named if not _subject(file)]
    )
    if len(found) == 1:
        return found[0]
    fault = f"could go with {listed([file.name for file in found])}" if found else "has no words"
    raise TableError(
        f"{path} is a matrix that {fault}. Put its words, one on each line, in {path.stem}.vocab "
        "beside it and keep no other list there. If its first column holds the keys, "
        "use --table-format glove."
    )


def _subject(path: Path) -> str:
    return _ROLES.sub("", path.name.lower().partition(".")[0])


def _read_vocabulary(path: Path, encoding: str | None, n_rows: int) -> Any:
    if ".npy" in path.suffixes:
        return read_npy(path).ravel().tolist()
    lines = list(numbered(read_lines(path, encoding=encoding)))
    if ".json" in path.suffixes:
        words = parse_json(path, lines)
        if not isinstance(words, list | dict):
            raise TableError(f"{path} is not a list of words. Give a list, or each word's row.")
        return words
    while lines and not lines[-1].text:
        lines.pop()
    texts = [line.text for line in lines]
    has_columns = any(2 * sum(mark in text for text in texts) > len(texts) for mark in "\t,;")
    if has_columns or ".csv" in path.suffixes:
        words = word_column(path, lines)
    else:  # each line is a row's key, even a blank one
        words = [line.text.strip(" ") or line.text for line in without_counts(path, lines)]
    # Once a header has been found and skipped, a word too many is no second one.
    is_long = len(words) == n_rows + 1 == len(lines)
    if is_long and (WORD_HEADING.fullmatch(words[0]) or {".tsv", ".csv"} & set(path.suffixes)):
        report_header(path, Row(1, words[:1]))
        return words[1:]
    return words
