"""Rewrite the published tables and plots from benchmarks/results."""

import argparse
from pathlib import Path

from .pages import STUDIES, filled, pages
from .plots import PLOTS
from .results import MissingResult, Results

parser = argparse.ArgumentParser(prog="python -m benchmarks.publishing", description=__doc__)
parser.add_argument("--work", type=Path, help="first copy this run's results there")
arguments, results = parser.parse_args(), Results()
if arguments.work:
    results.take_in(arguments.work / "results")
try:
    for page in pages():
        page.write_text(filled(page.read_text("utf-8"), results), "utf-8")
    for name, plot in PLOTS.items():
        plot(results, STUDIES / name)
except MissingResult as error:
    raise SystemExit(f"The job {error} has no result. Run it, and publish its --work.") from None
