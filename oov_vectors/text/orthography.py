"""Which of the ways of writing a text a table has chosen."""

from collections.abc import Sequence
from functools import cached_property

from .characters import ALEF_MAKSURA, FARSI_YEH, LETTER_LOOK_ALIKES, PUNCTUATION_LOOK_ALIKES
from .forms import canonical
from .letters import UMLAUTS, with_digraphs

_SAMPLE_SIZE = 10_000
_BOTH_IN_USE = 0.25  # the rarer spelling's count over the other's; Pashto has two letters yeh
_USUAL_DIGRAPH = 0.01  # per key. Each is in at least 0.03 of German words, ae in 0.003 of English


class Orthography:
    """Learnt from a table's keys, when a word first calls for it."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys

    def respell(self, word: str) -> str:
        """The word's canonical form, but written as the table's keys are."""
        if word.isascii() and "'" not in word and "`" not in word:
            return word
        return self.with_digraphs(canonical(word, self._letters).replace("'", self.apostrophe))

    def with_usual_letters(self, word: str) -> str:
        return word.translate(self._letters)

    def with_digraphs(self, word: str) -> str:
        """*Größe* as *Groesse*, if the table is German without umlauts."""
        if not self._spells_out_umlauts:
            return word
        return with_digraphs(word, UMLAUTS).replace("ß", "ss")

    @cached_property
    def apostrophe(self) -> str:
        return max("'" + PUNCTUATION_LOOK_ALIKES["'"], key=self._sample.count)

    @cached_property
    def lacks_umlauts(self) -> bool:
        count = self._sample.count
        return sum(map(count, UMLAUTS)) <= _BOTH_IN_USE * sum(map(count, UMLAUTS.values()))

    @cached_property
    def _spells_out_umlauts(self) -> bool:
        count = self._sample.count
        is_usual = min(map(count, UMLAUTS.values())) > _USUAL_DIGRAPH * count("\n")
        return is_usual and self.lacks_umlauts

    @cached_property
    def _letters(self) -> dict[int, str]:
        """From each look-alike that the table hardly has to the one that it has."""
        count, letters = self._sample.count, {}
        for pair in LETTER_LOOK_ALIKES.items():
            usual, other = sorted(pair, key=count, reverse=True)
            if count(other) <= _BOTH_IN_USE * count(usual):
                letters[ord(other)] = usual
        if count(ALEF_MAKSURA) < _BOTH_IN_USE * count(FARSI_YEH):
            letters[ord(ALEF_MAKSURA)] = FARSI_YEH
        return letters

    @cached_property
    def _sample(self) -> str:
        return "\n".join(self._keys[:: len(self._keys) // _SAMPLE_SIZE + 1])
