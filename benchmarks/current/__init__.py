"""The figures of the README and of ../README.md. The jobs that matter most come first."""

from ..jobs import Results
from ..pages import ROOT, Part
from . import classifier, costs, examples, fields, pipelines, quality, speed, spelling, wild

PART = Part(
    (pipelines, quality, costs, examples, spelling, wild, fields, classifier, speed),
    Results(ROOT / "benchmarks/results"),
    (ROOT / "README.md", ROOT / "benchmarks/README.md"),
)
