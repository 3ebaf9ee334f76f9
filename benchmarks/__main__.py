"""Regenerate the published figures. An interrupted run goes on from its last finished job."""

import argparse
import os
from pathlib import Path

from .workspace import Workspace


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", default=["*"], help="groups, names or globs; by default, all")
    add("--data", type=Path, required=True, help="the data sets; see studies/reproducing.md")
    add("--table", default="en_core_web_lg", help="anything that `oov-vectors fit` reads")
    add("--work", type=Path, required=True, help="a folder for tables, models and results")
    add("--workers", type=int, default=2, help="jobs at a time; each takes one core")
    add("--dev", action="store_true", help="use the tuning split, with a --work of its own")
    add("--list", action="store_true", help="print the jobs that would run")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"there is no folder {arguments.data}. Give --data the data sets' folder.")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    os.environ["OMP_NUM_THREADS"] = "1"  # must be set before numpy and torch are imported
    from . import runner
    from .experiments import JOBS

    workspace = Workspace(arguments.table, arguments.data, arguments.work, arguments.dev)
    jobs = runner.select(JOBS, arguments.jobs, workspace)
    if arguments.list:
        print(*(job.name for job in jobs), sep="\n")
    elif failed := runner.run(jobs, workspace, arguments.workers):
        raise SystemExit(f"These jobs have no result: {', '.join(failed)}. See the errors above.")


if __name__ == "__main__":
    main()
