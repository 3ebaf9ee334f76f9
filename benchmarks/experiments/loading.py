"""Time and memory of loading a generated table, beside gensim's. Needs Linux."""

import re
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from oov_vectors.tables.read import read_table

from ..jobs import Figures, Job
from ..workspace import Workspace

WIDTH = 300


def generate(path: Path, n_rows: int, *, binary: bool) -> None:
    """Write distinct keys over a cycle of random rows, with GloVe's five digits."""
    rows = np.random.default_rng(0).normal(0, 0.4, (1000, WIDTH)).astype("<f4")
    values = [row.tobytes() if binary else b" ".join(b"%.5g" % x for x in row) for row in rows]
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (n_rows, WIDTH))
        for number in range(n_rows):
            file.write(b"word%d %b\n" % (number, values[number % len(values)]))


def memory(field: str) -> int:
    """Bytes: ``VmRSS`` now, or ``VmHWM`` at their peak."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(reader: str, kind: str, n_rows: int, workspace: Workspace) -> Figures:
    """CPU seconds, and the peak memory that loading adds, as a multiple of the array's size."""
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        path = Path(folder, "table")
        generate(path, n_rows, binary=kind == "binary")
        before, began = memory("VmRSS"), time.process_time()
        if reader == "gensim":
            table = KeyedVectors.load_word2vec_format(str(path), binary=kind == "binary")
        else:
            table = read_table(path)
        seconds = time.process_time() - began
    return {"cpu_seconds": seconds, "memory": (memory("VmHWM") - before) / table.vectors.nbytes}


RUNS = [
    (reader, kind, n_rows)
    for reader, n_rows in [
        ("oov-vectors", 343_000),
        ("gensim", 343_000),
        ("oov-vectors", 2_000_000),
    ]
    for kind in ("text", "binary")
]
JOBS = [Job("loading/{}-{}-{}".format(*run), partial(measure, *run)) for run in RUNS]
