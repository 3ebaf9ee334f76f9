"""The formats that tables come in, and how a file or an archive shows which it holds."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Self

from numpy.lib.format import MAGIC_PREFIX

from ..errors import SettingsError, TableError, logger
from ..io.compression import archive_holding, open_bytes
from ..io.files import is_text
from ..io.folders import is_clutter, is_note, main_file
from .arrays import is_vocabulary
from .fasttext import is_fasttext
from .spacy import find_pipeline

HUB_PREFIX = "hf:"

# Of one table in several formats: fastText's .bin is the larger, and word2vec's the quicker.
_PREFERRED = (".vec", ".bin", ".npy", ".txt")
_PICKLE_START = re.compile(rb"\x80[\x02-\x05]")
_HEADER = re.compile(rb" *\d+ +\d+ *\r?\n")
_BEYOND_ASCII_TEXT = re.compile(rb"[^\t\r\n -~]")
_ENDS_IN_NUMBER = re.compile(rb"[ \t;,]([-+.,\de]+|[-+]?(nan|inf))\s*$", re.IGNORECASE)


class TableFormat(StrEnum):
    """docs/tables.md describes each."""

    WORD2VEC = "word2vec"
    WORD2VEC_BINARY = "word2vec-binary"
    GLOVE = "glove"
    FASTTEXT = "fasttext"
    GENSIM = "gensim"
    NUMPY = "numpy"
    SPACY = "spacy"
    TRANSFORMERS = "transformers"

    @classmethod
    def named(cls, name: str) -> Self:
        try:
            return cls(name)
        except ValueError:
            raise SettingsError(
                f"There is no table format {name!r}. Choose from {', '.join(cls)}."
            ) from None


def detect_format(name: str, path: Path, encoding: str | None) -> TableFormat | None:
    """None for text, whose reader looks for a header itself."""
    if name.startswith(HUB_PREFIX):
        return TableFormat.TRANSFORMERS
    if path.is_file() or archive_holding(path):
        return _format_of_file(path, encoding)
    if find_pipeline(path):
        return TableFormat.SPACY
    if (path / "config.json").is_file():
        return TableFormat.TRANSFORMERS
    if path.is_dir():
        raise TableError(
            f"{name} is a folder, but neither a spaCy pipeline nor a transformer. "
            "Name the table's own file."
        )
    if path.exists():
        raise TableError(
            f"{name} is a pipe or a device, whose format cannot be detected. "
            "Save it to a file, or name the format with --table-format."
        )
    raise TableError(
        f"{name} is neither a file nor an installed spaCy pipeline. Check the path, install the "
        f"pipeline, or write {HUB_PREFIX}NAME for a model on the Hugging Face Hub."
    )


def _format_of_file(path: Path, encoding: str | None) -> TableFormat | None:
    with open_bytes(path) as stream:
        head = stream.peek()
    if _PICKLE_START.match(head):
        return TableFormat.GENSIM
    if head.startswith(MAGIC_PREFIX):
        return TableFormat.NUMPY
    if is_fasttext(head):
        return TableFormat.FASTTEXT
    if header := _HEADER.match(head):
        return None if _is_rows_of_text(head[header.end() :]) else TableFormat.WORD2VEC_BINARY
    if not is_text(head, encoding):
        raise TableError(
            f"{path} is not a vector table in a known format. Give word2vec, GloVe, fastText, "
            "CSV or NumPy vectors, a saved gensim object or a spaCy pipeline. "
            "If it is text, name its encoding with --encoding, such as utf-16-le."
        )
    return None


def _is_rows_of_text(body: bytes) -> bool:
    # Keys can hold any bytes in either format, so the ends of the lines decide.
    if not _BEYOND_ASCII_TEXT.search(body) and body.count(b"\n") > 1:
        return True
    lines = [line.rstrip()[-64:] for line in body.splitlines() if line.strip()]
    return 2 * sum(bool(_ENDS_IN_NUMBER.search(line)) for line in lines) >= len(lines)


def table_in(archive: Path, files: list[Path]) -> Path:
    """The archive's one table, whatever side files, vocabulary and notes come with it."""
    data = [file for file in files if not (is_clutter(file) or is_note(file))]
    tables = [file for file in data if not _is_side_file(file, data)]
    tables = [file for file in tables if not is_vocabulary(file)] or tables
    if len({file.with_suffix("") for file in tables}) == 1:
        tables = [f for suffix in _PREFERRED for f in tables if f.suffix == suffix][:1] or tables
    table = main_file(archive, tables or files)
    if len(files) > 1:
        logger.warning("%s: reading the table from %s.", archive, table.relative_to(archive))
    return table


def _is_side_file(file: Path, others: list[Path]) -> bool:
    """Whether it holds an array of a gensim object, as ``table.kv.vectors.npy`` does."""
    is_array = file.suffix in (".npy", ".npz")
    return is_array and any(file.stem.startswith(f"{other.name}.") for other in others)
