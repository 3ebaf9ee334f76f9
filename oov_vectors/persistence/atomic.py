"""Writes that either finish or leave the earlier output whole."""

import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import OutputError

if sys.platform != "win32":
    import fcntl

STAGE_PREFIX = ".oov-vectors-partial-"
_AT_FDCWD = -100
_SWAP = 2  # Linux's RENAME_EXCHANGE and macOS's RENAME_SWAP


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or folder, which then replaces ``target`` in one step.

    A file replaces only a file, and a folder only a folder. Whether the folder that is there
    may go is for the caller to check first. A link is followed, and permissions are kept.

    :raises OutputError: If the system refuses a write, here or in the block.
    """
    with _reporting(target):
        real = _checked(target)
        real.parent.mkdir(parents=True, exist_ok=True)
        with _stage(real.parent) as stage:
            draft = stage / real.name
            yield draft
            if real.exists():
                if real.is_dir() != draft.is_dir():
                    kind = "folder" if real.is_dir() else "file"
                    raise OutputError(f"{target} is an existing {kind}. Choose another path.")
                shutil.copymode(real, draft)
            for path in [*draft.rglob("*"), draft]:
                _flush(path)
            if real.is_dir():
                _replace_folder(draft, real)
            else:
                draft.replace(real)
            _flush(real.parent)


def require_writable(target: Path) -> None:
    """Fail now, rather than after the work, if ``target`` cannot be written."""
    with _reporting(target):
        folder = next(parent for parent in _checked(target).parents if parent.exists())
        Path(tempfile.mkdtemp(prefix=STAGE_PREFIX, dir=folder)).rmdir()


@contextmanager
def _reporting(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # NumPy reports a full disk as a short write, without the system's description.
        reason = error.strerror or f"the disk may be full ({error})"
        raise OutputError(f"Cannot write {target}: {reason}. Choose another place.") from error


def _checked(target: Path) -> Path:
    """The target's real path, provided that a rename can put something there."""
    real = Path(os.path.realpath(target))
    if target.exists() and not (real.is_file() or real.is_dir()):
        raise OutputError(f"{target} is a device or a pipe. Name a file or a folder.")
    if os.path.ismount(real) or Path.cwd().is_relative_to(real):
        raise OutputError(
            f"{target} cannot be replaced, being a mount point or holding the working directory. "
            "Name a new folder inside it."
        )
    if real.exists() and not os.access(real, os.W_OK):
        raise OutputError(f"{target} is read-only. Change its permissions, or choose another path.")
    return real


@contextmanager
def _stage(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in. Those that killed processes left behind are cleared first."""
    for leftover in folder.glob(f"{STAGE_PREFIX}*"):
        # An empty one may be so new that its owner has yet to lock it.
        with suppress(OSError), ExitStack() as stack:
            if any(leftover.iterdir()) and _lock(leftover, stack):
                shutil.rmtree(leftover)
    with ExitStack() as stack:
        stage = Path(tempfile.mkdtemp(prefix=STAGE_PREFIX, dir=folder))
        stack.callback(shutil.rmtree, stage, ignore_errors=True)
        _lock(stage, stack)
        yield stage


def _lock(folder: Path, stack: ExitStack) -> bool:
    """Try for a lock that lasts until the stack closes or the process dies."""
    if sys.platform != "win32":
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False


def _flush(path: Path) -> None:
    """Get it onto the disk, which may only now turn out to be full."""
    if path.is_file():
        with path.open("r+b" if sys.platform == "win32" else "rb") as file:
            os.fsync(file.fileno())
        return
    with suppress(OSError):  # Windows and some network drives cannot flush a folder
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _replace_folder(draft: Path, target: Path) -> None:
    if _swap(draft, target):
        return
    # This takes two steps, so the old folder waits in plain sight, where nothing clears it away.
    shelter = Path(tempfile.mkdtemp(prefix=f"{target.name}.previous-", dir=target.parent))
    previous = shelter / target.name
    try:
        target.rename(previous)
        draft.rename(target)
    finally:
        if not target.exists():
            previous.rename(target)
        shutil.rmtree(shelter, ignore_errors=True)


def _swap(first: Path, second: Path) -> bool:
    """Exchange two paths in one step, if the system and the file system can."""
    if sys.platform == "win32":
        return False
    libc = ctypes.CDLL(None)
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _SWAP)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(bytes(first), bytes(second), _SWAP)
