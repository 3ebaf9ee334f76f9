"""The words of files with a token on each line: CoNLL-U, and CoNLL's tagged columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from .._util.packages import require_package
from ..errors import InputError
from ..io.delimited import Line, cut

_CONLLU_TOKEN = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}\s*")
_TAG = r"(?:O|[BIESLU]-\S+)"
_TAG_LAST = re.compile(rf"\S+([ \t]\S+){{0,3}}[ \t]{_TAG}\s*")
_TAG_FIRST = re.compile(rf"{_TAG}\t\S+\s*")
_N_COLUMNS = 10
_FIELDS = ["id", "form", *(f"column_{n}" for n in range(3, _N_COLUMNS)), "misc"]  # two are parsed
_MAX_SENTENCES = 1000  # in a document, since a file may mark only its first


def is_conllu(head: Sequence[str]) -> bool:
    first = next((line for line in head if line.strip() and not line.startswith("#")), "")
    return first.startswith(("1\t", "1-")) and bool(_CONLLU_TOKEN.fullmatch(first))


def is_tagged(head: Sequence[str]) -> bool:
    """Whether each line is a token with an entity tag such as ``B-PER`` or ``O``."""
    filled = [line for line in head if line.strip()]
    return len(filled) > 2 and any(all(map(p.fullmatch, filled)) for p in (_TAG_LAST, _TAG_FIRST))


def tagged_sentences(lines: Iterable[str]) -> Iterator[list[str]]:
    for _, text in _sentences(lines):
        rows = text.split("\n")
        column = (
            -1
            if all(map(_TAG_FIRST.fullmatch, rows)) and not all(map(_TAG_LAST.fullmatch, rows))
            else 0
        )
        tokens = (cut(row, " ")[column] for row in rows)
        yield [token for token in tokens if token != "-DOCSTART-"]


def documents_in(lines: Iterable[str]) -> Iterator[list[Line]]:
    """CoNLL-U's sentences, unparsed. Each is a document of its own until one is marked."""
    held: list[Line] = []
    is_marked = False
    for sentence in _sentences(lines):
        begins = "# newdoc" in sentence.text
        if held and (begins or not is_marked or len(held) >= _MAX_SENTENCES):
            yield held
            held = []
        held.append(sentence)
        is_marked |= begins
    yield held


def written_tokens(path: str, sentence: Line) -> list[tuple[str, bool]]:
    """Each token as the text has it, so *zum* and not *zu dem*, and whether a space follows."""
    require_package("conllu", f"Reading {path}")
    from conllu.exceptions import ParseException
    from conllu.parser import parse_line

    tokens, covered = [], 0
    for number, line in enumerate(sentence.text.split("\n"), sentence.number):
        if line.startswith("#"):
            continue
        try:
            token = parse_line(line.rstrip(), _FIELDS)
        except ParseException as error:
            raise InputError(f"{path}, line {number}: this is not CoNLL-U. Mend it.") from error
        match token["id"]:
            case (_, "-", last):
                covered = last
            case int(place) if place > covered:
                pass
            case _:  # a part of the last token, or a word that is only implied
                continue
        tokens.append((token["form"], (token.get("misc") or {}).get("SpaceAfter") != "No"))
    return tokens


def _sentences(lines: Iterable[str]) -> Iterator[Line]:
    """Each run of filled lines, with the number of its first."""
    for is_filled, group in groupby(enumerate(lines, 1), lambda line: bool(line[1].strip())):
        if is_filled:
            numbers, texts = zip(*group, strict=True)
            yield Line(numbers[0], "\n".join(texts))
