"""The papers' models with their fast presets on the whole table, and the taggers' models."""

import json
from functools import partial

import oov_vectors

from ..jobs import Figures, Job, Results
from ..metering import run_fit
from ..pages import NAMES, table
from ..suites import SUITES, Suites, on_suites
from ..workspace import Workspace

SCORED = ("subatt", "grm", "grm-unrelated")


def fit(name: str, workspace: Workspace) -> Figures:
    """The model is kept without its memory, since the corpus has some of the test words."""
    folder, config = workspace.model(name), workspace.folder / f"{name}.json"
    config.write_text(json.dumps({"n_related": 0} if name == "grm-unrelated" else {}))
    options = ["--model", name.removesuffix("-unrelated"), "--config", config]
    options += ["--corpus", workspace.corpus] if name in ("fusion", "subatt") else []
    figures = run_fit(workspace.table("heldout"), folder, *options)
    oov_vectors.export(oov_vectors.load(folder).forget(), folder, overwrite=True)
    return figures


def score(name: str, workspace: Workspace) -> Figures:
    return Suites(oov_vectors.load(workspace.model(name)), workspace).on_test_words()


def whole_table(results: Results) -> str:
    seconds = {name: f"{results[f'fits/{name}']['cpu_seconds']:.0f}" for name in SCORED}
    rows = [[NAMES[n], *on_suites(results[f"quality/{n}"]), seconds[n]] for n in SCORED]
    return table(["Model", *SUITES, "CPU seconds"], rows, 3)


JOBS = [
    *(
        Job(f"fits/{name}", partial(fit, name), ("tables",))
        for name in ("fusion", "ngram", *SCORED)
    ),
    *(Job(f"quality/{n}", partial(score, n), (f"fits/{n}", "contexts/test-words")) for n in SCORED),
]
TABLES = (whole_table,)
