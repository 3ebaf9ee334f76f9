"""The text of a record, or of an item that a program gives."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._util.wording import counted, listed
from ..errors import InputError
from ..io.records import Record
from .passages import Passage, Text, Tokens

logger = logging.getLogger(__name__)


def passages_of(
    source: object, records: Iterable[Record], fields: Sequence[str]
) -> Iterator[Passage]:
    """A passage for each record, but for those with no text, which are counted in a notice.

    :param source: Its name, for messages.
    """
    n_empty, seen = 0, set[str]()
    for place, record in records:
        values = [record]
        if isinstance(record, Mapping):
            seen.update(present := [name for name in fields if name in record])
            values = [record[name] for name in present]
        filled = [value for value in values if not _is_missing(value)]
        if values and not filled:
            n_empty += 1
        elif (passage := _passage(filled)) is not None:
            yield passage
        else:
            raise InputError(
                f"{source}, {place}: this is not a text, a list of tokens, or a record with one "
                f"under {listed(fields)}. Mend it, or name the field with --text-field."
            )
    if n_empty:
        logger.warning("%s: skipping %s with no text.", source, counted(n_empty, "record"))
    if seen and (unseen := [name for name in fields if name not in seen]):
        logger.warning("%s: no record has %s. Check --text-field.", source, listed(unseen))


def _passage(values: list[Any]) -> Passage | None:
    if len(values) == 1 and isinstance(values[0], str):  # as nearly every record is
        return Text(values)
    if len(values) == 1 and hasattr(values[0], "has_annotation"):
        return Tokens.of_doc(values[0])
    if not values or not all(isinstance(value, str) or _are_strings(value) for value in values):
        return None
    if all(map(_are_tokens, values)):
        return Tokens.of_lists(*values)
    separators = [" " if _are_tokens(value) else "\n\n" for value in values]
    return Text(
        [v if isinstance(v, str) else s.join(v) for v, s in zip(values, separators, strict=True)]
    )


def _are_strings(value: Any) -> bool:
    is_list = isinstance(value, list | tuple | np.ndarray)
    return is_list and all(isinstance(item, str) for item in value)


def _are_tokens(value: str | Sequence[str]) -> bool:
    """Rather than a document's sentences or paragraphs. A few tokens may be phrases."""
    return not isinstance(value, str) and "".join(value).count(" ") <= 3 * len(value)


def _is_missing(value: Any) -> bool:
    """pandas has three ways to say so."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"
