"""Which files of a folder or an archive hold the user's data."""

import logging
from collections.abc import Sequence
from pathlib import Path

from .._util.wording import listed
from ..errors import InputError

logger = logging.getLogger(__name__)

_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"}
_NOTES = {"readme", "license", "licence"}
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}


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
        raise InputError(f"{archive} is a spreadsheet or a document. Save it as CSV or plain text.")
    found = [file for file in files if not is_clutter(file) and not is_note(file)] or files
    if len(found) > 1:
        names = [file.relative_to(archive).as_posix() for file in found]
        raise InputError(
            f"{archive} holds several files: {listed(names)}. Unpack it, or name one as {found[0]}."
        )
    return found[0]
