"""Sentences with a tag on each token: CoNLL columns, CoNLL-U, or ``token:TAG`` items."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from oov_vectors._util.wording import quoted
from oov_vectors.errors import InputError
from oov_vectors.io import delimited
from oov_vectors.io.delimited import BLANKS, Line, Row

from .rows import Layout, is_header, named_columns, numbered_lines, require_width

_ITEM = re.compile(r"(.+):([^:]+)")
_INTENT = " <=> "  # slot-filling sets put a label for the whole sentence after this
_METADATA = re.compile(r"# \S+ = ")
_CONLLU_WIDTH, _CONLLU_FORM, _CONLLU_UPOS = 10, 1, 3
_CONLLU_EXTRA = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node
_SENTENCE_HEADING = re.compile(r"sent(ence)?[ _]?(#|id|idx|no|number)?", re.IGNORECASE)
_TOKEN_NUMBER = re.compile(r"\d{1,9}")
_ENTITY_TAG = re.compile(r"O|[BIESLU]-.+|[BI]")


class Tagged(NamedTuple):
    """A token, its tag (empty if it has none), and the line that it is on."""

    word: str
    tag: str
    line: int


def read_tagged(path: Path, layout: Layout) -> list[list[Tagged]]:
    """A file's sentences."""
    lines = numbered_lines(path, layout)
    filled = [line for line in lines if line.text.strip(BLANKS)]
    if filled and all(_ITEM.fullmatch(item) for line in filled[:20] for item in _items(line)):
        return [list(_read_items(path, line)) for line in filled]
    return _read_columns(path, lines, layout)


def entity_spans(path: Path, sentence: list[Tagged]) -> list[tuple[int, int, str]]:
    """The start, end and type of each entity, from IOB1, IOB2, IOBES or BILUO tags.

    As in the CoNLL scorer, an inside tag with nothing to continue begins an entity.
    """
    spans: list[tuple[int, int, str]] = []
    open_type = None
    for position, (_, tag, line) in enumerate(sentence):
        if not _ENTITY_TAG.fullmatch(tag):
            raise InputError(
                f"{path}, line {line}: {quoted(tag)} is not an entity tag such as O or B-PER. "
                "Mend it, or name the right column with --label-column."
            )
        part, entity_type = tag[0], tag[2:] or "ENTITY"
        if part in "IEL" and entity_type == open_type:
            spans[-1] = (spans[-1][0], position + 1, entity_type)
        elif part != "O":
            spans.append((position, position + 1, entity_type))
        open_type = entity_type if part in "BI" else None
    return spans


def _items(line: Line) -> list[str]:
    return delimited.cut(line.text.partition(_INTENT)[0], " ")


def _read_items(path: Path, line: Line) -> Iterator[Tagged]:
    for item in _items(line):
        if not (match := _ITEM.fullmatch(item)):
            raise InputError(
                f"{path}, line {line.number}: {quoted(item)} is not token:TAG, as the items "
                "before it are. Give it a tag."
            )
        yield Tagged(match[1], match[2], line.number)


def _read_columns(path: Path, lines: list[Line], layout: Layout) -> list[list[Tagged]]:
    sentences = _sentences(path, lines)
    rows = [row for sentence in sentences for row in sentence]
    if not rows:
        return []
    if (width := delimited.usual_width(rows)) < 2:
        raise InputError(
            f"{path} has no tag column. Put each token on a line of its own, with a tab or a "
            "space before its tag."
        )
    require_width(path, rows, width)

    is_numbered = width > 2 and _are_numbered(sentences)
    is_conllu = is_numbered and width == _CONLLU_WIDTH
    detected = (_CONLLU_FORM, _CONLLU_UPOS) if is_conllu else _detect(rows, int(is_numbered))
    text, label = layout.columns(path, width, *(named_columns(rows) or detected))
    header = rows[0] if is_header(rows, text, label) else None
    if header and len(sentences) == 1:
        sentences = _by_sentence_column(rows, besides=(text, label))

    def read(row: Row) -> Tagged:
        word, tag = row.fields[text], row.fields[label]
        if not (word and tag):
            raise InputError(f"{path}, line {row.number}: the token or its tag is empty. Fill it.")
        return Tagged(word, "" if is_conllu and tag == "_" else tag, row.number)

    def is_token(row: Row) -> bool:
        return row is not header and not (is_conllu and _CONLLU_EXTRA.fullmatch(row.fields[0]))

    tagged = ([read(row) for row in sentence if is_token(row)] for sentence in sentences)
    return [sentence for sentence in tagged if sentence]


