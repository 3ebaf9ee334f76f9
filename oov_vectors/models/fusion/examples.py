"""Training words, and the run-together words that are made up from them."""

from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Bools, Ints
from ...queries import Queries
from ...tables.lexicon import Lexicon
from ...text.characters import is_alphabetic
from ...text.forms import fold
from .features import FeatureIndex, Features

_MAX_WORDS = 350_000  # more add little, and all of them still serve as relatives
_COMMON_WORDS = 40_000
_COMMON_SHARE = 0.15
_RUN_SHARE = 0.03
_RECASED_SHARE = 0.25


class Drawn(NamedTuple):
    """:param ids: The word that each query is. Shape ``(n_queries,)``, like the next."""

    queries: Queries
    ids: Ints
    is_run_together: Bools


class Examples:
    """Some known words, the commoner of them again, and runs of those."""

    def __init__(
        self, lexicon: Lexicon, attested: Ints, run_share: float = 0, max_words: int = _MAX_WORDS
    ) -> None:
        steps = np.linspace(0, len(attested) - 1, min(len(attested), max_words)).round()
        self._lexicon, self._ids = lexicon, attested[steps.astype(int)]
        self._common = common = attested[: min(_COMMON_WORDS, len(attested) // 3 + 1)]
        self._plain = common[[is_alphabetic(lexicon.forms[word]) for word in common]]
        self._n_single = round(len(self._ids) * (1 + _COMMON_SHARE))
        self._size = round(self._n_single * (1 + run_share * (len(self._plain) > 0)))

    def __len__(self) -> int:
        return self._size

    def draw(self, numbers: Ints, rng: np.random.Generator) -> Drawn:
        lexicon, ids = self._lexicon, self._ids.take(numbers, mode="clip")
        again = numbers >= len(self._ids)
        ids[again] = self._common[(rng.random(again.sum()) ** 2 * len(self._common)).astype(int)]
        words, own_ids = [lexicon.words[word] for word in ids.tolist()], ids.copy()
        for number in np.flatnonzero(numbers >= self._n_single).tolist():
            if fold(run := self._run_together(rng)) not in lexicon.ids:
                words[number] = run.capitalize() if rng.random() < _RECASED_SHARE else run
                own_ids[number] = -1
        return Drawn(Queries.of(words, own_ids), ids, own_ids < 0)

    def _run_together(self, rng: np.random.Generator) -> str:
        """Two or three words, as common as Zipf's law makes them."""
        places = (len(self._plain) / 10 + 1) ** rng.random(rng.choice([2, 2, 2, 3])) * 10 - 10
        return "".join(self._lexicon.forms[word] for word in self._plain[places.astype(int)])


class Truth(NamedTuple):
    """A made-up word teaches only that it is run together, so its vector does not count."""

    vectors: Any
    is_run_together: Any


class SpellingExamples(Examples):
    """Of a whole table, as the spelling network takes them."""

    def __init__(self, index: FeatureIndex, max_words: int | None = None) -> None:
        self._index, lexicon = index, index.relatives.lexicon
        super().__init__(lexicon, np.arange(len(lexicon)), _RUN_SHARE, max_words or _MAX_WORDS)

    def batch(self, numbers: Ints, rng: np.random.Generator) -> tuple[Features, Truth]:
        queries, ids, is_run_together = self.draw(numbers, rng)
        return self._index.features(queries), Truth(
            self._lexicon.centred(ids), 1.0 * is_run_together
        )
