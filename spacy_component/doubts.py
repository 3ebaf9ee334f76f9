"""Which known words may be typos. The others are not worth reading sentences for."""

import numpy as np

from oov_vectors._util.arrays import Bools
from oov_vectors.imputer import Imputer

_NOT_ASKED = -1


class Doubts:
    """Asks one imputer, which never changes, about each key of its table at most once."""

    def __init__(self, imputer: Imputer) -> None:
        self.imputer = imputer
        self._by_key = np.full(len(imputer.table), _NOT_ASKED, np.int8)

    def about(self, words: list[str]) -> Bools:
        """Whether each has any chance of being a typo. Shape ``(n_words,)``."""
        position_of = self.imputer.table.index.get
        keys = np.array([position_of(word, -1) for word in words], int)
        doubts = np.where(keys < 0, _NOT_ASKED, self._by_key[keys])
        if len(new := np.flatnonzero(doubts == _NOT_ASKED)):
            prediction = self.imputer.predict([words[number] for number in new.tolist()])
            doubts[new] = prediction.typo_probabilities > 0
            self._by_key[keys[keys >= 0]] = doubts[keys >= 0]
        return doubts.astype(bool)
