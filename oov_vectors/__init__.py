"""Vectors for the words that a word-vector table lacks."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._version import __version__ as __version__
from .errors import OovVectorsError

if TYPE_CHECKING:
    from .exporting import export
    from .fitting import fit
    from .imputer import Imputer, load
    from .results import Explanation, Prediction, Source, Term

__all__ = [
    "Explanation",
    "Imputer",
    "OovVectorsError",
    "Prediction",
    "Source",
    "Term",
    "export",
    "fit",
    "load",
]

import_module(".persistence.pickles", __name__)

# Imported on first use, because spaCy imports this package in every program that it runs in.
_HOMES = {"Imputer": "imputer", "export": "exporting", "fit": "fitting", "load": "imputer"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES.get(name, 'results')}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
