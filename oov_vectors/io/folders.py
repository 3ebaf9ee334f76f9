"""Which files of a folder or an archive are data, and whether replacing a folder loses any."""

import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from .._util.wording import listed
from ..errors import InputError, OutputError, logger
from .atomic import SCRATCH_PREFIX

_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"}
_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")
_NOTES = {"readme", "license", "licence"}
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}


class DocumentError(InputError):
    """An archive is an office program's file."""


def is_clutter(path: Path) -> bool:
    """Whether a system or an editor left it there."""
    name = path.name.lower()
    return name in _SYSTEM_FILES or name.startswith((".", "~$")) or name.endswith("~")


def is_note(path: Path) -> bool:
    return path.stem.lower() in _NOTES


def report_skipped(folder: Path, skipped: Sequence[Path], what: str) -> None:
    if skipped:
        names = [path.relative_to(folder).as_posix() for path in skipped]
        logger.warning("%s: skipping %s, %s.", folder, what, listed(names))


def main_file(archive: Path, files: Sequence[Path]) -> Path:
    """The one of these files of an archive that is neither clutter nor a note."""
    if any(file.name in _DOCUMENT_PARTS for file in files):
        raise DocumentError(f"{archive} is a spreadsheet or a document. Save it as CSV or text.")
    found = [file for file in files if not is_clutter(file) and not is_note(file)] or files
    if len(found) > 1:
        names = [file.relative_to(archive).as_posix() for file in found]
        raise InputError(
            f"{archive} holds several files: {listed(names)}. Unpack it, or name one as {found[0]}."
        )
    return found[0]


def files_in(folder: Path) -> Iterator[str]:
    """The relative paths of all files below, but for drafts and what file browsers leave."""
    for path in sorted(folder.glob("*")):
        if path.name in _FILE_BROWSERS or path.name.startswith(SCRATCH_PREFIX):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from (f"{path.name}/{name}" for name in files_in(path))
        else:
            yield path.name


def carry_over(old: Path, new: Path) -> None:
    """Put a file into the draft that will replace its folder, if possible without writing it."""
    new.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(old.resolve(), new)
    except OSError:
        shutil.copyfile(old, new)


def require_only(folder: Path, ours: Collection[str]) -> None:
    """Refuse a folder that has any other file than these."""
    if other := next((name for name in files_in(folder) if name not in ours), None):
        raise OutputError(
            f"{folder} holds {other!r}, which replacing it would delete. "
            "Move that, or choose another path."
        )
