"""Training words for a model that must tell new words from typos and from words run together."""

from typing import NamedTuple

import numpy as np

from ..._util.arrays import Bools, Ints
from ...queries import Queries
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from .misspeller import Misspeller

_MAX_WORDS = 350_000  # more add little, and all of them still serve as relatives
_MISSPELT_WORDS = 40_000
_COMMON_SHARE = 0.15
_RECASED_SHARE = 0.25


class Drawn(NamedTuple):
    """:param ids: The word that each query is, or misspells. Shape ``(n_queries,)``, as are all."""

    queries: Queries
    ids: Ints
    is_typo: Bools
    is_joined: Bools


class Examples:
    """Some known words, the commoner of them again, misspellings of those, and runs of them."""

    def __init__(
        self, lexicon: Lexicon, attested: Ints, *, typo_share: float, joined_share: float = 0
    ) -> None:
        steps = np.linspace(0, len(attested) - 1, min(len(attested), _MAX_WORDS)).round()
        self._lexicon, self._ids = lexicon, attested[steps.astype(int)]
        self._common = common = attested[: min(_MISSPELT_WORDS, len(attested) // 3 + 1)]
        lengths = np.array([len(f) * f.isalpha() for f in map(lexicon.forms.__getitem__, common)])
        self._misspelt, self._joined = common[lengths > 3], common[lengths > 0]
        self._misspeller = Misspeller([lexicon.forms[word] for word in self._misspelt[:3000]])
        self._n_clean = round(len(self._ids) * (1 + _COMMON_SHARE))
        self._n_single = round(self._n_clean / (1 - typo_share * (len(self._misspelt) > 0)))
        self._size = self._n_single + round(self._n_clean * joined_share * (len(self._joined) > 0))

    def __len__(self) -> int:
        return self._size

    def draw(self, numbers: Ints, rng: np.random.Generator) -> Drawn:
        lexicon, is_joined = self._lexicon, numbers >= self._n_single
        is_typo = (numbers >= self._n_clean) & ~is_joined
        ids, draws = self._ids.take(numbers, mode="clip"), rng.random(len(numbers))
        draws **= np.where(is_typo, 3, 2)  # most misspellings in a text are of its commonest words
        for chosen, pool in ((numbers >= len(self._ids), self._common), (is_typo, self._misspelt)):
            ids[chosen] = pool[(draws[chosen] * len(pool)).astype(int)]
        words, own_ids = [lexicon.words[word] for word in ids.tolist()], ids.copy()

        typos, runs = np.flatnonzero(is_typo).tolist(), np.flatnonzero(is_joined).tolist()
        made_up = self._misspeller.misspell([words[number] for number in typos], rng)
        made_up += [self._run_together(rng) for _ in runs]
        recased = rng.random(len(made_up)) < _RECASED_SHARE
        for number, word, is_recased in zip(typos + runs, made_up, recased, strict=True):
            if fold(word) not in lexicon.ids:
                words[number], own_ids[number] = word.capitalize() if is_recased else word, -1
        return Drawn(
            Queries.of(words, own_ids), ids, is_typo & (own_ids < 0), is_joined & (own_ids < 0)
        )

    def _run_together(self, rng: np.random.Generator) -> str:
        """Two or three words, as common as Zipf's law makes them."""
        places = (len(self._joined) / 10 + 1) ** rng.random(rng.choice([2, 2, 2, 3])) * 10 - 10
        return "".join(self._lexicon.forms[word] for word in self._joined[places.astype(int)])
