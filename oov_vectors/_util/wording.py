"""Phrases that messages share."""

import reprlib
from collections.abc import Sequence

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 60


def quoted(text: str) -> str:
    """A user's text in quotes, on one short line and with control characters escaped."""
    return _BRIEF.repr(text)


def listed(words: Sequence[str], at_most: int = 5) -> str:
    """The first few words in quotes, and how many more there are."""
    shown = ", ".join(map(quoted, words[:at_most]))
    return shown if len(words) <= at_most else f"{shown} and {len(words) - at_most:,} more"


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as ``1 row`` or ``2,000 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
