"""Sentences with a tag on each token: CoNLL columns, CoNLL-U, or ``token:TAG`` items."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from oov_vectors._util.wording import quoted
from oov_vectors.errors import InputError
from oov_vectors.io import delimited
from oov_vectors.io.delimited import BLANKS, Line, Row

from .columns import (
    ENTITY_TAG,
    NUMBER,
    content_columns,
    cut_at_new_sentences,
    outermost_entities,
    token_and_tag,
)
from .comments import without_comments
from .rows import Layout, is_header, named_columns, numbered_lines, require_width

_ITEM = re.compile(r"(.+):([^:]+)")
_INTENT = " <=> "  # slot-filling sets put a label for the whole sentence after this
_CONLLU_WIDTH, _CONLLU_FORM, _CONLLU_UPOS = 10, 1, 3
_CONLLU_EXTRA = re.compile(r"\d+[-.]\d+")  # a multiword token or an empty node
_SENTENCE_HEADING = re.compile(r"sent(ence)?[ _]?(#|id|idx|no|number)?", re.IGNORECASE)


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
        if not ENTITY_TAG.fullmatch(tag):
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

    content = content_columns(sentences)
    is_conllu = content.start < 2 and _is_conllu(rows)
    detected = (_CONLLU_FORM, _CONLLU_UPOS) if is_conllu else token_and_tag(rows, content)
    named = named_columns(rows)
    text, label = layout.columns(path, width, *(named or detected))
    header = rows[0] if is_header(rows, text, label) else None
    if not (named or layout.label_column or is_conllu):
        label = outermost_entities(path, rows, text, label)
    if len(sentences) == 1 and not is_conllu:  # so only a column can end its sentences
        for column, heading in enumerate(rows[0].fields):
            is_position = column not in content or (header and _SENTENCE_HEADING.fullmatch(heading))
            if is_position and column not in (text, label):
                sentences = max(sentences, cut_at_new_sentences(rows, column), key=len)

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
    rows = delimited.split_rows(path, without_comments(lines, tokens, separator), separator)
    blocks = groupby(rows, lambda row: bool(row.fields))
    sentences = [list(block) for is_filled, block in blocks if is_filled]
    return [*map(delimited.with_index_heading, sentences[:1]), *sentences[1:]]


def _is_conllu(rows: list[Row]) -> bool:
    """Most rows decide, so that a header cannot."""
    n_numbered = sum(bool(NUMBER.fullmatch(row.fields[0])) for row in rows)
    return len(rows[0].fields) == _CONLLU_WIDTH and 2 * n_numbered > len(rows)
