"""Words as padded rows of character numbers."""

import numpy as np

from oov_vectors._util.arrays import Ints, expand, find
from oov_vectors.models.grm.graph import code_points
from oov_vectors.queries import Queries
from oov_vectors.tables.lexicon import Lexicon

_RESERVED = 2  # 0 pads, and 1 is any unknown character
_MARKED = "\2{}\3"


class Alphabet:
    def __init__(self, lexicon: Lexicon) -> None:
        self._codes = np.unique(code_points([_MARKED.format(""), *lexicon.forms]))

    def __len__(self) -> int:
        return len(self._codes) + _RESERVED

    def encode(self, queries: Queries) -> Ints:
        """Each word between its begin and end marks. Shape ``(n_words, longest + 2)``."""
        grid = np.zeros((len(queries), queries.lengths.max() + 2), int)
        codes = code_points(map(_MARKED.format, queries.forms))
        grid[expand(queries.lengths + 2)] = find(self._codes, codes) + _RESERVED
        return grid
