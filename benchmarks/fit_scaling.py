"""Time and peak memory of the default fit on a table of a given size.

    python benchmarks/fit_scaling.py TABLE --rows 2000000

A table that is too small is filled up with compounds of its words, each with its parts' mean.
"""

import argparse
import json
import resource
import time

import numpy as np

import oov_vectors
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table


def resized(table: Table, n_rows: int) -> Table:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--rows", type=int, required=True)
    arguments = parser.parse_args()
    table = resized(read_table(arguments.table), arguments.rows)
    began = time.process_time()
    oov_vectors.fit(table, progress=True)
    seconds = round(time.process_time() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps({"rows": len(table), "cpu_seconds": seconds, "peak_mib": peak}))


if __name__ == "__main__":
    main()
