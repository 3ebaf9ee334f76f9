"""Terms with their definitions or other names, from a mapping or a file as people keep one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeAlias

from .._util.limits import MAX_KEY_LENGTH, collection
from .._util.wording import listed, quoted
from ..errors import InputError, logger
from ..io.delimited import SEPARATORS, read_sheet
from ..io.files import Line, numbered_lines
from ..io.records import is_json, json_records

GlossarySource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]
Glossary: TypeAlias = dict[str, list[str]]
"""Each term's definitions and other names; none if it stands alone."""

# Over headings in plain words. The last word says what a column holds, as "term id" shows.
_TERM = re.compile(
    r"(?!related|parent|broader|narrower|alt|other)(\w+ )?"
    r"(term|headword|word|phrase|abbreviation|acronym|short form|pref\w* (label|name))( name)?"
)
_MAYBE_TERM = re.compile(r"name|entry|concept|label|title")
_DEFINITION = re.compile(
    r"(\w+ )?(definition|meaning|description|explanation|expansion|gloss|synonym|alias)( text)?"
    r"|(alt\w*|other|full|long|expanded) (form|label|name|term)|name|stands for|aka|also known as"
)
_WRAPPER = re.compile(r"(?i)terms|glossary|entries|abbreviations|acronyms")
_DELIMITED = re.compile(r"[\t;|]|,(?!\d)")  # not the comma of 1,2-dichloroethane
_REMARK = re.compile(r"# |\|[ :]*---")
_PROSE_TERM = re.compile(
    r"^(?:[-*•] )?\**(.{1,200}?)\**(?:(?::\**|\s[-–—=])(?:\s+|$)|:(?=\w+ )|：\s*)"
)


@dataclass(frozen=True)
class Headings:
    """Those of the terms' and the definitions' columns, where the user names them."""

    term: str | None = None
    definitions: Sequence[str] = ()

    def knows(self, heading: str) -> bool:
        # "marketing term" is likelier to be a definition than a heading.
        is_prose = re.fullmatch(r"(?![Ss]hort |[Ll]ong |[Tt]erm )\w+ [a-z]+", heading)
        is_usual = any(_matches(kind, heading) for kind in (_TERM, _MAYBE_TERM, _DEFINITION))
        return (is_usual and not is_prose) or heading in (self.term, *self.definitions)

    def choose(self, names: list[str], where: object) -> list[str]:
        """The terms' heading, and then those of what names or defines them."""
        if missing := [n for n in (self.term, *self.definitions) if n and n not in names]:
            raise InputError(f"{where} has no column {listed(missing)}. It has {listed(names)}.")
        free = [name for name in names if name not in self.definitions]
        others = [name for name in free if not _matches(_DEFINITION, name)]
        terms = [name for kind in (_TERM, _MAYBE_TERM) for name in free if _matches(kind, name)]
        if not (term := self.term or next(iter(terms), None)):
            if len(others) != 1 and (len(names) != 2 or not others):
                raise InputError(
                    f"{where}: the terms could be under any of {listed(names)}. "
                    "Name their column with --term-column, or head it `term`."
                )
            term = others[0]
        rest = [name for name in names if name != term]
        usual = [name for name in rest if _matches(_DEFINITION, name) or _matches(_TERM, name)]
        texts = self.definitions or usual or (rest if len(rest) == 1 and not terms else [])
        logger.warning(
            "%s: reading terms from %s, and definitions from %s. "
            "--term-column and --definition-column name others.",
            where,
            quoted(term),
            listed(texts, at_most=20) or "no column",
        )
        return [term, *texts]


def as_glossary(
    source: GlossarySource | None, *, encoding: str | None = None, headings: Headings | None = None
) -> Glossary:
    """:param source: A file; a mapping from terms to texts; or a list of terms, rows or records."""
    where: object = "The glossary"
    glossary: Glossary = {}
    headings = headings or Headings()
    try:
        if isinstance(source, str | os.PathLike):
            where = path = Path(source)
            source = _read(path, encoding, headings)
        for term, *texts in _entries(() if source is None else source, where, headings):
            if not isinstance(term, str) or len(term) > MAX_KEY_LENGTH:
                raise InputError(f"{where} has {term!r:.40} for a term. Give a word or a phrase.")
            definitions = [*glossary.get(term.strip(), []), *_texts(texts, where)]
            if term.strip():
                glossary[term.strip()] = list(dict.fromkeys(definitions))
            elif definitions:
                logger.warning("%s: skipping %s, which has no term.", where, listed(definitions))
    except RecursionError:
        raise InputError(f"{where} is too deeply nested. Map each term to its texts.") from None
    if isinstance(where, Path) and not glossary:
        raise InputError(f"{where} has no terms. Put a term and its definition on each line.")
    return glossary


def _entries(source: Any, where: object, headings: Headings) -> Iterator[list[Any]]:
    """Each term, followed by whatever describes it."""
    if isinstance(source, Mapping):
        yield from map(list, source.items())
        return
    entries = list(collection(source, f"{where} must map terms to definitions, or list them"))
    names = dict.fromkeys(name for e in entries if isinstance(e, Mapping) for name in map(str, e))
    chosen = headings.choose(list(names), where) if names else ["term"]
    for entry in entries:
        if isinstance(entry, Mapping):
            yield [{str(name): v for name, v in entry.items()}.get(name) for name in chosen]
        else:
            yield list(entry) if isinstance(entry, list | tuple) and entry else [entry]


