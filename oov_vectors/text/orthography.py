"""Which of the ways of writing a text a table has chosen."""

from collections.abc import Sequence

from .characters import LETTER_LOOK_ALIKES, PUNCTUATION_LOOK_ALIKES
from .forms import canonical

_SAMPLE_SIZE = 20_000
_BOTH_IN_USE = 0.25  # the rarer look-alike's count over the other's; in Pashto they are two letters


class Orthography:
    """Learnt from a table's keys."""

    def __init__(self, keys: Sequence[str]) -> None:
        count = " ".join(keys[:: len(keys) // _SAMPLE_SIZE + 1]).count
        self._letters: dict[int, str] = {}
        for pair in LETTER_LOOK_ALIKES.items():
            usual, other = sorted(pair, key=count, reverse=True)
            if count(other) <= _BOTH_IN_USE * count(usual):
                self._letters[ord(other)] = usual
        self._apostrophe = max("'" + PUNCTUATION_LOOK_ALIKES["'"], key=count)

    def respell(self, word: str) -> str:
        """The word's canonical form, but with the table's own choice among look-alikes."""
        return canonical(word, self._letters).replace("'", self._apostrophe)
