"""What a result was measured with."""

import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

import oov_vectors

_PACKAGES = ("torch", "numpy", "scipy", "spacy", "gensim")
# No figure depends on these, and publishing rewrites the first two.
_NOT_CODE = (":!*.md", ":!benchmarks/*.json", ":!tests")


def provenance() -> dict[str, Any]:
    versions = {"python": platform.python_version(), "oov-vectors": oov_vectors.__version__}
    versions |= {name: version(name) for name in _PACKAGES}
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    hardware = {
        "processor": processor(),
        "cores": os.cpu_count(),
        "memory_gib": round(memory / 2**30),
        "system": platform.system(),
    }
    return {"commit": commit(Path(__file__).parents[1]), "versions": versions, "hardware": hardware}


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.+)", info.read_text())
    return named[1] if named else platform.processor()


def commit(clone: Path) -> str | None:
    """The last one that changed the code, with ``-dirty`` if the code has changed since."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(clone), *arguments, "--", ".", *_NOT_CODE]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()

    try:
        return git("log", "-1", "--format=%h") + ("-dirty" if git("status", "--porcelain") else "")
    except (OSError, subprocess.CalledProcessError):
        return None
