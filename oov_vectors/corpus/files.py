"""A corpus's files, and the texts in them: lines, JSON, a column of CSV, or spaCy documents."""

import glob
import json
import logging
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._util.packages import require_package
from .._util.wording import counted, listed
from ..errors import InputError
from ..io.compression import archive_holding
from ..io.delimited import Line, find_separator, numbered, quoted_rows, split_rows
from ..io.files import is_text_file, read_json, read_lines
from ..io.folders import is_clutter, report_skipped
from .passages import Lines

logger = logging.getLogger(__name__)

_MAX_PATH = 1000
_LIKE_A_PATH = re.compile(
    r"(?!\w+://)([!-~]*[/\\][!-~]*|\S*\*\S*|(\S+|.*[/\\].*)\.(txt|[ct]sv|(nd)?jsonl?|spacy|gz|bz2|xz|zip))",
    re.IGNORECASE,
)
_JSON_START = re.compile(r'\s*(\[\s*\{\s*"|(\[\s*\{?|\{)\s*$)')
_NOT_JSON = object()


def texts_in(path: Path, text_field: Sequence[str], encoding: str | None) -> Iterator[Any]:
    """The file's paragraphs, token lists or documents."""
    if path.suffix == ".spacy":
        yield from read_doc_bin(path)
        return
    options: dict[str, Any] = {
        "encoding": encoding,
        "errors": "replace",
        "option": "--text-encoding",
    }
    lines = (line for line in numbered(read_lines(path, **options)) if line.text.strip())
    if (first := next(lines, None)) is None:
        return
    every_line = chain([first], lines)
    suffixes = set(map(str.lower, path.suffixes))
    is_array = _JSON_START.match(first.text) and path.is_file()  # a pipe cannot be read again
    is_record = isinstance(_parsed(first.text), dict)
    records: Iterable[tuple[str, Any]]
    if is_record or (suffixes & {".jsonl", ".ndjson"} and not is_array):
        records = ((f"line {number}", _parsed(text)) for number, text in every_line)
    elif is_array or ".json" in suffixes:
        whole = read_json(path, **options)
        items = whole if isinstance(whole, list) else [whole]
        records = ((f"record {number}", item) for number, item in enumerate(items, 1))
    elif suffixes & {".csv", ".tsv"} and (rows := _csv_records(path, first, lines, text_field[0])):
        records = rows
    else:
        yield from (Lines(text) for _, text in every_line)
        return
    yield from _texts_of(path, records, text_field)


def _texts_of(
    path: Path, records: Iterable[tuple[str, Any]], fields: Sequence[str]
) -> Iterator[Any]:
    n_empty = 0
    for place, record in records:
        text = record
        if isinstance(record, dict):
            values = [record.get(name, _NOT_JSON) for name in fields]
            text = "\n".join(values) if all(isinstance(v, str) for v in values) else values[0]
        if text is None:
            n_empty += 1
        elif isinstance(text, str | list):
            yield text
        else:
            raise InputError(
                f"{path}, {place}: this is not a record with text under {listed(fields)}. "
                "Mend it, or name the field with --text-field."
            )
    if n_empty:
        logger.warning("%s: skipping %s with no text.", path, counted(n_empty, "record"))


def _csv_records(
    path: Path, header: Line, lines: Iterator[Line], field: str
) -> Iterator[tuple[str, Any]] | None:
    """The values under this heading, or None and a notice if there is no such column."""
    separator = find_separator([header], 2, "\t;,|")
    [(_, headings)] = split_rows(path, [header], separator)
    headings = [field if name.lower() == field.lower() else name for name in headings]
    if field not in headings:
        logger.warning(
            "%s has no column %r, so it is read as plain text. "
            "If its first line is a header, choose from %s with --text-field.",
            path,
            field,
            listed(headings),
        )
        return None
    rows = quoted_rows(path, lines, separator, multiline=True)
    return ((f"line {n}", dict(zip(headings, fields, strict=False))) for n, fields in rows)


def _parsed(text: str) -> Any:
    try:
        # pandas gives a missing text as NaN.
        return json.loads(text.removeprefix("\ufeff"), parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return _NOT_JSON


if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


def read_doc_bin(path: Path, vocab: "Vocab | None" = None) -> Iterator["Doc"]:
    """The file's documents, in the given vocab or a new one."""
    require_package("spacy", f"Reading {path}")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        yield from DocBin().from_disk(path).get_docs(Vocab() if vocab is None else vocab)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or is not a spaCy DocBin. Write it with DocBin.to_disk."
        ) from error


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
    return not is_clutter(path) and (path.suffix == ".spacy" or is_text_file(path, encoding))


def _may_be_path(item: object) -> bool:
    if not isinstance(item, str) or len(item) > _MAX_PATH:
        return isinstance(item, os.PathLike)
    # Unlike Path's, this expanduser does not raise for a text that begins with a tilde.
    return bool(_LIKE_A_PATH.fullmatch(item)) or os.path.lexists(os.path.expanduser(item))  # noqa: PTH111
