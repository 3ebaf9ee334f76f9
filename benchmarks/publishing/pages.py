"""A page has ``<!-- table: NAME -->``, then the table, then ``<!-- end -->``."""

import re
from pathlib import Path

from . import costs, downstream, fields, grm_paper, quality, subatt_paper, transformers
from .results import Results

ROOT = Path(__file__).parents[2]
STUDIES = ROOT / "benchmarks/studies"
_GROUPS = (costs, downstream, fields, grm_paper, quality, subatt_paper, transformers)
TABLES = {table.__name__: table for group in _GROUPS for table in group.TABLES}
BLOCK = re.compile(r"<!-- table: (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def pages() -> list[Path]:
    return [ROOT / "README.md", ROOT / "benchmarks/README.md", *sorted(STUDIES.glob("*.md"))]


def filled(text: str, results: Results) -> str:
    def block(match: re.Match[str]) -> str:
        return f"<!-- table: {match[1]} -->\n{TABLES[match[1]](results)}\n<!-- end -->"

    return BLOCK.sub(block, text)
