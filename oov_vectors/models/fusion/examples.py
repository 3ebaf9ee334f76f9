"""Training words, and the typos and run-together words that are made up from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Bools, Ints
from ...queries import Queries
from ...tables.lexicon import Lexicon
from ...text.characters import is_alphabetic, is_letter, is_vowel
from ...text.forms import fold

_MAX_WORDS = 350_000  # more add little, and all of them still serve as relatives
_MISSPELT_WORDS = 40_000
_COMMON_SHARE = 0.15
_RECASED_SHARE = 0.25
_EDITS = {
    "drop": 0.22,
    "insert": 0.13,
    "replace": 0.13,
    "swap": 0.14,
    "double": 0.08,
    "undouble": 0.1,
    "replace vowel": 0.14,
    "insert vowel": 0.06,
}
_SECOND_EDIT = 0.3
_SECOND_EDIT_LENGTH = 7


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
        forms = map(lexicon.forms.__getitem__, common)
        lengths = np.array([len(form) * is_alphabetic(form) for form in forms])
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


class Misspeller:
    """Corrupts words with the letters of a language, taken from a sample of its words."""

    def __init__(self, sample: Sequence[str]) -> None:
        self._letters = [c for word in sample for c in word if is_letter(c)] or ["x"]
        self._vowels = list(filter(is_vowel, self._letters)) or self._letters

    def misspell(self, words: Sequence[str], rng: np.random.Generator) -> list[str]:
        """Each word, of two or more letters, after one edit or sometimes two."""
        edits = rng.choice(list(_EDITS), (len(words), 2), p=list(_EDITS.values())).tolist()
        misspelt = []
        for word, (first, second), draws in zip(
            words, edits, rng.random((len(words), 5)).tolist(), strict=True
        ):
            typo = self._edit(word, first, *draws[:2])
            if len(word) >= _SECOND_EDIT_LENGTH and draws[2] < _SECOND_EDIT:
                typo = self._edit(typo, second, *draws[3:])
            misspelt.append(typo)
        return misspelt

    def _edit(self, word: str, edit: str, where: float, which: float) -> str:
        spots: Sequence[int] = ()
        if edit == "undouble":
            spots = [n for n in range(1, len(word)) if word[n] == word[n - 1]]
        elif edit == "replace vowel":
            spots = [n for n, letter in enumerate(word) if is_vowel(letter)]
        spots = spots or range(len(word) - (edit == "swap"))
        # People seldom get the first letter wrong.
        spot = spots[int(where**0.7 * len(spots))]
        letters = self._vowels if edit.endswith("vowel") else self._letters
        letter, head, tail = letters[int(which * len(letters))], word[:spot], word[spot:]
        match edit:
            case "drop" | "undouble":
                return head + tail[1:]
            case "insert" | "insert vowel":
                return head + tail[0] + letter + tail[1:]
            case "swap":
                return head + tail[1] + tail[0] + tail[2:]
            case "double":
                return head + tail[0] + tail
            case _:
                return head + letter + tail[1:]
