"""How fast, and in how much memory, one large file is read. Run it on an idle machine.

Each reading is a process of its own. Its time leaves out the imports and the loading of the model,
and its memory is that of the largest process, table included.
"""

import argparse
import hashlib
import json
import os
import re
import resource
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np

TASKS = ("sample", "coverage", "learn")
_LAST_IN_CLAUSE = re.compile(r"(?<=[a-z]{3})(?=[.,] )")


def write_copies(source: Path, n_copies: int, target: Path) -> None:
    """Each further copy has words of its own, so that the vocabulary grows as in real text."""
    from oov_vectors.io.atomic import staged
    from oov_vectors.io.files import read_lines

    lines = [line for path in sorted(source.iterdir()) for line in read_lines(path)]
    endings = ["", *map("".join, product("xzq", ascii_lowercase))]
    with staged(target) as draft, draft.open("w", encoding="utf-8") as file:
        for ending in endings[:n_copies]:
            file.writelines(_LAST_IN_CLAUSE.sub(ending, line) + "\n" for line in lines)


def measure(task: str, source: str, path: str, workers: str) -> dict[str, Any]:
    """``sample`` with one worker runs under earlier releases too.

    :param source: The model to ``learn`` with, or else a table.
    """
    import oov_vectors
    from oov_vectors.evaluation.coverage import measure_coverage
    from oov_vectors.tables.lexicon import Lexicon
    from oov_vectors.tables.read import read_table
    from oov_vectors.text.corpus import Corpus
    from oov_vectors.text.tokens import tokeniser

    known: Any = oov_vectors.load(source) if task == "learn" else read_table(source)
    known = Lexicon.of(known) if task == "sample" else known
    tokeniser("en").tokens("To import spaCy.")
    options: dict[str, Any] = {} if workers == "1" else {"workers": int(workers)}
    corpus = Corpus(path, **options)
    began, before = time.monotonic(), sum(os.times()[:4])
    result: Any
    if task == "sample":
        result = corpus.sample(known, lang="en", per_word=32)
    elif task == "coverage":
        result = measure_coverage(known, corpus, 1000, "en")
    else:
        result = known.learn(corpus).terms
    seconds, cpu_seconds = time.monotonic() - began, sum(os.times()[:4]) - before
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = max(usage.ru_maxrss for usage in usages) / 2 ** (30 if sys.platform == "darwin" else 20)
    return {"seconds": seconds, "cpu": cpu_seconds, "peak": peak, "digest": _digest(task, result)}


def _digest(task: str, result: Any) -> str:
    if task == "sample":
        parts = [result.counts, result.pool[result.slots]]
    else:
        parts = [result] if task == "coverage" else [result.words, result.counts, result.vectors]
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else ascii(part).encode())
    return digest.hexdigest()[:8]


def _measure_apart(*arguments: object, release: Path | None) -> dict[str, Any]:
    program = "import json, runpy, sys; measure = runpy.run_path(sys.argv[1])['measure']; "
    program += "print(json.dumps(measure(*sys.argv[2:])))"
    changes = {"OMP_NUM_THREADS": "1"} | ({"PYTHONPATH": str(release)} if release else {})
    command = [sys.executable, "-P", "-c", program, __file__, *map(str, arguments)]
    return dict(json.loads(subprocess.check_output(command, env=os.environ | changes)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    add = parser.add_argument
    add("--table", required=True, help="an English table, to sample and measure coverage with")
    add("--model", type=Path, required=True, help="a model folder, to learn with")
    add("--corpus", type=Path, required=True, help="a folder of plain text, to be repeated")
    add("--work", type=Path, required=True, help="a folder for the copies")
    add("--copies", type=int, nargs="+", default=[1, 10])
    add("--workers", type=int, nargs="+", default=[1, 2])
    add("--tasks", choices=TASKS, nargs="+", default=TASKS)
    add("--earlier", type=Path, help="a folder with another release's oov_vectors, to sample too")
    given = parser.parse_args()

    print("| Task | Copies | Workers | Seconds | CPU seconds | Peak GiB | Digest of the result |")
    print("|---" * 7 + "|")
    for n_copies in given.copies:
        if not (path := given.work / f"copies-{n_copies}.txt").exists():
            write_copies(given.corpus, n_copies, path)
        runs = [("sample", 1, given.earlier)] if given.earlier else []
        for task, workers, release in [*runs, *product(given.tasks, given.workers, [None])]:
            found = _measure_apart(
                task,
                given.model if task == "learn" else given.table,
                path,
                workers,
                release=release,
            )
            figures = "{seconds:.0f} | {cpu:.0f} | {peak:.2f} | {digest}".format(**found)
            name = f"{task}, earlier" if release else task
            print(f"| {name} | {n_copies} | {workers} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
