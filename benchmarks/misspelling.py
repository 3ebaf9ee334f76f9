"""Made-up typos."""

from collections.abc import Sequence

import numpy as np

from oov_vectors.text.characters import is_letter, is_vowel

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
_SECOND_EDIT_LENGTH = 7


class Misspeller:
    """Corrupts words with the letters of a language, taken from a sample of its words."""

    def __init__(self, sample: Sequence[str], second_edit: float = 0.3) -> None:
        self._second_edit = second_edit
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
            if len(word) >= _SECOND_EDIT_LENGTH and draws[2] < self._second_edit:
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
