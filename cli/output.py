"""Printing that shows users' text literally: no markup, and no escape code gets through."""

import json
import logging
import sys
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import TextIO

_HIDDEN_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_DIRECTION_OVERRIDES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def literal(text: str) -> str:
    """The text on one line, with control characters spelt out."""
    return "".join(
        ascii(c)[1:-1]
        if unicodedata.category(c) in _HIDDEN_CATEGORIES or c in _DIRECTION_OVERRIDES
        else c
        for c in text
    )


def say(*fields: str, stream: TextIO | None = None) -> None:
    """A line, with tabs between its fields."""
    line, encoding = "\t".join(map(literal, fields)), (stream or sys.stdout).encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream)


def warn(line: str) -> None:
    say(line, stream=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """Indented columns: the first aligned left, and the others right."""
    rows = [[literal(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        say("  ".join(["", first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]))


class Notices(logging.Handler):
    """Shows the library's warnings on stderr: each once, though a corpus is read several times."""

    def __init__(self) -> None:
        super().__init__()
        self._warn_once = cache(warn)

    def emit(self, record: logging.LogRecord) -> None:
        self._warn_once(f"Note: {record.getMessage()}")
