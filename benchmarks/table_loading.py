"""Time and memory of loading a generated table, beside gensim's. Needs Linux.

python benchmarks/table_loading.py --rows 343000 --gensim
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from oov_vectors.tables.read import read_table

WIDTH = 300


def generate(path: Path, n_rows: int, *, binary: bool) -> None:
    """Write distinct keys over a cycle of random rows, with GloVe's five digits."""
    rows = np.random.default_rng(0).normal(0, 0.4, (1000, WIDTH)).astype("<f4")
    values = [row.tobytes() if binary else b" ".join(b"%.5g" % x for x in row) for row in rows]
    with path.open("wb") as file:
        file.write(b"%d %d\n" % (n_rows, WIDTH))
        for number in range(n_rows):
            file.write(b"word%d %b\n" % (number, values[number % len(values)]))


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(reader: str, path: Path, binary: bool) -> tuple[float, float]:
    """CPU seconds, and the peak memory that loading adds, as a multiple of the array's size."""
    if reader == "gensim":
        from gensim.models import KeyedVectors
    memory, began = peak_bytes(), time.process_time()
    if reader == "gensim":
        table = KeyedVectors.load_word2vec_format(str(path), binary=binary)
    else:
        table = read_table(path)
    return time.process_time() - began, (peak_bytes() - memory) / table.vectors.nbytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[343_000])
    parser.add_argument("--gensim", action="store_true", help="time gensim on the same files")
    options = parser.parse_args()
    readers = ["oov-vectors", "gensim"] if options.gensim else ["oov-vectors"]
    context = multiprocessing.get_context("spawn")

    print("| Rows | Format | Reader | CPU seconds | Peak memory / array |\n|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as fresh_process,
    ):
        path = Path(folder, "table")
        for n_rows in options.rows:
            for name, binary in [("text", False), ("binary", True)]:
                generate(path, n_rows, binary=binary)
                for reader in readers:
                    seconds, memory = fresh_process.submit(measure, reader, path, binary).result()
                    print(f"| {n_rows:,} | {name} | {reader} | {seconds:.1f} | {memory:.2f} |")


if __name__ == "__main__":
    main()
