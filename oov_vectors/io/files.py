"""The one way in which users' text files are read."""

import codecs
import io
import json
import os
import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Literal, NamedTuple

from .._util.limits import MAX_LINE_LENGTH
from .._util.packages import require_package
from .._util.wording import counted
from ..errors import InputError, SettingsError, logger
from .compression import Meter, open_bytes

_BLOCK_SIZE = 1 << 13  # characters; to take each short line alone is three times as slow
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_PREAMBLE = re.compile(r'"?sep=."?|```\w*')
_DECLARING = re.compile(rb"(?i)\s*<(!|\?xml|html|head|meta)")


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class Repairs:
    """Replaces a file's undecodable bytes with U+FFFD, and counts them in one warning."""

    path: object
    encoding: str
    option: str | None
    count: int = 0

    def decode(self, raw: bytes) -> str:
        return self.mend(raw.decode(self.encoding, "surrogateescape"))

    def mend(self, text: str) -> str:
        text, n_bytes = (text, 0) if text.isascii() else _ESCAPED_BYTE.subn("\ufffd", text)
        self.count += n_bytes
        return text

    def report(self) -> None:
        if self.count:
            lost, remedy = counted(self.count, "character"), _remedy(self.option)
            logger.warning(f"{self.path}: {lost} could not be read as {self.encoding}. {remedy}")


def read_lines(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    errors: Literal["strict", "replace", "surrogateescape"] = "strict",
    option: str | None = "--encoding",
    meter: Meter | None = None,
) -> Generator[str, None, None]:
    """Stream a file's lines, blank ones included. Only LF, CRLF and CR end one, and are dropped.

    :param encoding: For files that are neither UTF-8 nor begin with a byte-order mark.
    :param errors: Whether bytes that cannot be decoded are refused, naming their line; replaced
        with U+FFFD and counted in one warning; or left to the caller.
    :param option: The command-line option that names this file's encoding, if there is one.
    :raises InputError: If the file is missing, damaged, not text, or has too long a line.
    """
    with open_bytes(Path(path), name_skipped=True, meter=meter) as stream:
        if not is_text(stream.peek(), encoding):
            raise InputError(f"{path} is not a text file. {_remedy(option)}")
        text = io.TextIOWrapper(stream, _encoding_of(stream.peek(), encoding), "surrogateescape")
        repairs, n_read = Repairs(path, text.encoding, option), 0
        try:
            while block := text.read(_BLOCK_SIZE):
                block += text.readline(MAX_LINE_LENGTH + 1)
                block = repairs.mend(block) if errors == "replace" else block
                lines = block.removesuffix("\n").split("\n")
                if len(lines[-1]) > MAX_LINE_LENGTH:
                    raise InputError(
                        f"{path}, line {n_read + len(lines)}: the line is over the limit of "
                        f"{MAX_LINE_LENGTH:,} characters. Break it into shorter lines."
                    )
                for number, line in enumerate(lines if errors == "strict" else (), n_read + 1):
                    require_decoded(line, path, number, encoding, option)
                n_read += len(lines)
                yield from lines
        except UnicodeError as error:  # faults in UTF-16 cannot be escaped
            raise InputError(
                f"{path} is cut off, or is not {text.encoding}. {_remedy(option)}"
            ) from error
    repairs.report()


def numbered(texts: Iterable[str]) -> Iterator[Line]:
    """Without Excel's hint at the separator, or a code fence around the whole."""
    lines = map(tuple.__new__, repeat(Line), enumerate(texts, 1))  # twice as fast as Line()
    first = list(islice(lines, 1))
    if first and _PREAMBLE.fullmatch(first[0].text):
        return (line for line in lines if line.text != "```")
    return chain(first, lines)


def numbered_lines(
    path: Path, encoding: str | None, option: str | None = "--encoding"
) -> list[Line]:
    """A small file's lines, without the byte-order marks that joining files leaves among them."""
    texts = read_lines(path, encoding=encoding, option=option)
    return list(numbered(text.removeprefix("\ufeff") for text in texts))


def is_text(head: bytes, encoding: str | None = None) -> bool:
    """Whether a file that begins with these bytes has no more than stray control characters."""
    text = head.decode(_encoding_of(head, encoding), "replace")
    return len(_CONTROL.findall(text)) <= max(1 if "\0" in text else 8, len(text) / 50)


def require_decoded(
    line: str, path: object, number: int, encoding: str | None, option: str | None
) -> None:
    """Refuse a line in which ``surrogateescape`` has kept bytes that could not be decoded."""
    if not line.isascii() and (found := _ESCAPED_BYTE.search(line)):
        byte = found[0].encode(errors="surrogateescape")
        raise InputError(
            f"{path}, line {number}: the byte {byte!r} is not {encoding or 'utf-8'}. "
            f"{_remedy(option)}"
        )


def require_encoding(encoding: str) -> str:
    """The standard name of a text encoding that a user gave."""
    try:
        "a".encode(encoding)  # unlike a look-up, this refuses codecs such as base64
    except (LookupError, ValueError):
        raise SettingsError(
            f"{encoding!r} is not a text encoding. Use a name such as utf-8, cp1252 or latin-1."
        ) from None
    return codecs.lookup(encoding).name


def _encoding_of(head: bytes, named: str | None) -> str:
    marked: str = json.detect_encoding(head)  # the standard library's reader of byte-order marks
    if marked in ("utf-8-sig", "utf-16", "utf-32"):
        return marked
    if not named and _DECLARING.match(head):
        require_package("w3lib", "Reading HTML or XML")
        from w3lib.encoding import html_body_declared_encoding

        named = html_body_declared_encoding(head.partition(b"<body")[0])
        named = None if named and named.startswith("utf") else named  # UTF-16 has its mark
    return require_encoding(named or "utf-8")


def _remedy(option: str | None) -> str:
    if option is None:
        return "Save the file as UTF-8."
    return f"Name the file's encoding with {option}, such as cp1252 or utf-16-le."
