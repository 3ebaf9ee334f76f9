"""Speed beside the peers', and the memory of several processes that load one model."""

import json
import multiprocessing
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import fmean

import oov_vectors
from oov_vectors.models import REGISTRY

from ..jobs import Figures, Job
from ..workspace import Workspace

N_PROCESSES = 4
THREADS = (1, 2, 4)
OTHERS = [name for name in REGISTRY if name != "fusion"]


def run_timings(selection: str, workspace: Workspace) -> Figures:
    """:param selection: For pytest's ``-k``.
    :returns: For each timing, the seconds and the words of a mean turn.
    """
    options = {"work": workspace.folder, "data": workspace.data, "table": workspace.source}
    with tempfile.TemporaryDirectory() as folder:
        options["benchmark-json"] = saved = Path(folder, "timings.json")
        command = [sys.executable, "-m", "pytest", "-q", Path(__file__).parents[1] / "timings"]
        command += ["-k", selection]
        subprocess.run([*command, *(f"--{k}={v}" for k, v in options.items())], check=True)
        timings = json.loads(saved.read_bytes())["benchmarks"]
    turns = defaultdict(list)
    for timing in timings:
        name = re.sub(r"^test_|(?<=\[)\d+-", "", timing["name"])  # less the turn's number
        turns[name].append({"seconds": timing["stats"]["median"], **timing["extra_info"]})
    return {
        name: {key: fmean(turn[key] for turn in taken) for key in taken[0]} | {"turns": len(taken)}
        for name, taken in turns.items()
    }


def share_table(workspace: Workspace) -> Figures:
    """MiB. Linux's PSS charges a process its share of each page, so the sum counts it once."""
    context, workers = multiprocessing.get_context("spawn"), []
    for _ in range(N_PROCESSES):
        ours, theirs = context.Pipe()
        process = context.Process(target=_hold, args=(workspace.model("fusion"), theirs))
        process.start()
        workers.append((process, ours))
    [table_bytes] = {connection.recv() for _, connection in workers}
    maps = "".join(Path(f"/proc/{process.pid}/smaps").read_text() for process, _ in workers)
    for process, connection in workers:
        connection.send(None)
        process.join()

    def total(pattern: str) -> float:
        return sum(map(int, re.findall(pattern, maps))) / 2**10

    return {
        "table": table_bytes / 2**20,
        "table_in_all": total(r"rows\.npy\n(?:.*\n)*?Pss: +(\d+)"),
        "all": total(r"\nPss: +(\d+)"),
    }


def _hold(model: Path, connection: Connection) -> None:
    imputer = oov_vectors.load(model)
    imputer.impute(["insulinomimetick"])
    imputer.table.vectors.sum()  # reads every page
    connection.send(imputer.table.vectors.nbytes)
    connection.recv()


JOBS = [
    Job(
        "speed/timings",
        partial(run_timings, f"not (memory or {' or '.join(OTHERS)})"),
        needs=("fits/fusion",),
        alone=True,
    ),
    Job(
        "speed/others",
        partial(run_timings, f"not memory and (fasttext or {' or '.join(OTHERS)})"),
        needs=tuple(f"fits/{name}" for name in OTHERS),
        alone=True,
    ),
    Job(
        "speed/remembered",
        partial(run_timings, "memory"),
        needs=("fields/biomedicine/fit",),
        alone=True,
    ),
    Job("speed/memory", share_table, needs=("fits/fusion",), alone=True),
]
