"""How time and memory grow with the table."""

import time
from functools import partial

import numpy as np

import oov_vectors
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table

from ..jobs import Figures, Job
from ..provenance import peak_gib
from ..workspace import Workspace

ROWS = (200_000, 2_000_000)


def resized(table: Table, n_rows: int) -> Table:
    """A table that is too small is filled up with compounds, each with its parts' mean."""
    keys = table.keys[:n_rows]
    pairs = np.random.default_rng(0).integers(len(keys), size=(2 * (n_rows - len(keys)), 2))
    parts = {key: (n, n) for n, key in enumerate(keys)}
    for first, second in pairs.tolist():
        if len(parts) < n_rows:
            parts.setdefault(keys[first][:5] + keys[second][-5:], (first, second))
    rows = table.key_rows[np.array(list(parts.values()))]
    vectors = np.empty((len(parts), table.width), np.float32)
    for start in range(0, len(rows), 10_000):
        vectors[start : start + 10_000] = table.vectors[rows[start : start + 10_000]].mean(1)
    return Table.of(parts, vectors)


def fit(n_rows: int, workspace: Workspace) -> Figures:
    table = resized(read_table(workspace.table("full")), n_rows)
    began = time.process_time()
    oov_vectors.fit(table, device="cpu")
    return {"cpu_seconds": time.process_time() - began, "peak_gib": peak_gib()}


JOBS = [Job(f"growth/rows-{n}", partial(fit, n), needs=("tables",)) for n in ROWS]
