"""Which columns of a tagged file hold its tokens, its tags, and the numbers around them."""

import logging
import re
from itertools import groupby, pairwise
from pathlib import Path

from oov_vectors.io.delimited import Row, as_number

logger = logging.getLogger(__name__)

ENTITY_TAG = re.compile(r"O|[BIESLU]-.+|[BI]")
NUMBER = re.compile(r"\d{1,18}([-.]\d{1,18})*")
"""Of a sentence or a token, or of both, as ``3-12`` is."""

_CHUNK_TAGS = {f"{part}-{chunk}" for part in "BIS" for chunk in ("NP", "VP", "NC", "VC")}

Blocks = list[list[str]]
"""A column's values, in the groups that blank lines make."""


def content_columns(sentences: list[list[Row]]) -> range:
    """Those that are left without the numbers and names of sentences and tokens, at either side."""
    start, stop = 0, len(sentences[0][0].fields)
    while stop - start > 2 and _is_position(_blocks(sentences, start)):
        start += 1
    while stop - start > 2 and _only_rises(_blocks(sentences, stop - 1)):
        stop -= 1
    return range(start, stop)


def token_and_tag(rows: list[Row], columns: range) -> tuple[int, int]:
    """The first and the last of the columns, unless they are plainly the reverse."""
    first, last = columns[0], columns[-1]
    left, right = _values(rows, first), _values(rows, last)
    only_left_has_entity_tags = _are_entity_tags(left) and not _are_entity_tags(right)
    is_reversed = only_left_has_entity_tags or len(right) > 2 * len(left)
    return (last, first) if is_reversed else (first, last)


def outermost_entities(path: Path, rows: list[Row], text: int, label: int) -> int:
    """The column to read in place of ``label``, if that holds nested or predicted entities.

    Those come after the main ones, while chunks, whose tags have the same form, come before.
    """
    layers = []
    for column in range(label, text, -1):
        tags = _values(rows[1:], column)
        if not _are_entity_tags(tags) or (column != label and tags & _CHUNK_TAGS):
            break
        if tags != {"O"} or rows[0].fields[column].startswith(("B-", "I-", "S-", "U-")):
            layers.append(column)
    if layers and layers[-1] != label:
        logger.warning(
            "%s has entities in several columns. Reading column %d; --label-column takes another.",
            path,
            layers[-1] + 1,
        )
    return layers[-1] if layers else label


def cut_at_new_sentences(rows: list[Row], column: int) -> list[list[Row]]:
    """Cut where a sentence's number or name changes, or where the tokens' numbers start again."""
    values = [row.fields[column] for row in rows]
    is_per_token = 2 * sum(b not in ("", a) for a, b in pairwise(values)) >= len(rows)
    sentences, current = [rows[:1]], values[0]
    for row, value in zip(rows[1:], values[1:], strict=True):
        if value and (_place(value) <= _place(current) if is_per_token else value != current):
            sentences.append([])
        current = value or current
        sentences[-1].append(row)
    return sentences


def _blocks(sentences: list[list[Row]], column: int) -> Blocks:
    blocks = [[row.fields[column] for row in sentence] for sentence in sentences]
    if len(blocks[0]) > 1 and not NUMBER.fullmatch(blocks[0][0]) and blocks[0][0] != blocks[0][1]:
        del blocks[0][0]  # it may be a heading
    return blocks


def _is_position(blocks: Blocks) -> bool:
    """No text is nearly all numbers."""
    values = [value for block in blocks for value in block]
    n_numbers = sum(bool(NUMBER.fullmatch(v)) or as_number(v) is not None for v in values)
    return n_numbers > 0.9 * len(values) or _names_sentences(blocks)


def _only_rises(blocks: Blocks) -> bool:
    """Whether these are numbers that never fall, as numbered tags would."""
    values = [value for block in blocks for value in block]
    return all(map(NUMBER.fullmatch, values)) and sorted(values, key=_place) == values


def _names_sentences(blocks: Blocks) -> bool:
    """Whether each value stands on a run of rows, or on the run's first, and does not return."""
    runs = [[value for value, _ in groupby(filter(None, block))] for block in blocks]
    are_long = 2 * sum(map(len, runs)) <= sum(map(len, blocks))
    are_tags = _are_entity_tags({value for names in runs for value in names})
    return are_long and not are_tags and all(len(set(names)) == len(names) for names in runs)


def _place(number: str) -> list[int]:
    """What orders numbers, also those in several parts."""
    return [int(part) for part in re.findall(r"\d{1,18}", number)]


def _values(rows: list[Row], column: int) -> set[str]:
    return {row.fields[column] for row in rows}


def _are_entity_tags(values: set[str]) -> bool:
    return all(map(ENTITY_TAG.fullmatch, values))
