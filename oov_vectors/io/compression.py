"""Open a file that may be compressed or archived, going by its content and not its name.

A path may go on into a zip or a tar, as in ``glove.6B.zip/glove.6B.50d.txt``.
"""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from .._util.packages import require_package
from ..errors import InputError
from .folders import DocumentError, main_file, report_skipped

COMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

Meter: TypeAlias = Callable[[int], object]
"""Is told the number of bytes at each read from the disk."""

_HEAD_SIZE = 1 << 16
_MAX_LAYERS = 3  # a browser or a mail client may compress what already was
_UNSUPPORTED = (".7z", ".rar", ".lz4")
# For these, filetype goes by a few letters, which a text may have too.
_SIGNATURES = {"bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", "tar": rb"(?s).{257}ustar *\0"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@contextmanager
def open_bytes(
    path: Path, *, name_skipped: bool = False, meter: Meter | None = None
) -> Iterator[io.BufferedReader]:
    """Stream the unpacked bytes of a file, or of an archive's main file. ``peek()`` shows 64 kB.

    :param name_skipped: Give notice of an archive's other files.
    :raises InputError: If it cannot be opened, or turns out to be damaged while being read.
    """
    with _reading(path) as stack:
        stream = _open(path, stack, meter)
        if members := dict(_members(path, stream)):
            main = main_file(path, list(members))
            if name_skipped:
                report_skipped(path, [m for m in members if m != main], "notes and hidden files")
            stream = _open(main, stack, meter)
        yield stream


def head_of(path: Path) -> bytes:
    """The first 64 kB, unpacked. What cannot be text, such as a folder or a ``.docx``, is zeros."""
    if path.is_file():
        with suppress(DocumentError), open_bytes(path) as stream:
            return stream.peek()
    return bytes(8)


def archived_files(path: Path) -> list[Path]:
    """The files in a zip or a tar; none if the path names anything else."""
    if not path.is_file():
        return []
    with _reading(path) as stack:
        return [member for member, _ in _members(path, _open(path, stack))]


def open_each(path: Path) -> Iterator[tuple[Path, io.BytesIO]]:
    """Each file of an archive with its content, in one pass."""
    with _reading(path) as stack:
        for member, opener in _members(path, _open(path, stack)):
            yield member, io.BytesIO(opener().read())


def archive_holding(path: Path) -> Path | None:
    return next(filter(Path.is_file, path.parents), None)


def files_beside(path: Path) -> list[Path]:
    """The other files of its folder, on disk or in an archive."""
    archive = archive_holding(path)
    files = archived_files(archive) if archive else filter(Path.is_file, path.parent.iterdir())
    return sorted(file for file in files if file.parent == path.parent and file != path)


@contextmanager
def _reading(path: Path) -> Iterator[ExitStack]:
    try:
        with ExitStack() as stack:
            yield stack
    except _DAMAGE as error:
        # The decompressors raise OSError too, but only the system's come with a description.
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}. Check the path.") from error
        raise InputError(
            f"{path} is damaged or cut off ({error}). Download or copy it again."
        ) from error


class _MeteredFile(io.FileIO):
    def __init__(self, path: Path, meter: Meter) -> None:
        super().__init__(path)
        self._meter = meter

    def readinto(self, buffer: Any) -> int:
        self._meter(n_bytes := super().readinto(buffer) or 0)
        return n_bytes


def _open(path: Path, stack: ExitStack, meter: Meter | None = None) -> io.BufferedReader:
    archive = archive_holding(path)
    members = _members(archive, _open(archive, stack, meter)) if archive else ()
    opener = next((opener for member, opener in members if member == path), None)
    try:
        raw = opener() if opener else _MeteredFile(path, meter) if meter else io.FileIO(path)
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise InputError(f"Cannot unpack {archive} ({error}). Unpack it first.") from error
    for _ in range(_MAX_LAYERS):
        stream = stack.enter_context(io.BufferedReader(raw, _HEAD_SIZE))
        if (suffix := _true_suffix(stream)) == ".zst":
            raw = stack.enter_context(_zstandard(path, stream))
        elif suffix in COMPRESSORS:
            raw = COMPRESSORS[suffix](stream)
        else:
            break
    if suffix in _UNSUPPORTED:
        raise InputError(f"{path} is a {suffix} archive. Unpack it first.")
    return stream


@contextmanager
def _zstandard(path: Path, stream: io.BufferedReader) -> Iterator[Any]:
    require_package("backports.zstd", f"Reading {path}")
    from backports import zstd

    # Large dumps are packed with --long=31, which is beyond the default limit.
    options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
    try:
        yield zstd.open(stream, options=options)
    except zstd.ZstdError as error:
        raise OSError(error) from error  # as the other decompressors report damage


def _members(path: Path, stream: io.BufferedReader) -> Iterator[tuple[Path, Callable[[], Any]]]:
    """An archive's files, each with a function that opens it while the stream is open."""
    match _true_suffix(stream):
        case ".zip":
            zipped = zipfile.ZipFile(stream)
            if not (names := [name for name in zipped.namelist() if not name.endswith("/")]):
                raise InputError(f"{path} is an empty archive. Download or copy it again.")
            yield from ((path / name.lstrip("/"), partial(zipped.open, name)) for name in names)
        case ".tar":
            tar = tarfile.TarFile(fileobj=stream)
            for entry in filter(tarfile.TarInfo.isfile, tar):
                yield path / entry.name.lstrip("/"), partial(tar.extractfile, entry)


def _true_suffix(stream: io.BufferedReader) -> str:
    import filetype

    kind = filetype.archive_match(stream.peek())
    is_sure = kind and re.match(_SIGNATURES.get(kind.extension, b""), stream.peek())
    return f".{kind.extension}" if is_sure else ""
