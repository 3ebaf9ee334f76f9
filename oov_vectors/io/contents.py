"""Whether a folder that is to be replaced holds only what was written there."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ..errors import OutputError
from .locks import SCRATCH_PREFIX

PIPELINE_FILES = (
    "config.cfg",
    "meta.json",
    "tokenizer",
    "tokenizer/cfg",
    *(
        f"vocab/{name}"
        for name in ("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg")
    ),
)
"""What spaCy saves of a pipeline without components."""

_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")


def files_in(folder: Path) -> Iterator[str]:
    """The relative paths of all files below, but for drafts and what file browsers leave."""
    for path in sorted(folder.glob("*")):
        if path.name in _FILE_BROWSERS or path.name.startswith(SCRATCH_PREFIX):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from (f"{path.name}/{name}" for name in files_in(path))
        else:
            yield path.name


def require_only(folder: Path, ours: Collection[str]) -> None:
    """Refuse a folder that has any other file than these."""
    if other := next((name for name in files_in(folder) if name not in ours), None):
        raise OutputError(
            f"{folder} holds {other!r}, which replacing it would delete. "
            "Move that, or choose another path."
        )
