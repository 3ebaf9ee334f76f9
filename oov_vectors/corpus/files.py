"""A corpus file's format, and the passages in it."""

import json
import logging
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .._util.packages import require_package
from .._util.wording import listed
from ..errors import InputError
from ..io.compression import Meter
from ..io.delimited import Line, find_separator, numbered, quoted_rows, split_rows
from ..io.files import read_json, read_lines
from ..io.parquet import is_parquet, read_parquet
from . import treebanks
from .markup import PAGE_START
from .passages import Page, Passage, Prose, Tokens, Treebank
from .records import Record, passages_of

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

logger = logging.getLogger(__name__)

_HEAD_LINES = 100
_MAX_HEADER_ROW = 6
_JSON_START = re.compile(r'\s*(\[\s*\{\s*"|(\[\s*\{?|\{)\s*$)')
_JSON = json.JSONDecoder(parse_constant=lambda _: None)  # pandas gives a missing text as NaN
_NOT_JSON = object()


def passages_in(
    path: Path, fields: Sequence[str], encoding: str | None, meter: Meter
) -> Iterable[Passage | Prose]:
    """:param fields: Those of a record that hold its text."""
    if path.suffix == ".spacy":
        return map(Tokens.of_doc, read_doc_bin(path))
    if is_parquet(path):
        rows = enumerate(read_parquet(path, fields, "--text-field", meter), 1)
        return passages_of(path, ((f"row {number}", row) for number, row in rows), fields)

    options: dict[str, Any] = {
        "encoding": encoding,
        "errors": "replace",
        "option": "--text-encoding",
    }
    rest = read_lines(path, meter=meter, **options)
    head = list(islice(rest, _HEAD_LINES))
    lines = chain(head, rest)
    filled = (line for line in numbered(lines) if line.text.strip())
    first = next((line for line in numbered(head) if line.text.strip()), Line(0, ""))
    suffixes = set(map(str.lower, path.suffixes))
    is_array = _JSON_START.match(first.text) and path.is_file()  # a pipe cannot be read again

    if isinstance(_parsed(first.text), dict) or (suffixes & {".jsonl", ".ndjson"} and not is_array):
        return passages_of(path, ((f"line {n}", _parsed(text)) for n, text in filled), fields)
    if is_array or (".json" in suffixes and first.text):
        whole = read_json(path, **options)
        items = enumerate(whole if isinstance(whole, list) else [whole], 1)
        return passages_of(path, ((f"record {n}", item) for n, item in items), fields)
    if suffixes & {".html", ".htm", ".xhtml"} or PAGE_START.match("\n".join(head)):
        return _pages(lines)
    if ".conllu" in suffixes or treebanks.is_conllu(head):
        return (Treebank(str(path), sentences) for sentences in treebanks.documents_in(lines))
    if ".conll" in suffixes or treebanks.is_tagged(head):
        return map(Tokens.of_lists, treebanks.tagged_sentences(lines))
    if suffixes & {".csv", ".tsv"} and (header := _header(path, head, fields)):
        return passages_of(path, _csv_records(path, filled, header), fields)
    return [Prose(lines)]


def _pages(lines: Iterable[str]) -> Iterator[Page]:
    """A crawl may have many in one file."""
    held = []
    for line in lines:
        held.append(line)
        if line.rstrip()[-7:].lower() == "</html>":
            yield Page("\n".join(held))
            held = []
    yield Page("\n".join(held))


class _Header(NamedTuple):
    number: int
    separator: str
    headings: list[str]


def _header(path: Path, head: list[str], fields: Sequence[str]) -> _Header | None:
    """The first row that names a field, perhaps below a title; or None and a notice."""
    as_given, rows = {name.lower(): name for name in fields}, []
    for line in islice((line for line in numbered(head) if line.text.strip()), _MAX_HEADER_ROW):
        separator = find_separator([line], 2, "\t;,|")
        with suppress(InputError):  # a title need not be CSV
            [(_, names)] = split_rows(path, [line], separator)
            rows.append(headings := [as_given.get(name.lower(), name) for name in names])
            if not set(fields).isdisjoint(headings) and (
                len(rows) == 1 or len(names) > len(rows[0])
            ):
                return _Header(line.number, separator, headings)
    if any(map(str.strip, head)):
        logger.warning(
            "%s has no column %s, so it is read as plain text. "
            "If its first line is a header, choose from %s with --text-field.",
            path,
            listed(fields),
            listed(rows[0] if rows else []),
        )
    return None


def _csv_records(path: Path, lines: Iterable[Line], header: _Header) -> Iterator[Record]:
    body = (line for line in lines if line.number > header.number)
    for number, values in quoted_rows(path, body, header.separator, multiline=True):
        yield f"line {number}", dict(zip(header.headings, values, strict=False))


def _parsed(text: str) -> Any:
    try:
        return _JSON.decode(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return _NOT_JSON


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
