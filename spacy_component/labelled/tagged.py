"""Sentences with a tag on each token: CoNLL columns, CoNLL-U, or ``token:TAG`` items."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from oov_vectors._util.wording import quoted
from oov_vectors.errors import InputError, logger
from oov_vectors.io.conll import ENTITY_TAG, LABEL_HEADING, Conll, are_entity_tags
from oov_vectors.io.delimited import BLANKS, cut
from oov_vectors.io.files import Line, numbered_lines

from .rows import Layout, text_and_label

_ITEM = re.compile(r"(.+):([^:]+)")
_INTENT = " <=> "  # slot-filling sets put a label for the whole sentence after this
_CHUNK_TAGS = {f"{part}-{chunk}" for part in "BIS" for chunk in ("NP", "VP", "NC", "VC")}


class Tagged(NamedTuple):
    """A token, its tag (empty if it has none), and the line that it is on."""

    word: str
    tag: str
    line: int


def read_tagged(path: Path, layout: Layout) -> list[list[Tagged]]:
    lines = numbered_lines(path, layout.encoding)
    filled = [line for line in lines if line.text.strip(BLANKS)]
    if filled and all(_ITEM.fullmatch(item) for line in filled[:20] for item in _items(line)):
        return [list(_read_items(path, line)) for line in filled]
    return _read_columns(Conll(path, lines), layout) if filled else []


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
    return cut(line.text.partition(_INTENT)[0], " ")


def _read_items(path: Path, line: Line) -> Iterator[Tagged]:
    for item in _items(line):
        if not (match := _ITEM.fullmatch(item)):
            raise InputError(
                f"{path}, line {line.number}: {quoted(item)} is not token:TAG, as the items "
                "before it are. Give it a tag."
            )
        yield Tagged(match[1], match[2], line.number)


def _read_columns(file: Conll, layout: Layout) -> list[list[Tagged]]:
    sheet = file.sheet
    if sheet.width < 2:
        raise InputError(
            f"{sheet.path} has no tag column. Put each token on a line of its own, with a tab or a "
            "space before its tag."
        )
    file.text, file.label = layout.columns(sheet, file.text, file.label)
    if not (layout.label_column or LABEL_HEADING.fullmatch(sheet.heading(file.label))):
        file.label = _outermost_entities(file)
    sentences = []
    for rows in file.sentences():
        if file.is_conllu:  # without multiword tokens and empty nodes
            rows = [row for row in rows if not re.fullmatch(r"\d+[-.]\d+", row.fields[0])]
        words = ((row.number, *text_and_label(sheet, row, file.text, file.label)) for row in rows)
        blank = "_" if file.is_conllu else ""
        sentences.append([Tagged(word, "" if tag == blank else tag, n) for n, word, tag in words])
    return list(filter(None, sentences))


def _outermost_entities(file: Conll) -> int:
    """The column to read in place of the label's, if that holds nested or predicted entities.

    Those come after the main ones, while chunks, whose tags have the same form, come before.
    """
    layers: dict[int, bool] = {}  # whether each is empty
    for column in range(file.label, file.text, -1):
        tags = set(file.sheet.values(column))
        if not are_entity_tags(tags) or (layers and tags & _CHUNK_TAGS):
            break
        layers[column] = tags == {"O"}
    outermost = min(layers, key=lambda column: (layers[column], column), default=file.label)
    if outermost != file.label:
        logger.warning(
            "%s has entities in several columns. Reading column %d; --label-column takes another.",
            file.sheet.path,
            outermost + 1,
        )
    return outermost
