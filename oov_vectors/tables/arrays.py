"""NumPy's files, which are never unpickled; and a bare matrix's words, from a file beside it."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from .._util.arrays import Floats
from .._util.wording import listed
from ..errors import TableError, logger
from ..io.compression import files_beside, open_bytes, open_each
from ..io.delimited import WORD_HEADING, Row, report_header
from ..io.files import numbered, read_lines
from ..io.folders import is_clutter
from ..io.records import parse_json
from ..io.wordlists import without_counts, word_column
from .objects import table_from_array
from .table import Table

_WORDS = re.compile(r"(?<![a-z])(meta(data)?|vocab(ulary)?|words|labels|keys|tokens)(?![a-z])")
_ROLES = re.compile(rf"{_WORDS.pattern}|vec(tor)?s?|tensors?|emb(edding)?s?|matrix|[\W_]")
_SUFFIXES = {"", ".txt", ".tsv", ".csv", ".json", ".npy", ".vocab", ".words"}


def read_npy(path: Path) -> Any:
    with open_bytes(path) as stream:
        return _read_array(path, stream)


def read_arrays(path: Path) -> dict[str, Any]:
    """The arrays of a ``.npz``, by name."""
    return {
        file.relative_to(path).as_posix().removesuffix(".npy"): _read_array(file, stream)
        for file, stream in open_each(path)
    }


def read_npz(path: Path, encoding: str | None) -> Table:
    """A matrix, whose words may be in another file; or a vector under each word."""
    arrays = read_arrays(path)
    matrices = [array for array in arrays.values() if array.ndim == 2 and array.dtype.kind == "f"]
    words = [array for array in arrays.values() if array.ndim == 1 and array.dtype.kind in "US"]
    if not matrices and not words:
        return table_from_array(list(arrays), list(arrays.values()), path)
    if len(matrices) != 1 or len(words) > 1:
        raise TableError(
            f"{path} holds the arrays {listed(list(arrays))}. "
            "Save one matrix of floats and one list of words, with np.savez."
        )
    if not words:
        return with_vocabulary(path, matrices[0], encoding=encoding)
    return table_from_array(words[0].tolist(), matrices[0], path)


def _read_array(path: Path, stream: IO[bytes]) -> Any:
    try:
        # NumPy would bypass the decompression of anything that looks like a real file.
        array = np.lib.format.read_array(SimpleNamespace(read=stream.read))
        return np.char.decode(array, "utf-8") if array.dtype.kind == "S" else array
    except ValueError as error:
        if "allow_pickle" in str(error):
            raise TableError(
                f"{path} holds Python objects, which are not unpickled. "
                "Save the words as np.array(words, dtype=str), and the vectors as floats."
            ) from None
        raise TableError(f"{path} is damaged or cut off ({error}). Save it again.") from error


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
