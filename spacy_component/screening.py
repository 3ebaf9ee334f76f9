"""Which known words may be typos. The others are not worth reading sentences for."""

import numpy as np

from oov_vectors._util.arrays import Bools
from oov_vectors.imputer import Imputer

_NOT_ASKED = -1


class TypoScreen:
    """Asks one imputer, which never changes, about each key of its table at most once."""

    def __init__(self, imputer: Imputer) -> None:
        self.imputer = imputer
        self._by_key = np.full(len(imputer.table), _NOT_ASKED, np.int8)

    def may_be_typos(self, words: list[str]) -> Bools:
        """Shape ``(n_words,)``. A word that is no key of the imputer's always may be."""
        keys = self.imputer.table.index.positions(words)
        if len(new := np.flatnonzero((self._by_key[keys] == _NOT_ASKED) & (keys >= 0))):
            prediction = self.imputer.predict([words[number] for number in new.tolist()])
            self._by_key[keys[new]] = prediction.typo_probabilities > 0
        return np.asarray((keys < 0) | (self._by_key[keys] > 0))
