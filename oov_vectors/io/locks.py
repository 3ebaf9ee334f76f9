"""One writer at a time for each place on disk, among threads and processes.

A place's lock is a hidden file beside it, which is there only while it is held. The system frees
the lock of a process that dies, and the next writer in that folder clears what it left.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .._util.packages import require_package
from ..errors import OutputError

if TYPE_CHECKING:
    from filelock import BaseFileLock

SCRATCH_PREFIX = ".oov-vectors-partial-"
_LOCK_SUFFIX = ".lock"
_ANY_LOCK = f"{SCRATCH_PREFIX}*{_LOCK_SUFFIX}"
_DIGEST_LENGTH = 16
_GRACE = 0.25  # seconds; to test a lock is to hold it for a moment


def scratch_prefix(place: Path) -> str:
    """How the names of a place's lock and drafts begin."""
    name = os.fsencode(place.name.casefold())  # as some file systems compare names
    return SCRATCH_PREFIX + hashlib.sha256(name).hexdigest()[:_DIGEST_LENGTH]


@contextmanager
def locked(place: Path, *, wait: bool = False) -> Iterator[None]:
    """Keep other writers from a real path, and from the folders above and the files below it.

    A thread may lock a place again while it holds it.

    :param wait: Queue behind a writer of this very place, rather than fail.
    """
    require_package("filelock", f"Writing {place}")
    _clear_leftovers(place.parent)
    with ExitStack() as stack:
        is_ours = _acquire(_lock_file(place), stack, timeout=-1 if wait else _GRACE)
        # Each writer takes its own lock before it looks, so of two, at least one sees the other.
        around = [*map(_lock_file, place.parents[:-1]), *place.rglob(_ANY_LOCK)]
        if not is_ours or any(map(_is_held_by_another, around)):
            raise OutputError(
                f"Another command is writing to {place}, inside it or to a folder above it. "
                "Let that finish, or choose another path."
            )
        yield


def _lock_file(place: Path) -> Path:
    return place.with_name(scratch_prefix(place) + _LOCK_SUFFIX)


def _lock_at(file: Path) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(file, is_singleton=True)


def _acquire(file: Path, stack: ExitStack, *, timeout: float) -> bool:
    """Try for a lock that lasts until the stack closes."""
    from filelock import Timeout

    lock = _lock_at(file)
    try:
        stack.enter_context(lock.acquire(timeout))
    except Timeout:
        return False
    if lock.lock_counter == 1:
        stack.callback(_remove, file)
    return True


def _remove(file: Path) -> None:
    """While it is still held, so that a waiter finds it gone and makes another."""
    with suppress(OSError):  # Windows refuses, and there filelock removes it on release
        file.unlink()


def _is_held_by_another(file: Path) -> bool:
    with ExitStack() as stack:
        return file.exists() and not _acquire(file, stack, timeout=_GRACE)


def _clear_leftovers(folder: Path) -> None:
    for leftover in folder.glob(f"{SCRATCH_PREFIX}*"):
        file = folder / (leftover.name[: len(SCRATCH_PREFIX) + _DIGEST_LENGTH] + _LOCK_SUFFIX)
        with suppress(OSError), ExitStack() as stack:
            is_free = not _lock_at(file).is_locked and _acquire(file, stack, timeout=0)
            if is_free and leftover.is_dir():
                shutil.rmtree(leftover)
