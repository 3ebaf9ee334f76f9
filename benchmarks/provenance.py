"""What a result was measured with."""

import os
import platform
import re
import resource
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

_PACKAGES = ("oov-vectors", "torch", "numpy", "scipy", "spacy", "gensim")


def provenance() -> dict[str, Any]:
    versions = {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    hardware = {
        "processor": processor(),
        "cores": os.cpu_count(),
        "memory_gib": round(memory / 2**30),
        "system": platform.system(),
    }
    return {"commit": _commit(), "versions": versions, "hardware": hardware}


def peak_gib(usage: resource.struct_rusage | None = None) -> float:
    """The most memory that a process has held; by default, this one."""
    unit = 1 if sys.platform == "darwin" else 2**10
    return (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss * unit / 2**30


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.+)", info.read_text())
    return named[1] if named else platform.processor()


def _commit() -> str | None:
    command = ["git", "-C", str(Path(__file__).parent), "describe", "--always", "--dirty"]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
