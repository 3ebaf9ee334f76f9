"""One writer at a time for each place on disk, among threads and processes.

A place's lock is a hidden file beside it, which is there only while it is held. The system frees
the lock of a process that dies, and the place's next writer clears what it left.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .._util.packages import require_package
from ..errors import OutputError

SCRATCH_PREFIX = ".oov-vectors-partial-"
_GRACE = 0.25  # seconds; to test a lock is to hold it for a moment


def scratch_prefix(place: Path) -> str:
    """How the names of a place's lock and drafts begin."""
    name = os.fsencode(place.name.casefold())  # as some file systems compare names
    return SCRATCH_PREFIX + hashlib.sha256(name).hexdigest()[:16]


@contextmanager
def locked(place: Path, *, wait: bool = False) -> Iterator[None]:
    """Keep other writers from a real path, and from the folders above and the files below it.

    A thread may lock a place again while it holds it.

    :param wait: Queue behind a writer of this very place, rather than fail.
    """
    require_package("filelock", f"Writing {place}")
    own, *above = (p.with_name(f"{scratch_prefix(p)}.lock") for p in (place, *place.parents[:-1]))
    with ExitStack() as stack:
        if stack.enter_context(_holding(own, place, -1 if wait else _GRACE)):
            for draft in filter(Path.is_dir, place.parent.glob(f"{scratch_prefix(place)}*")):
                shutil.rmtree(draft, ignore_errors=True)
        # Each writer takes its own lock before it looks, so of two, at least one sees the other.
        for other in filter(Path.exists, [*above, *place.rglob(f"{SCRATCH_PREFIX}*.lock")]):
            with _holding(other, place, _GRACE):
                pass
        yield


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
