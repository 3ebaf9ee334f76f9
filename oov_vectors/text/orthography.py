"""Which of the ways of writing a text a table has chosen."""

from collections.abc import Sequence

from .characters import ALEF_MAKSURA, FARSI_YEH, LETTER_LOOK_ALIKES, PUNCTUATION_LOOK_ALIKES
from .digraphs import UMLAUTS, with_digraphs
from .forms import canonical

_SAMPLE_SIZE = 10_000
_BOTH_IN_USE = 0.25  # the rarer spelling's count over the other's; Pashto has two letters yeh
_USUAL_DIGRAPH = 0.01  # per key. Each is in about 0.03 of German words, ae in 0.003 of English


class Orthography:
    """Learnt from a table's keys.

    :ivar spells_out_umlauts: Whether it is German that has *groesse* for *größe*.
    """

    def __init__(self, keys: Sequence[str]) -> None:
        sample = keys[:: len(keys) // _SAMPLE_SIZE + 1]
        count = " ".join(sample).count
        self._letters: dict[int, str] = {}
        for pair in LETTER_LOOK_ALIKES.items():
            usual, other = sorted(pair, key=count, reverse=True)
            if count(other) <= _BOTH_IN_USE * count(usual):
                self._letters[ord(other)] = usual
        if count(ALEF_MAKSURA) < _BOTH_IN_USE * count(FARSI_YEH):
            self._letters[ord(ALEF_MAKSURA)] = FARSI_YEH
        self.apostrophe = max("'" + PUNCTUATION_LOOK_ALIKES["'"], key=count)
        digraphs = list(map(count, UMLAUTS.values()))
        self.lacks_umlauts = sum(map(count, UMLAUTS)) <= _BOTH_IN_USE * sum(digraphs)
        is_usual = min(digraphs) > _USUAL_DIGRAPH * len(sample)
        self.spells_out_umlauts = self.lacks_umlauts and is_usual

    def respell(self, word: str) -> str:
        """The word's canonical form, but written as the table's keys are."""
        word = canonical(word, self._letters).replace("'", self.apostrophe)
        return self.with_digraphs(word)

    def with_usual_letters(self, word: str) -> str:
        return word.translate(self._letters)

    def with_digraphs(self, word: str) -> str:
        if not self.spells_out_umlauts or word.isascii():
            return word
        return with_digraphs(word, UMLAUTS).replace("ß", "ss")
