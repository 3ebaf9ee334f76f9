"""Words as padded rows of character numbers."""

import numpy as np

from oov_vectors._util.arrays import Ints, expand, find
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.text.spellings import Spellings

_RESERVED = 2  # 0 pads, and 1 is any unknown character


class Alphabet:
    def __init__(self, lexicon: Lexicon) -> None:
        self._codes = np.unique(Spellings(lexicon.forms).codes)

    def __len__(self) -> int:
        return len(self._codes) + _RESERVED

    def encode(self, spellings: Spellings) -> Ints:
        """Each word between its begin and end marks. Shape ``(n_words, longest + 2)``."""
        grid = np.zeros((len(spellings), spellings.lengths.max() + 2), int)
        grid[expand(spellings.lengths + 2)] = find(self._codes, spellings.codes) + _RESERVED
        return grid
