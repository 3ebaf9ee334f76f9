"""The papers' claims, and other questions that take hours. comparison.md dates their results."""

from pathlib import Path

from ..jobs import Results
from ..pages import Part
from . import comparison, downstream, fasttext, grm, grm_tables, inputs, subatt, whole_table

_HERE = Path(__file__).parent
PART = Part(
    (inputs, grm, grm_tables, subatt, comparison, whole_table, downstream, fasttext),
    Results(_HERE / "results"),
    sorted(_HERE.glob("*.md")),
)
