"""Writes that either finish or leave the earlier output whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import OutputError


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or folder, which then replaces ``target``."""
    target = target.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as stage:
            draft = Path(stage, target.name)
            yield draft
            if target.is_dir():
                target.rename(Path(stage, "old"))
            draft.replace(target)
    except OSError as error:
        raise OutputError(f"Cannot write {target}: {error.strerror}.") from error


def require_writable(target: Path) -> None:
    """Fail now, rather than after the work, if ``target`` cannot be written."""
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    try:
        shutil.rmtree(tempfile.mkdtemp(dir=folder))
    except OSError as error:
        raise OutputError(
            f"Cannot write {target}: {os.strerror(error.errno or 0)}. Choose another place."
        ) from error
