"""Compiles the loops, and gives the top-level folders import names that are not generic."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

FOLDERS = {
    "oov_vectors": "oov_vectors",
    "oov_vectors_cli": "cli",
    "oov_vectors_spacy": "spacy_component",
}
# Python's own -fwrapv keeps loops over ints from being vectorised. No OpenMP library is linked.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-fno-wrapv", "-fopenmp-simd", "-g0"]
SHARED = "oov_vectors._util._cython"  # what Cython would otherwise compile into every module
DIRECTIVES = {
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}

extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=["oov_vectors/_util"],
        depends=["oov_vectors/_util/native.h"],
        extra_compile_args=FLAGS,
    )
    for source in sorted(Path("oov_vectors").rglob("*.pyx"))
]

setup(
    package_dir=FOLDERS,
    packages=[
        *FOLDERS,
        *(f"{name}.{child}" for name, folder in FOLDERS.items() for child in find_packages(folder)),
    ],
    package_data={"": ["py.typed", "*.pyi", "*.jinja", "*.safetensors", "configs/*"]},
    include_package_data=False,
    options={"build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(
        [*extensions, Extension(SHARED, ["build/cython/_cython.c"], extra_compile_args=FLAGS)],
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
    ),
)
