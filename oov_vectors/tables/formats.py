"""The formats that tables come in, and how a file's content tells them apart."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Self

from numpy.lib.format import MAGIC_PREFIX

from ..errors import SettingsError, TableError
from ..io.compression import open_bytes
from ..io.files import is_text
from .fasttext import is_fasttext

HUB_PREFIX = "hf:"

_PICKLE_START = re.compile(rb"\x80[\x02-\x05]")
_HEADER = re.compile(rb" *\d+ +\d+ *\r?\n")
_BEYOND_ASCII_TEXT = re.compile(rb"[^\t\r\n -~]")
_ENDS_IN_NUMBER = re.compile(rb"[ \t;,]([-+.,\de]+|[-+]?(nan|inf))\s*$", re.IGNORECASE)


class TableFormat(StrEnum):
    """A way of storing a table."""

    WORD2VEC = "word2vec"
    """Text under a header that gives the shape. fastText's ``.vec`` is the same."""
    WORD2VEC_BINARY = "word2vec-binary"
    GLOVE = "glove"
    """Text without a header."""
    FASTTEXT = "fasttext"
    """fastText's own ``.bin``."""
    GENSIM = "gensim"
    """A saved ``KeyedVectors``, ``Word2Vec`` or ``FastText`` object."""
    NUMPY = "numpy"
    """A ``.npz``, or a ``.npy`` beside a file of words."""
    SPACY = "spacy"
    TRANSFORMERS = "transformers"

    @classmethod
    def named(cls, name: str) -> Self:
        """The format that a user asked for."""
        try:
            return cls(name)
        except ValueError:
            raise SettingsError(
                f"There is no table format {name!r}. Choose from {', '.join(cls)}."
            ) from None


def detect_binary_format(path: Path, encoding: str | None) -> TableFormat | None:
    """The format of a binary file, or None for text, whose reader looks for a header itself."""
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
