"""Which files a corpus's paths, folders and globs stand for."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.compression import archive_holding, head_of
from ..io.files import is_text
from ..io.folders import is_clutter, report_skipped
from ..io.records import is_parquet

_MAX_PATH = 1000
_LIKE_A_PATH = re.compile(
    r"(?!\w+://)([!-~]*[/\\][!-~]*|\S*\*\S*"
    r"|(\S+|.*[/\\].*)\.(txt|[ct]sv|(nd)?jsonl?|spacy|html?|eml|conllu?|parquet|gz|bz2|xz|zst|zip))",
    re.IGNORECASE,
)


def are_paths(items: Sequence[Any]) -> bool:
    """Whether a list holds paths, some of which may be misspelt, and not texts."""
    if all(map(_may_be_path, items)):
        return True
    are_bare = all(_may_be_path(i) or (isinstance(i, str) and " " not in i) for i in items)
    return are_bare and any(os.path.isfile(os.path.expanduser(i)) for i in items)  # noqa: PTH111, PTH113


def files_at(paths: Iterable[Any], fields: Sequence[str], encoding: str | None) -> Iterator[Path]:
    """Each file, and the text files of each folder or glob, with a notice of the others."""
    for path in paths:
        yield from _files_at(Path(path).expanduser(), fields, encoding)


def _files_at(path: Path, fields: Sequence[str], encoding: str | None) -> list[Path]:
    if not path.is_dir() and (path.exists() or archive_holding(path)):
        return [path]
    if path.is_dir():
        root, matches = path, sorted(path.iterdir())
    else:
        root, matches = Path(path.anchor), sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    found = list(dict.fromkeys(_walk(matches, {path.resolve()})))
    holds_text = {file: _holds_text(file, fields, encoding) for file in found}
    skipped = [file for file in found if not holds_text[file]]
    report_skipped(root, skipped, "what is hidden, is not text or has no --text-field")
    if not any(holds_text.values()):
        raise InputError(
            f"There are no corpus files at {path}. Give a file, a folder or a glob, "
            "and name an unusual encoding with --text-encoding."
        )
    return [file for file in found if holds_text[file]]


def _walk(paths: list[Path], visited: set[Path]) -> Iterator[Path]:
    """Unlike ``rglob``, this follows links, and is not silent on a folder that it cannot list."""
    for path in paths:
        if _is_hidden(path) or not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
            yield path
        elif path.resolve() not in visited:
            visited.add(path.resolve())
            yield from _walk(sorted(path.iterdir()), visited)


def _is_hidden(path: Path) -> bool:
    """Spark and its kin keep their books beside the parts, in such as ``_metadata``."""
    parts = ("part[-.]*", "*.parquet", "*=*")
    is_bookkeeping = path.name.startswith("_") and any(any(path.parent.glob(p)) for p in parts)
    return is_clutter(path) or (is_bookkeeping and path.suffix != ".parquet")


def _holds_text(path: Path, fields: Sequence[str], encoding: str | None) -> bool:
    if _is_hidden(path) or path.suffix == ".spacy":
        return not _is_hidden(path)
    head = head_of(path)
    if path.suffix == ".json":
        with suppress(ValueError, RecursionError):  # a lone record may describe the other files
            record = json.loads(head)
            return not isinstance(record, dict) or any(name in record for name in fields)
    if path.suffix in (".csv", ".tsv") and b"\0" not in head:
        return any(
            name.lower() in head.decode(encoding or "utf-8", "replace").lower() for name in fields
        )
    return is_parquet(head) or is_text(head, encoding)


def _may_be_path(item: object) -> bool:
    if not isinstance(item, str) or len(item) > _MAX_PATH:
        return isinstance(item, os.PathLike)
    # Unlike Path's, this expanduser does not raise for a text that begins with a tilde.
    return bool(_LIKE_A_PATH.fullmatch(item)) or os.path.lexists(os.path.expanduser(item))  # noqa: PTH111
