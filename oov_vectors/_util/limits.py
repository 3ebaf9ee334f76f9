"""Input that is refused at once. Each size is far above real use."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from ..errors import InputError, SettingsError

MAX_LINE_LENGTH = 100_000_000
"""Characters in a line of any text file. The text8 corpus is one line of exactly this length."""

MAX_KEY_LENGTH = 100_000
"""Characters in a key of a table file or an entry of a word list; bytes, in a binary file."""

MAX_WIDTH = 65_536
"""Values in a row of a table."""

MAX_CONTEXTS_PER_WORD = 10_000
"""Sentences given for one word."""

DEFAULT_MIN_COUNT = 2
"""Occurrences in a corpus below which an unknown word gets no row, unless the user says so."""


def collection(items: Any, rule: str) -> Iterable[Any]:
    """Refuse a string, which would give its letters, and a data frame, its columns' names."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"{rule}, not {type(items).__name__}.")
    if hasattr(items, "columns"):
        raise InputError(
            f"{rule}, not a whole {type(items).__name__}. Pass one column, as frame['name']."
        )
    return items


def require_positive(**numbers: object) -> None:
    for name, number in numbers.items():
        if not isinstance(number, Integral) or number < 1:
            raise SettingsError(f"{name} cannot be {number!r}. Give a whole number, 1 or more.")
