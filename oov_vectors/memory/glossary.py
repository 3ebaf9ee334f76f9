"""Terms with their definitions or other names, from a mapping or a file as people keep one."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from .._util.limits import MAX_KEY_LENGTH, collection
from .._util.wording import quoted
from ..errors import InputError
from ..io import delimited
from ..io.files import read_json, read_lines

GlossarySource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]
Glossary: TypeAlias = dict[str, list[str]]
"""Each term's definitions and other names; none if it stands alone."""

_OPTION = "--text-encoding"
_TERM_HEADING = re.compile(r"(?i)(term|word|name|abbreviation|acronym|entry|headword|phrase)s?")
_TEXT_HEADING = re.compile(
    r"(?i).*(defin|meaning|descri|expla|expansion|gloss|synonym|alias|name|form|stands).*"
)


def as_glossary(source: GlossarySource | None, *, encoding: str | None = None) -> Glossary:
    """:param source: A file; a mapping from terms to texts; or a list of terms, rows or records."""
    where: object = "The glossary"
    if isinstance(source, str | os.PathLike):
        where = path = Path(source)
        source = _read(path, encoding)
        if not source:
            raise InputError(f"{path} has no terms. Put a term and its definition on each line.")
    glossary: Glossary = {}
    for term, *texts in _entries(() if source is None else source, where):
        if not isinstance(term, str) or len(term) > MAX_KEY_LENGTH:
            raise InputError(f"{where} has {term!r:.40} for a term. Give a word or a phrase.")
        if term := term.strip():
            glossary[term] = list(dict.fromkeys([*glossary.get(term, []), *_texts(texts, where)]))
    return glossary


def _entries(source: Any, where: object) -> Iterator[list[Any]]:
    """Each term, followed by whatever describes it."""
    if isinstance(source, Mapping):
        yield from map(list, source.items())
        return
    for entry in collection(source, f"{where} must map terms to definitions, or list them"):
        if isinstance(entry, Mapping):
            yield [list(entry.values())[column] for column in _columns(list(map(str, entry)))]
        else:
            yield list(entry) if isinstance(entry, list | tuple) and entry else [entry]


def _texts(values: Iterable[Any], where: object) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield from filter(None, [" ".join(value.split())])
        elif isinstance(value, Mapping):
            yield from _texts((v for k, v in value.items() if _TEXT_HEADING.fullmatch(k)), where)
        elif isinstance(value, list | tuple):
            yield from _texts(value, where)
        elif value is not None and value == value:  # pandas has NaN for an empty cell
            raise InputError(f"{where} has {value!r:.40} for a definition. Give text, or nothing.")


def _columns(headings: list[str]) -> list[int]:
    """The terms' column, and then those that describe them: not a source, a date or an id."""
    first = next((n for n, text in enumerate(headings) if _TERM_HEADING.fullmatch(text)), 0)
    others = [n for n in range(len(headings)) if n != first]
    return [first, *([n for n in others if _TEXT_HEADING.fullmatch(headings[n])] or others)]


def _read(path: Path, encoding: str | None) -> Any:
    if ".json" in path.suffixes:
        return read_json(path, encoding=encoding, option=_OPTION)
    if ".jsonl" not in path.suffixes:
        return _rows(path, encoding)
    lines = filter(str.strip, read_lines(path, encoding=encoding, option=_OPTION))
    try:
        return [json.loads(line) for line in lines]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: {quoted(error.doc)} is not valid JSON. Mend it.") from error


def _rows(path: Path, encoding: str | None) -> list[list[str]]:
    texts = read_lines(path, encoding=encoding, option=_OPTION)
    lines = list(delimited.numbered(text.removeprefix("\ufeff") for text in texts))
    rows = delimited.split_rows(path, lines, _separator(path, lines), multiline=True)
    rows = delimited.below_title(path, [row for row in rows if row.fields])
    rows = delimited.with_index_heading(rows)
    if rows and delimited.has_index(rows):
        rows = [delimited.Row(number, fields[1:] or [""]) for number, fields in rows]
    if not rows or not any(map(_TERM_HEADING.fullmatch, rows[0].fields)):
        return [row.fields for row in rows]
    headings = rows[0].fields
    if wider := next((row for row in rows if len(row.fields) > len(headings)), None):
        raise InputError(
            f"{path}, line {wider.number}: {quoted(wider.fields[-1])} has no heading above it. "
            "Put a definition that holds the separator in quotes."
        )
    cells = ([*fields, *[""] * len(headings)] for _, fields in rows[1:])
    columns = _columns(headings)
    return [[row[column] for column in columns] for row in cells]


def _separator(path: Path, lines: list[delimited.Line]) -> str:
    """The one that ends most terms. Definitions hold any, and many terms may stand alone."""
    unquoted = (re.sub(r'"[^"]*"', "", line.text) for line in lines)
    found = (re.search("\t", text) or re.search("[;,|]", text) for text in unquoted)
    firsts = [separator[0] for separator in found if separator]
    return "\t" if ".tsv" in path.suffixes else max("\t;,|", key=firsts.count)
