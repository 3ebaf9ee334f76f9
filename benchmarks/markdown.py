"""Tables as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

Cell: TypeAlias = float | str | None

NAMES = {
    "fusion": "`fusion`",
    "grm": "`grm`",
    "grm-unrelated": "`grm`, with `n_related = 0`",
    "subatt": "`subatt`",
    "ngram": "`ngram`",
    "neighbours": "`neighbours`, with no fit",
    "bos": "BoS",
    "love": "LOVE",
    "a-la-carte": "À la carte",
    "attentive-mimicking": "Attentive Mimicking",
    "hice": "HiCE",
    "hice-8": "HiCE, 8 layers",
    "zeros": "Zeros",
}


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]], digits: int = 1) -> str:
    """Numbers get ``digits`` decimals, and None an empty cell."""
    lines = [header, *([_text(cell, digits) for cell in row] for row in rows)]
    first, *rest = ("| " + " | ".join(line) + " |" for line in lines)
    return "\n".join([first, "|---" * len(header) + "|", *rest])


def ranked(rows: Mapping[str, Sequence[float | None]], digits: int = 1) -> list[list[Cell]]:
    """Named rows, with each column's highest number in bold."""
    columns = zip(*rows.values(), strict=True)
    best = [_text(max(n for n in column if n is not None), digits) for column in columns]

    def marked(number: float | None, highest: str) -> Cell:
        return f"**{highest}**" if _text(number, digits) == highest else number

    return [[NAMES.get(name, name), *map(marked, row, best)] for name, row in rows.items()]


def as_toml(changes: Mapping[str, Any]) -> str:
    return ", ".join(f"`{name} = {str(value).lower()}`" for name, value in changes.items())


def _text(cell: Cell, digits: int) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    return f"{cell:z,.{digits}f}"
