"""The one way in which users' text files are read."""

import codecs
import io
import json
import logging
import os
import re
from collections.abc import Generator
from pathlib import Path
from typing import Any, Literal

from .._util.limits import MAX_LINE_LENGTH
from .._util.wording import counted
from ..errors import InputError, SettingsError
from .compression import Meter, open_bytes

logger = logging.getLogger(__name__)

_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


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
    n_replaced = 0
    with open_bytes(Path(path), name_skipped=True, meter=meter) as stream:
        if not is_text(stream.peek(), encoding):
            raise InputError(f"{path} is not a text file. {_remedy(option)}")
        text = io.TextIOWrapper(stream, _encoding_of(stream.peek(), encoding), "surrogateescape")
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_LENGTH:
                    raise InputError(
                        f"{path}, line {number}: the line is over the limit of "
                        f"{MAX_LINE_LENGTH:,} characters. Break it into shorter lines."
                    )
                if errors == "strict":
                    require_decoded(line, f"{path}, line {number}", encoding, option)
                elif errors == "replace" and not line.isascii():
                    line, n_in_line = _ESCAPED_BYTE.subn("\ufffd", line)
                    n_replaced += n_in_line
                yield line
        except UnicodeError as error:  # faults in UTF-16 cannot be escaped
            raise InputError(
                f"{path} is cut off, or is not {text.encoding}. {_remedy(option)}"
            ) from error
    if n_replaced:
        lost = counted(n_replaced, "character")
        logger.warning(
            "%s: %s could not be read as %s. %s", path, lost, text.encoding, _remedy(option)
        )


def read_json(path: Path, **options: Any) -> Any:
    """The value in a JSON file, with None for NaN. The options are those of :func:`read_lines`."""
    text = "\n".join(read_lines(path, **options))
    try:
        return json.loads(text, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Mend it.") from error


def is_text_file(path: Path, encoding: str | None) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as stream:
        return is_text(stream.peek(), encoding)


def is_text(head: bytes, encoding: str | None = None) -> bool:
    """Whether a file that begins with these bytes has no more than stray control characters."""
    text = head.decode(_encoding_of(head, encoding), "replace")
    return len(_CONTROL.findall(text)) <= max(1 if "\0" in text else 8, len(text) / 50)


def require_decoded(line: str, where: str, encoding: str | None, option: str | None) -> None:
    """Refuse a line in which ``surrogateescape`` has kept bytes that could not be decoded."""
    if not line.isascii() and (found := _ESCAPED_BYTE.search(line)):
        byte = found[0].encode(errors="surrogateescape")
        raise InputError(
            f"{where}: the byte {byte!r} is not {encoding or 'utf-8'}. {_remedy(option)}"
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
    is_marked = marked in ("utf-8-sig", "utf-16", "utf-32")
    return marked if is_marked else require_encoding(named or "utf-8")


def _remedy(option: str | None) -> str:
    if option is None:
        return "Save the file as UTF-8."
    return f"Name the file's encoding with {option}, such as cp1252 or utf-16-le."