def _texts(values: Iterable[Any], where: object) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield from filter(None, [" ".join(value.split())])
        elif isinstance(value, Mapping):
            yield from _texts((v for k, v in value.items() if _matches(_DEFINITION, k)), where)
        elif isinstance(value, list | tuple):
            yield from _texts(value, where)
        elif value is not None and value == value:  # pandas has NaN for an empty cell
            raise InputError(f"{where} has {value!r:.40} for a definition. Give text, or nothing.")


def _matches(kind: re.Pattern[str], heading: str) -> bool:
    """Whether it is of that kind without its namespace, language, remark, number and plural."""
    bare = re.sub(r"^[a-z]+:(?=\w)|@.*|\(.*|[_ ](en|de|fr|es)$", "", str(heading)[:100])
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare))).lower()
    return any(kind.fullmatch(words.removesuffix(ending)) for ending in ("", "s", "es"))


def _read(path: Path, encoding: str | None, headings: Headings) -> Any:
    lines = numbered_lines(path, encoding, "--text-encoding")
    if is_json(path, lines):
        values = [value for _, value in json_records(path, lines)]
        is_object = "".join(text for _, text in lines).lstrip().startswith("{")
        is_whole = is_object and len(values) == 1 and ".jsonl" not in path.suffixes
        return _unwrapped(values[0], headings) if is_whole else values
    lines = _with_tabs(path, [line for line in lines if not _REMARK.match(line.text)])
    n_delimited = sum(bool(_DELIMITED.search(text)) for _, text in lines)
    is_tsv = ".tsv" in path.suffixes and 2 * n_delimited <= len(lines)
    separators = "\t" if is_tsv or not (n_delimited or ".csv" in path.suffixes) else SEPARATORS
    sheet = read_sheet(path, lines, headings.knows, 1, separators)
    rows = [row for row in sheet.cells() if row.fields]
    if not sheet.headings and headings == Headings():
        if rows and rows[0].fields[1:]:  # a header in another language looks like any entry
            first = quoted(rows[0].fields[0])
            logger.warning("%s: %s is a term, unless --term-column names a heading.", path, first)
        return [row.fields for row in rows]
    names = [sheet.heading(n) for n in range(min(sheet.columns, default=0), sheet.width)]
    if wider := next((row for row in rows if len(row.fields) > len(names)), None):
        raise sheet.ragged(wider)
    return [dict(zip_longest(names, row.fields)) for row in rows]


def _with_tabs(path: Path, lines: list[Line]) -> list[Line]:
    """Put a tab in the lines of a glossary that is written as ``TKI: meaning``."""
    if rule := next((line for line in lines if re.match(r'[^"\t:]*=>', line.text)), None):
        raise InputError(
            f"{path}, line {rule.number}: this is a rule for Solr. "
            "Write the term first, and then its other names, with commas between them."
        )
    tabbed = [Line(number, _PROSE_TERM.sub("\\1\t", text, count=1)) for number, text in lines]
    firsts = [found[0] for _, text in tabbed if (found := _DELIMITED.search(text))]
    n_defined = firsts.count("\t")
    is_prose = 2 * n_defined > len(firsts) and 4 * n_defined > sum(bool(t) for _, t in lines)
    return tabbed if is_prose and not any("\t" in text for _, text in lines) else lines


def _unwrapped(value: Any, headings: Headings) -> Any:
    """The entries of a JSON object, which may be a wrapper or any of pandas' layouts."""
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("term"), str) and "definition" in value:
        return [value]
    parts = {key: part for key, part in value.items() if isinstance(part, dict | list)}
    if {"columns", "data"} <= parts.keys() and all(isinstance(r, list) for r in parts["data"]):
        return [dict(zip(map(str, parts["columns"]), row, strict=False)) for row in parts["data"]]
    is_by_id = all(isinstance(part, dict) and "term" in part for part in value.values())
    if is_by_id or ("0" in value and all(map(str.isdecimal, value))):
        return list(value.values())
    has_lists = any(isinstance(part, list) for part in parts.values())  # as synonyms are
    is_frame = len(parts) == len(value) > 1 and len(set(map(len, parts.values()))) == 1
    if is_frame and sum(map(headings.knows, parts)) >= (2 if has_lists else 1):
        records: dict[object, dict[str, Any]] = {}
        for name, part in parts.items():
            for row, cell in part.items() if isinstance(part, dict) else enumerate(part):
                index = {} if str(row).isdecimal() else {"entry": row}
                records.setdefault(row, index)[name] = cell
        return list(records.values())
    for key, part in parts.items():
        holds_records = isinstance(part, list) and any(map(_is_record, part))
        if holds_records or _WRAPPER.fullmatch(key) or (len(value) == 1 and headings.knows(key)):
            return _unwrapped(part, headings)
    return value


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and any(_matches(_TERM, key) for key in value)
