"""The one way in which users' text files are read."""

import codecs
import logging
import os
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Literal

from .._util.limits import MAX_LINE_LENGTH
from .._util.wording import counted
from ..errors import InputError, SettingsError
from .compression import open_bytes

logger = logging.getLogger(__name__)

_CHUNK_SIZE = 1 << 20
_BOM = "\ufeff"
_MARKED_ENCODINGS = {  # UTF-32 comes first, because its mark begins with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def read_lines(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    errors: Literal["strict", "replace"] = "strict",
    option: str | None = "--encoding",
) -> Generator[str, None, None]:
    """Stream a file's lines, blank ones included, without their line ends.

    The file may be compressed. Only LF, CRLF and CR end a line, so that a word can hold
    any of Unicode's other line breaks.

    :param encoding: For files without a byte-order mark. UTF-8 or UTF-16 is assumed otherwise.
    :param errors: Whether bytes that cannot be decoded are refused, naming their line, or
        replaced with U+FFFD and counted in one warning.
    :param option: The command-line option that messages give for naming this file's encoding,
        if there is one.
    :raises InputError: If the file is missing, damaged, not text, or has too long a line.
    """
    path = Path(path)
    n_lines = 0
    unfinished: list[str] = []  # the parts of a line that spans chunks
    try:
        for text in _with_plain_line_ends(_decode(path, encoding, errors, option)):
            lines = text.split("\n")
            unfinished.append(lines[0])
            if sum(map(len, unfinished)) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{path}, line {n_lines + 1}: the line is over the limit of "
                    f"{MAX_LINE_LENGTH:,} characters. Break it into shorter lines."
                )
            if len(lines) > 1:
                lines[0], unfinished = "".join(unfinished), [lines.pop()]
                n_lines += len(lines)
                yield from lines
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}, line {n_lines + 1}: the bytes {error.object[error.start : error.end]!r} "
            f"are not {encoding or error.encoding}. {_remedy(option)}"
        ) from error
    if last_line := "".join(unfinished):
        yield last_line


def require_encoding(encoding: str) -> str:
    """The standard name of a text encoding that a user gave."""
    try:
        "a".encode(encoding)  # unlike a look-up, this refuses codecs such as base64
    except (LookupError, ValueError):
        raise SettingsError(
            f"{encoding!r} is not a text encoding. Use a name such as utf-8, cp1252 or latin-1."
        ) from None
    return codecs.lookup(encoding).name


def detect_encoding(head: bytes, encoding: str | None = None) -> str | None:
    """The encoding of a file that begins with these bytes, or None if it is not text."""
    named = require_encoding(encoding) if encoding else None
    for mark, marked in _MARKED_ENCODINGS.items():
        if head.startswith(mark):
            return marked
    if named not in (None, "utf-16", "utf-32"):
        return named
    # UTF-16 gives spaces, digits and line ends a zero byte, always on the same side.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if named or (max(even, odd) > len(head) / 20 and max(even, odd) > 10 * min(even, odd)):
        return f"{named or 'utf-16'}-{'be' if even > odd else 'le'}"
    is_binary = len(_CONTROL_BYTES.findall(head)) > max(8, len(head) / 50)
    return None if is_binary else "utf-8"


def _decode(path: Path, encoding: str | None, errors: str, option: str | None) -> Iterator[str]:
    """Yield the text in chunks. All that precedes an undecodable byte comes before the error."""
    with open_bytes(path) as stream:
        encoding = detect_encoding(stream.peek(), encoding)
        if encoding is None:
            raise InputError(f"{path} is not a text file. Save it as plain text.")
        decoder = codecs.getincrementaldecoder(encoding)()
        n_replaced, at_end = 0, False
        while not at_end:
            chunk = stream.read(_CHUNK_SIZE)
            at_end = not chunk
            state = decoder.getstate()
            try:
                text = decoder.decode(chunk, at_end)
            except UnicodeDecodeError as error:
                if errors == "strict":
                    yield error.object[: error.start].decode(encoding, "replace")
                    raise
                decoder.setstate(state)
                decoder.errors = "replace"
                text = decoder.decode(chunk, at_end)
                decoder.errors = "strict"
                n_replaced += text.count("\ufffd")
            yield text
    if n_replaced:
        logger.warning(
            "%s: %s could not be read as %s. %s",
            path,
            counted(n_replaced, "character"),
            encoding,
            _remedy(option),
        )


def _remedy(option: str | None) -> str:
    if option is None:
        return "Save the file as UTF-8."
    return f"Name the file's encoding with {option}, such as cp1252 or latin-1."


def _with_plain_line_ends(chunks: Iterator[str]) -> Iterator[str]:
    """Turn every line end into LF, also across chunks, and drop the byte-order mark."""
    ignored_start = _BOM
    for chunk in chunks:
        text = chunk.removeprefix(ignored_start)
        if chunk:
            ignored_start = "\n" if chunk.endswith("\r") else ""
        yield text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
