"""A corpus file's format, and the passages in it."""

import email.policy
import re
import zlib
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from .._util.packages import require_package
from .._util.wording import listed
from ..errors import InputError
from ..io.compression import Meter, head_of, open_bytes
from ..io.conll import Conll, is_conll
from ..io.delimited import SEPARATORS, Row, read_sheet
from ..io.files import Line, numbered, read_lines
from ..io.records import Record, is_json, is_parquet, json_records, parquet_records
from .markup import PAGE_START, page_text
from .passages import Cleaner, Lines, Passage, Text, Tokens, passages_of

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

_HEAD_LINES = 100
_MAX_SENTENCES = 1000  # in a document, since a treebank may mark only its first


def passages_in(
    path: Path, fields: Sequence[str], encoding: str | None, meter: Meter
) -> Iterable[Passage]:
    """:param fields: Those of a record that hold its text."""
    suffixes = set(map(str.lower, path.suffixes))
    if path.suffix == ".spacy":
        return map(Tokens.of_doc, read_doc_bin(path))
    if ".eml" in suffixes:
        return [_message(path)]
    if is_parquet(head_of(path)):
        return passages_of(path, parquet_records(path, fields, encoding, meter), fields)

    rest = read_lines(
        path, encoding=encoding, errors="replace", option="--text-encoding", meter=meter
    )
    head = list(islice(rest, _HEAD_LINES))
    lines = chain(head, rest)
    if is_json(path, numbered(head)):
        return passages_of(path, json_records(path, numbered(lines)), fields)
    if suffixes & {".html", ".htm", ".xhtml"} or PAGE_START.match("\n".join(head)):
        return _pages(lines)
    if is_conll(path, list(numbered(head))):
        return _treebank(Conll(path, numbered(lines)))
    if suffixes & {".csv", ".tsv"} and any(map(str.strip, head)):
        return passages_of(path, _csv_records(path, head[0], numbered(lines), fields), fields)
    return [Lines(lines)]


def _pages(lines: Iterable[str]) -> Iterator[Text]:
    """A crawl may have many in one file."""
    held = []
    for line in lines:
        held.append(line)
        if line.rstrip()[-7:].lower() == "</html>":
            yield Text(["\n".join(held)], Cleaner.of_page)
            held = []
    yield Text(["\n".join(held)], Cleaner.of_page)


def _csv_records(
    path: Path, first_line: str, lines: Iterable[Line], fields: Sequence[str]
) -> Iterator[Record]:
    as_given = {name.lower(): name for name in fields}
    is_one_column = first_line.strip('" ').lower() in as_given
    separators = SEPARATORS if not is_one_column else "," if ".csv" in path.suffixes else "\t"
    sheet = read_sheet(path, lines, lambda name: name.lower() in as_given, 1, separators)
    names = [as_given.get(name.lower(), name) for name in sheet.headings]
    if set(fields).isdisjoint(names):
        first = names or [field for row in sheet.sample[:1] for field in row.fields]
        raise InputError(
            f"{path} has no column {listed(fields)}. "
            f"Choose from {listed(first)} with --text-field, or add a header."
        )
    for number, values in sheet.regular():
        if values:
            yield f"line {number}", dict(zip(names, values, strict=False))


def _message(path: Path) -> Text:
    """An email's subject and body, without its other headers and its attachments."""
    with open_bytes(path) as stream:
        message = email.message_from_binary_file(stream, policy=email.policy.default)
    texts = [str(message.get("subject", ""))]
    if body := message.get_body(("plain", "html")):
        if not body.get_content_charset():
            body.set_param("charset", "utf-8")
        try:
            text = body.get_content().replace("\r\n", "\n")
        except LookupError as error:
            raise InputError(f"{path} has an {error}. Correct its charset.") from error
        texts.append(page_text(text) if body.get_content_subtype() == "html" else text)
    return Text(texts)


def _treebank(file: Conll) -> Iterator[Passage]:
    """Each sentence is a document of its own, until one is marked."""
    held: list[str] = []
    n_begun = 0
    for rows in file.sentences():
        if not file.is_conllu:
            yield Tokens.of_lists([row.fields[file.text] for row in rows])
            continue
        n_before, n_begun = n_begun, bisect(file.documents, rows[0].number)
        if held and (not n_begun or n_begun > n_before or len(held) >= _MAX_SENTENCES):
            yield Text(held, Cleaner.of_treebank)
            held = []
        held.append(_as_written(rows))
    yield Text(held, Cleaner.of_treebank)


def _as_written(rows: list[Row]) -> str:
    """CoNLL-U's sentence as the text has it, so with *zum* and not *zu dem*."""
    tokens, covered = [], set[str]()
    for _, (place, form, *_, notes) in rows:
        if place not in covered and "." not in place:  # nor is a word that is only implied
            tokens.append(form + ("\0" if "SpaceAfter=No" in notes else " "))
        if found := re.fullmatch(r"(\d{1,4})-(\d{1,4})", place) if "-" in place else None:
            covered = set(map(str, range(int(found[1]), int(found[2]) + 1)))
    return "".join(tokens)[:-1]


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
