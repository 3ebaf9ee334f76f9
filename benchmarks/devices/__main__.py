"""Check a GPU, from a bare clone: compile the loops, compare fits with the CPU's, run its tests.

It makes its own data, and needs no network, no spaCy, no gensim and no installed copy.
"""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def python(*arguments: str) -> int:
    return subprocess.call([sys.executable, *arguments], cwd=ROOT)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.devices", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    parser.add_argument("--device", default="cuda", help="cpu stands in for a GPU, in bfloat16")
    arguments = parser.parse_args()
    if python("setup.py", "--quiet", "build_ext", "--inplace"):
        raise SystemExit("The loops did not compile. They need Cython, setuptools and a compiler.")

    from oov_vectors import OovVectorsError

    from .fits import compare_all

    try:
        differing = compare_all(arguments.device, arguments.out)
    except OovVectorsError as error:
        raise SystemExit(str(error)) from None
    failed = python("-m", "pytest", "-m", "gpu")
    if differing:
        raise SystemExit(f"These fits differ from the CPU's: {', '.join(differing)}.")
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
