"""Which files a corpus's paths, folders and globs stand for."""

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
from ..io.parquet import is_parquet

_MAX_PATH = 1000
_LIKE_A_PATH = re.compile(
    r"(?!\w+://)([!-~]*[/\\][!-~]*|\S*\*\S*"
    r"|(\S+|.*[/\\].*)\.(txt|[ct]sv|(nd)?jsonl?|spacy|html?|conllu?|parquet|gz|bz2|xz|zst|zip))",
    re.IGNORECASE,
)


def are_paths(items: Sequence[Any]) -> bool:
    """Whether a list holds paths, some of which may be misspelt, and not texts."""
    if all(map(_may_be_path, items)):
        return True
    are_bare = all(_may_be_path(i) or (isinstance(i, str) and " " not in i) for i in items)
    return are_bare and any(os.path.isfile(os.path.expanduser(i)) for i in items)  # noqa: PTH111, PTH113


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
        raise InputError(
            f"There are no corpus files at {path}. Give a file, a folder or a glob, "
            "and name an unusual encoding with --text-encoding."
        )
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
    return not is_clutter(path) and (
        path.suffix == ".spacy" or is_parquet(path) or is_text_file(path, encoding)
    )


def _may_be_path(item: object) -> bool:
    if not isinstance(item, str) or len(item) > _MAX_PATH:
        return isinstance(item, os.PathLike)
    # Unlike Path's, this expanduser does not raise for a text that begins with a tilde.
    return bool(_LIKE_A_PATH.fullmatch(item)) or os.path.lexists(os.path.expanduser(item))  # noqa: PTH111
