"""Writes that either finish or leave the earlier output whole, with one writer for each place.

A place's lock is a hidden file beside it, which is there only while it is held. The system frees
the lock of a process that dies, and the place's next writer clears what it left.
"""

import ctypes
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from .._util.packages import require_package
from ..errors import OutputError

SCRATCH_PREFIX = ".oov-vectors-partial-"
_GRACE = 0.25  # seconds; to test a lock is to hold it for a moment
_AT_FDCWD = -100
_SWAP = 2  # Linux's RENAME_EXCHANGE and macOS's RENAME_SWAP


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or folder, which then replaces ``target`` in one step.

    A file replaces only a file, and a folder only a folder. Whether the folder that is there
    may go is for the caller to check in the block, where no other writer can come between.
    A link is followed, and owners and permissions are kept.

    :raises OutputError: If the system refuses a write, here or in the block.
    """
    with reserved(target) as real, _reporting(target), ExitStack() as stack:
        stage = tempfile.mkdtemp(prefix=_scratch_prefix(real), dir=real.parent)
        stack.callback(shutil.rmtree, stage, ignore_errors=True)
        draft = Path(stage, real.name)
        yield draft
        if real.exists() and real.is_dir() != draft.is_dir():
            kind = "folder" if real.is_dir() else "file"
            raise OutputError(f"{target} is an existing {kind}. Choose another path.")
        for path in [*draft.rglob("*"), draft]:
            _flush(path)
            if real.exists():
                _keep_access(real, real / path.relative_to(draft), path)
        if real.is_dir():
            _replace_folder(draft, real)
        else:
            draft.replace(real)
        _flush(real.parent)


@contextmanager
def reserved(target: Path, *, wait: bool = False) -> Iterator[Path]:
    """Keep other writers from ``target``, the folders above and the files below it.

    Yields its real path. A thread may reserve a place again while it holds it.

    :param wait: Queue behind a writer of this very place, rather than fail.
    """
    require_package("filelock", f"Writing {target}")
    with ExitStack() as stack:
        with _reporting(target):
            real = _checked(target)
            real.parent.mkdir(parents=True, exist_ok=True)
            places = real, *real.parents[:-1]
            own, *above = (place.with_name(f"{_scratch_prefix(place)}.lock") for place in places)
            if stack.enter_context(_holding(own, real, -1 if wait else _GRACE)):
                for draft in filter(Path.is_dir, real.parent.glob(f"{_scratch_prefix(real)}*")):
                    shutil.rmtree(draft, ignore_errors=True)
            # Each writer takes its own lock before it looks, so of two, one sees the other.
            for other in filter(Path.exists, [*above, *real.rglob(f"{SCRATCH_PREFIX}*.lock")]):
                with _holding(other, real, _GRACE):
                    pass
        yield real


def require_writable(target: Path) -> None:
    """Fail now, rather than after the work, if ``target`` cannot be written."""
    with _reporting(target):
        folder = next(parent for parent in _checked(target).parents if parent.exists())
        tempfile.TemporaryFile(prefix=_scratch_prefix(target), dir=folder).close()


def _scratch_prefix(place: Path) -> str:
    """How the names of a place's lock and drafts begin."""
    name = os.fsencode(place.name.casefold())  # as some file systems compare names
    return SCRATCH_PREFIX + hashlib.sha256(name).hexdigest()[:16]


@contextmanager
def _holding(file: Path, place: Path, timeout: float) -> Iterator[bool]:
    """Yield whether this thread did not hold it already."""
    from filelock import FileLock, Timeout

    lock = FileLock(file, is_singleton=True, mode=0o666)  # any account may have to take it over
    try:
        lock.acquire(timeout)
    except Timeout:
        raise OutputError(
            f"Another command is writing to {place}, inside it or to a folder above it. "
            "Let that finish, or choose another path."
        ) from None
    try:
        yield lock.lock_counter == 1
    finally:
        if lock.lock_counter == 1:  # while it is held, so that a waiter makes another
            with suppress(OSError):  # Windows refuses, and there filelock removes it on release
                file.unlink()
        lock.release()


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


def _keep_access(output: Path, old: Path, new: Path) -> None:
    """Give a part of the output the access that it had, or else that of the most private one."""
    if old.exists() and old.samefile(new):
        return
    if not old.exists() or old.is_dir() != new.is_dir():
        alike = filter(Path.is_dir if new.is_dir() else Path.is_file, [output, *output.rglob("*")])
        old = min(alike, key=lambda path: path.stat().st_mode & 0o077, default=output)
    if old.is_dir() == new.is_dir():
        written = new.stat()
        shutil.copystat(old, new)  # with access control lists, but also with times
        os.utime(new, ns=(written.st_atime_ns, written.st_mtime_ns))
    if sys.platform != "win32":
        with suppress(OSError):  # members may give a file to their group, and root to anyone
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)


def _flush(path: Path) -> None:
    """Get it onto the disk, which may only now turn out to be full."""
    # Windows and some network drives cannot flush a folder.
    with suppress(OSError) if path.is_dir() else nullcontext(), ExitStack() as stack:
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        stack.callback(os.close, descriptor)
        os.fsync(descriptor)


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