def _sentences(path: Path, lines: list[Line]) -> list[list[Row]]:
    """The rows between blank lines, without comments and document markers."""
    lines = [Line(number, "" if "-DOCSTART-" in text else text) for number, text in lines]
    plain = [line for line in lines if line.text.strip(BLANKS) and not line.text.startswith("#")]
    separator = delimited.find_separator(plain, 2, "\t;, |")
    tokens = [row for row in delimited.split_rows(path, plain, separator) if row.fields]
    columns = [set(column) for column in zip(*(row.fields for row in tokens[1:]), strict=False)]
    width = delimited.usual_width(tokens)

    def is_comment(line: Line) -> bool:  # tokens can begin with # too
        if not (line.text.startswith("#") and " " in line.text.rstrip(BLANKS)):
            return False
        fields = delimited.trimmed(delimited.cut(line.text, separator))
        if len(fields) != width or _METADATA.match(line.text):
            return True
        return separator == " " and _is_remark(fields, columns)

    rows = delimited.split_rows(path, [line for line in lines if not is_comment(line)], separator)
    blocks = groupby(rows, lambda row: bool(row.fields))
    sentences = [list(block) for is_filled, block in blocks if is_filled]
    return [*map(delimited.with_index_heading, sentences[:1]), *sentences[1:]]


def _is_remark(fields: list[str], columns: list[set[str]]) -> bool:
    """Whether a line such as ``# sentence 1`` has words that no token has in those columns."""
    strange = [f for f, seen in zip(fields[1:], columns[1:], strict=False) if f not in seen]
    if fields[-1].isdecimal() and fields[-1] in strange:
        return True
    is_prose = any(field != field.upper() and not _ENTITY_TAG.fullmatch(field) for field in strange)
    return is_prose and not fields[0].strip("#")


def _by_sentence_column(rows: list[Row], besides: tuple[int, int]) -> list[list[Row]]:
    """Cut the rows wherever a column such as ``sentence_id`` has a new value."""
    headed = [n for n, name in enumerate(rows[0].fields) if _SENTENCE_HEADING.fullmatch(name)]
    if (column := next((n for n in headed if n not in besides), None)) is None:
        return [rows]
    sentences = [rows[:1]]
    for row in rows[1:]:
        if row.fields[column] not in ("", sentences[-1][0].fields[column]):
            sentences.append([])
        sentences[-1].append(row)
    return sentences


def _are_numbered(sentences: list[list[Row]]) -> bool:
    """Whether the first column counts the tokens. Most rows decide, so a header or a gap cannot."""
    n_rows = n_in_step = 0
    for sentence in sentences:
        firsts = [row.fields[0] for row in sentence if not _CONLLU_EXTRA.fullmatch(row.fields[0])]
        numbers = [int(first) for first in firsts if _TOKEN_NUMBER.fullmatch(first)]
        n_rows += len(firsts)
        n_in_step += (numbers[:1] in ([0], [1])) + sum(b == a + 1 for a, b in pairwise(numbers))
    return 2 * n_in_step > n_rows


def _detect(rows: list[Row], first: int) -> tuple[int, int]:
    """The token's and the tag's column: first and last, unless they are plainly the reverse."""
    last = len(rows[0].fields) - 1
    left, right = ({row.fields[column] for row in rows} for column in (first, last))
    only_left_has_entity_tags = _are_entity_tags(left) and not _are_entity_tags(right)
    is_reversed = only_left_has_entity_tags or len(right) > 2 * len(left)
    return (last, first) if is_reversed else (first, last)


def _are_entity_tags(values: set[str]) -> bool:
    return all(map(_ENTITY_TAG.fullmatch, values))
