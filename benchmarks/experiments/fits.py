"""The whole ``fit`` command, with its defaults, on whole tables. Other jobs use the models."""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import oov_vectors

from ..jobs import Figures, Job
from ..provenance import peak_gib
from ..workspace import Workspace

# The model, its table (None for the source itself), and whether it reads the corpus.
FITS = {
    "fusion": ("fusion", "heldout", True),
    "grm": ("grm", "heldout", False),
    "grm-unrelated": ("grm", "heldout", False),
    "subatt": ("subatt", "heldout", True),
    "ngram": ("ngram", "heldout", False),
    "neighbours": ("neighbours", "heldout", False),
    "fusion-nobench": ("fusion", "nobench", False),
    "fusion-source": ("fusion", None, True),
}
SETTINGS = {"grm-unrelated": {"n_related": 0}}
FIRST_RELEASE = "c42861c"


def fit(name: str, workspace: Workspace) -> Figures:
    """The model is kept without its memory, since the corpus has some of the test words."""
    folder = workspace.model(name)
    figures = _run_command(name, folder, workspace, dict(os.environ))
    oov_vectors.load(folder).forget().save(folder)
    return figures


def fit_with_first_release(workspace: Workspace) -> Figures:
    """The yardstick for the default fit's time."""
    source = f"git+{Path(__file__).parents[2].as_uri()}@{FIRST_RELEASE}"
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        install = ["pip", "install", "--quiet", "--no-deps", "--target", folder, source]
        subprocess.run([sys.executable, "-m", *install], check=True)
        variables = os.environ | {"PYTHONPATH": folder}
        return _run_command("fusion", Path(folder, "model"), workspace, variables)


def _run_command(name: str, out: Path, workspace: Workspace, variables: dict[str, str]) -> Figures:
    model, table, reads_corpus = FITS[name]
    command: list[str | Path] = [sys.executable, "-P", "-m", "oov_vectors_cli", "fit"]
    command += [workspace.table(table) if table else workspace.source, "--model", model]
    command += ["--corpus", workspace.corpus] if reads_corpus else []
    command += ["--device", "cpu", "--out", out, "--overwrite"]
    if name in SETTINGS:
        (config := workspace.folder / f"{name}.json").write_text(json.dumps(SETTINGS[name]))
        command += ["--config", config]
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return {
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_gib": peak_gib(usage),
        "megabytes": (out / "imputer/model.safetensors").stat().st_size / 1e6,
    }


JOBS = [
    *(Job(f"fits/{name}", partial(fit, name), needs=("tables",)) for name in FITS),
    Job("fits/first-release", fit_with_first_release, needs=("tables",)),
]
