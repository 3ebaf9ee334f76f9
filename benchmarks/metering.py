"""What a program or a fit costs, each in a new process."""

import subprocess
import sys
from pathlib import Path

from .jobs import Figures

# A process inherits its parent's peak memory, so a small one stands between.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])
"""
PEAK_UNIT = 1 if sys.platform == "darwin" else 2**10


def run_python(*arguments: str | Path) -> Figures:
    command = [sys.executable, "-c", _METER, sys.executable, "-P", *arguments]
    user, system, peak = map(float, subprocess.check_output(command).split())
    return {"cpu_seconds": user + system, "peak_gib": peak * PEAK_UNIT / 2**30}


def run_fit(table: str | Path, out: Path, *options: str | Path) -> Figures:
    """The whole command, on one core. The model's megabytes leave out the table's rows."""
    options += ("--device", "cpu", "--workers", "1", "--overwrite")
    figures = run_python("-m", "oov_vectors_cli", "fit", table, "--out", out, *options)
    model = megabytes(out / "imputer") - (out / "imputer/rows.npy").stat().st_size / 1e6
    return figures | {"megabytes": model, "folder_megabytes": megabytes(out)}


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
