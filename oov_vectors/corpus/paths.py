"""The files that a corpus's paths, folders and globs stand for."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.compression import archive_holding
from ..io.files import is_text_file
from ..io.folders import is_clutter, report_skipped

_MAX_PATH = 1000
_LIKE_A_PATH = re.compile(
    r"(?!\w+://)([!-~]*[/\\][!-~]*|(\S+|.*[/\\].*)\.(txt|[ct]sv|(nd)?jsonl?|spacy|gz|bz2|xz|zip))",
    re.IGNORECASE,
)


def are_paths(items: Sequence[Any]) -> bool:
    """Whether a list holds paths, some of which may be misspelt, and not texts."""
    if all(_is_path(item) or _is_like_a_path(item) for item in items):
        return True
    if not all(_is_bare(item) or _is_path(item) for item in items):
        return False
    return any(map(os.path.isfile, map(os.path.expanduser, filter(_is_path, items))))


def files_at(path: Path, encoding: str | None) -> list[Path]:
    """The file itself, or the text files of a folder or a glob, with a notice of the others."""
    path = path.expanduser()
    if not path.is_dir() and (path.exists() or archive_holding(path)):
        return [path]
    if path.is_dir():
        root, matches = path, sorted(path.iterdir())
    else:
        root, matches = Path(path.anchor), sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    found = list(dict.fromkeys(_walk(matches, {path.resolve()})))
    holds_text = {file: _holds_text(file, encoding) for file in found}
    report_skipped(
        root, [file for file in found if not holds_text[file]], "what is hidden or not text"
    )
    if not any(holds_text.values()):
        raise InputError(f"There are no corpus files at {path}. Give a file, a folder or a glob.")
    return [file for file in found if holds_text[file]]


def _walk(paths: list[Path], visited: set[Path]) -> Iterator[Path]:
    """Unlike ``rglob``, this follows links, and is not silent on a folder that it cannot list."""
    for path in paths:
        if is_clutter(path) or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
            yield path
        elif path.resolve() not in visited:
            visited.add(path.resolve())
            yield from _walk(sorted(path.iterdir()), visited)


def _holds_text(path: Path, encoding: str | None) -> bool:
    return not is_clutter(path) and (path.suffix == ".spacy" or is_text_file(path, encoding))


def _is_path(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if not 0 < len(item) < _MAX_PATH or "\0" in item:
        return False
    # Unlike Path's, this expanduser does not raise for a text that begins with a tilde.
    return (_is_bare(item) and "*" in item) or os.path.lexists(os.path.expanduser(item))  # noqa: PTH111


def _is_like_a_path(item: object) -> bool:
    return isinstance(item, str) and len(item) < _MAX_PATH and bool(_LIKE_A_PATH.fullmatch(item))


def _is_bare(item: object) -> bool:
    return isinstance(item, str) and len(item.split(maxsplit=1)) == 1
