"""Retake the current figures, and rewrite their tables. An interrupted run goes on from there."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from .workspace import PIPELINES, Workspace


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", default=["*"], help="groups, names or globs; by default, all")
    add("--data", type=Path, required=True, help="the data sets; see reproducing.md")
    add("--work", type=Path, required=True, help="a folder for tables, models and results")
    for short, name in PIPELINES.items():
        add(f"--{short}", default=name, metavar="PIPELINE", help=f"the folder of {name}")
    add("--studies", action="store_true", help="run the studies instead, which take hours")
    add("--workers", type=int, default=2, help="jobs at a time; each takes one core")
    add("--dev", action="store_true", help="use the tuning split, and publish nothing")
    add("--list", action="store_true", help="only print the jobs that would run")
    add("--publish", action="store_true", help="only publish the results that --work has")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"there is no folder {arguments.data}. Give --data the data sets' folder.")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    os.environ["OMP_NUM_THREADS"] = "1"  # must be set before numpy and torch are imported
    from . import runner
    from .pages import publish

    name = "studies" if arguments.studies else "current"
    part = import_module(f"benchmarks.{name}").PART
    given = {short: vars(arguments)[short.replace("-", "_")] for short in PIPELINES}
    pipelines = {s: str(Path(p).absolute()) if Path(p).exists() else p for s, p in given.items()}
    folder = arguments.work.absolute() / (f"{name}-dev" if arguments.dev else name)
    workspace = Workspace(pipelines, arguments.data.absolute(), folder, arguments.dev)
    jobs = [] if arguments.publish else runner.select(part.jobs, arguments.jobs, workspace)
    if arguments.list:
        print(*(job.name for job in jobs), sep="\n")
        return
    try:
        failed = runner.run(jobs, workspace, arguments.workers)
    finally:
        if workspace.results.exists() and not arguments.dev:
            publish(part, workspace.results)
    if failed:
        raise SystemExit(f"These jobs have no result: {', '.join(failed)}. See the errors above.")


if __name__ == "__main__":
    main()
