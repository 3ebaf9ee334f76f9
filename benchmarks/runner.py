"""Runs the jobs that have no result yet, each in a process of its own."""

import json
import multiprocessing
import sys
import time
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from .jobs import Job
from .provenance import provenance
from .workspace import Workspace


def select(jobs: Iterable[Job], patterns: Sequence[str], workspace: Workspace) -> list[Job]:
    """The unfinished jobs that match, in the patterns' order, each after those that it needs."""
    by_name, chosen = {job.name: job for job in jobs}, {}

    def add(name: str) -> None:
        if name not in chosen and not workspace.result(name).exists():
            for needed in by_name[name].needs:
                add(needed)
            chosen[name] = by_name[name]

    for pattern in patterns:
        names = [name for name in by_name if fnmatchcase(f"{name}/", f"{pattern}/*")]
        if not names:
            groups = ", ".join(dict.fromkeys(name.split("/")[0] for name in by_name))
            raise SystemExit(f"No job matches {pattern!r}. The groups are {groups}.")
        for name in names:
            add(name)
    return list(chosen.values())


def run(jobs: Sequence[Job], workspace: Workspace, n_workers: int) -> list[str]:
    """:returns: The jobs that failed, or that needed one that did."""
    workspace.folder.mkdir(parents=True, exist_ok=True)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["spacy", "oov_vectors"])  # saves seconds for each job
    waiting, running = list(jobs), dict[BaseProcess, Job]()

    def is_done(name: str) -> bool:
        return workspace.result(name).exists()

    def can_start(job: Job) -> bool:
        crowded = any(job.alone or other.alone for other in running.values())
        return len(running) < n_workers and not crowded and all(map(is_done, job.needs))

    try:
        while True:
            while job := next(filter(can_start, waiting), None):
                waiting.remove(job)
                if not is_done(job.name):
                    print(f"{job.name} ({len(waiting)} more)", file=sys.stderr, flush=True)
                    process = context.Process(target=_execute, args=(job, workspace), name=job.name)
                    process.start()
                    running[process] = job
            if not running:
                return [job.name for job in jobs if not is_done(job.name)]
            wait([process.sentinel for process in running])
            running = {process: job for process, job in running.items() if process.is_alive()}
    finally:
        for process in running:
            process.terminate()


def _execute(job: Job, workspace: Workspace) -> None:
    about = {"seed": job.seed, "split": "dev" if workspace.dev else "test", **provenance()}
    began = time.monotonic()
    figures = job.run(workspace)
    result = {"figures": figures, "seconds": round(time.monotonic() - began), **about}
    text = json.dumps(result, default=float)
    rounded = json.loads(text, parse_float=lambda number: float(f"{float(number):.5g}"))
    path = workspace.result(job.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")  # so that an interrupted write is no result
    partial.write_text(json.dumps(rounded, indent=1) + "\n")
    partial.replace(path)
