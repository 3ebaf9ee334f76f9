"""Open a file that may be compressed, going by its content and not its name."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from .._util.wording import listed
from ..errors import InputError

HEAD_SIZE = 1 << 16
COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_SIGNATURES = {
    ".gz": re.compile(rb"\x1f\x8b\x08"),
    ".bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    ".xz": re.compile(rb"\xfd7zXZ\x00"),
    ".zip": re.compile(rb"PK(\x03\x04|\x05\x06)"),
}
_UNSUPPORTED = {
    "tar": re.compile(rb".{257}ustar(\x0000|  \x00)", re.DOTALL),
    "Zstandard": re.compile(rb"\x28\xb5\x2f\xfd"),
    "7z": re.compile(rb"7z\xbc\xaf\x27\x1c"),
}
_MAX_LAYERS = 3  # a browser or a mail client may compress what already was


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """Stream the file's unpacked bytes. ``peek()`` shows the first ``HEAD_SIZE`` of them.

    :raises InputError: If it cannot be opened, or turns out to be damaged while being read.
    """
    try:
        with ExitStack() as stack:
            stream: io.BufferedReader[Any]
            stream = stack.enter_context(io.BufferedReader(io.FileIO(path), HEAD_SIZE))
            for _ in range(_MAX_LAYERS):
                if suffix := compression_of(stream.peek()):
                    unpacked = _unpack(stream, suffix, path, stack)
                    stream = stack.enter_context(io.BufferedReader(unpacked, HEAD_SIZE))
            for name, signature in _UNSUPPORTED.items():
                if signature.match(stream.peek()):
                    raise InputError(f"{path} is a {name} archive. Unpack it first.")
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        # The decompressors raise OSError too, but only the system's come with a description.
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}. Check the path.") from error
        raise InputError(
            f"{path} is damaged or cut off ({error}). Download or copy it again."
        ) from error


def compression_of(head: bytes) -> str | None:
    """The usual suffix of the compression that a file beginning with these bytes has, if any."""
    return next((suffix for suffix, start in _SIGNATURES.items() if start.match(head)), None)


def _unpack(stream: io.BufferedReader, suffix: str, path: Path, stack: ExitStack) -> Any:
    if suffix != ".zip":
        return {".gz": gzip, ".bz2": bz2, ".xz": lzma}[suffix].open(stream)
    archive = stack.enter_context(zipfile.ZipFile(stream))
    try:
        return archive.open(main_member(archive, path))
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise InputError(f"Cannot unpack {path} ({error}). Unpack it first.") from error


def main_member(archive: zipfile.ZipFile, path: Path) -> str:
    """The name of the one file in the archive that is not clutter, a notice or a side file."""
    names = [name for name in archive.namelist() if not _is_clutter(name)]
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError(f"{path} is a spreadsheet or a document. Save it as plain text.")
    if len(names) > 1:
        names = [name for name in names if not _is_companion(name)] or names
    if not names:
        raise InputError(f"{path} is an empty archive. Download or copy it again.")
    if len(names) > 1:
        raise InputError(f"{path} holds several files: {listed(names)}. Unpack it and name one.")
    return names[0]


def _is_clutter(name: str) -> bool:
    return name.endswith("/") or PurePosixPath(name).name.startswith(".")


def _is_companion(name: str) -> bool:
    file = PurePosixPath(name.lower())
    return file.suffix == ".npy" or file.stem in {"readme", "license", "licence", "meta"}
