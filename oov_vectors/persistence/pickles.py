"""What earlier releases' pickles name, and the package no longer has."""

import sys
from typing import Any


class Parts:
    @staticmethod
    def assemble(*saved: Any) -> tuple[Any, ...]:
        """An imputer's config, arrays and table, which is its state today."""
        return saved


class Doubts:
    def __setstate__(self, state: Any) -> None:
        """A component's cache, which it builds again."""


for module in ("oov_vectors.storage", "oov_vectors.persistence.parts", "oov_vectors_spacy.doubts"):
    sys.modules[module] = sys.modules[__name__]
