"""Results as Markdown tables, between a page's ``<!-- table: NAME -->`` and ``<!-- end -->``."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from .jobs import Job, MissingResult, Results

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
ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
# A program that prints, and then its output as comments.
EXAMPLE = re.compile(r"(?<=```python\n)([^`]*print\([^`]*?)(?:^# .*\n)*(?=```)", re.MULTILINE)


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


@dataclass(frozen=True)
class Part:
    """The current figures, or the studies.

    :param modules: Each may have ``JOBS``, and ``TABLES``: functions from results to Markdown.
    """

    modules: Sequence[ModuleType]
    results: Results
    pages: Sequence[Path]

    @property
    def jobs(self) -> list[Job]:
        return [job for module in self.modules for job in getattr(module, "JOBS", ())]

    @property
    def tables(self) -> dict[str, Callable[[Results], str]]:
        tables = (table for module in self.modules for table in getattr(module, "TABLES", ()))
        return {table.__name__: table for table in tables}

    def filled(self, text: str) -> tuple[str, set[str]]:
        """:returns: The page, and the jobs for want of which a part of it stays as it was."""
        missing = set()

        def table(match: re.Match[str]) -> str:
            return f"{match[1]}{self.tables[match[2]](self.results)}\n{match[3]}"

        def example(match: re.Match[str]) -> str:
            if match[1] not in (outputs := self.results["examples"]):
                raise MissingResult("examples")
            return match[1] + "".join(f"# {line}\n" for line in outputs[match[1]].splitlines())

        for pattern, fill in ((BLOCK, table), (EXAMPLE, example)):
            for match in reversed(list(pattern.finditer(text))):
                try:
                    text = text[: match.start()] + fill(match) + text[match.end() :]
                except MissingResult as error:
                    missing.add(str(error))
        return text, missing


def publish(part: Part, results: Path) -> None:
    """Copy a run's results over those of the same jobs, and rewrite the pages."""
    shutil.copytree(results, part.results.folder, dirs_exist_ok=True)
    for page in part.pages:
        text, missing = part.filled(page.read_text("utf-8"))
        page.write_text(text, "utf-8")
        if missing:
            name = page.relative_to(ROOT)
            print(f"{name} still needs {', '.join(sorted(missing))}.", file=sys.stderr)
