"""The ways of writing one word that leave no doubt about which word it is.

They lead to a table's keys, which may be written in any way, so most go in both directions.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from operator import methodcaller
from typing import TypeAlias
from unicodedata import combining

from .characters import CACHED_CHARACTERS, LETTER_LOOK_ALIKES, LOOK_ALIKES, is_letter
from .digraphs import DIGRAPHS, UMLAUTS, with_digraphs, without_digraphs
from .emoji import in_emoji_style
from .forms import normal_form, plain_form, typewritten, visible
from .greek import NAMES, with_greek_letters, with_greek_names
from .orthography import Orthography

CASE, NORMAL_FORM = "case", "Unicode normal form"
Spellings: TypeAlias = dict[str, tuple[str, ...]]
"""Each with the rules that lead to it, which complete "differs only by"."""
_Respell: TypeAlias = Callable[[str], str]

_OPTIONAL_MARKS = re.compile(
    r"(?<=[\u0400-\u04ff])\u0301"  # Cyrillic stress
    r"|(?<=[\u05d0-\u05f2])[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]+"  # Hebrew
    r"|(?<=[\u0620-\u06d3])[\u0640\u064b-\u0652\u0670]+"  # Arabic
    r"|(?<=[\u0710-\u072f])[\u0730-\u074a]+"  # Syriac
)
_BETWEEN_WORDS = re.compile(r"(?<=[^\s_])(?:\s+|_)(?=[^\s_])")
_KEYBOARDS = (
    str.maketrans(LETTER_LOOK_ALIKES),
    str.maketrans({other: letter for letter, other in LETTER_LOOK_ALIKES.items()}),
)
_RESPELT = set("İß\N{ARABIC TATWEEL}").union(LOOK_ALIKES, NAMES, *DIGRAPHS.values())
_DISTINCTIVE_LENGTH = 5  # Schröder is Schroeder, but Sü is not Sue


class Respellings:
    """The ways to write a word that are worth trying on one table."""

    def __init__(self, orthography: Orthography, lang: str | None) -> None:
        apostrophes = dict.fromkeys([orthography.apostrophe, "’"])
        self._digraphs = digraphs = DIGRAPHS.get(lang or "", {})
        # Each applies to a composed word, and to what those before it have made of the word.
        rules: dict[str, list[_Respell]] = {
            "invisible characters": [_visible, in_emoji_style],
            "surrounding spaces": [str.strip],
            "typographic punctuation": [
                typewritten,
                *(methodcaller("replace", "'", mark) for mark in apostrophes),
            ],
            "word separators": [partial(_BETWEEN_WORDS.sub, gap) for gap in "_ "],
            "optional marks": [partial(_OPTIONAL_MARKS.sub, "")],
            "look-alike letters": [
                orthography.with_usual_letters,
                *(methodcaller("translate", letters) for letters in _KEYBOARDS),
            ],
            "spelt-out letters": [
                with_greek_names,
                partial(_spelt_out, orthography, digraphs),
                with_greek_letters,
                partial(without_digraphs, digraphs=digraphs),
            ],
            CASE: [methodcaller("replace", "İ", "i")],
        }
        self._rules = [(rule, respell) for rule, ways in rules.items() for respell in ways]

    def of(self, word: str) -> Spellings:
        """The word first."""
        if not self._may_change(word):
            return {word: ()}
        forms = (normal_form("NFC", word), plain_form(word))
        spellings: Spellings = {form: () if form == word else (NORMAL_FORM,) for form in forms}
        for rule, respell in self._rules:
            for spelling in list(spellings):
                if (respelt := respell(spelling)) not in spellings:
                    spellings[respelt] = (*spellings[spelling], rule)
        return {word: ()} | spellings

    def _may_change(self, word: str) -> bool:
        """A quick test, which most words fail."""
        if self._digraphs and without_digraphs(word, self._digraphs) != word:
            return True
        if word.isascii() and word.isalpha() and word.islower():
            return False
        return not all(map(_is_plain, word)) or with_greek_letters(word) != word


@lru_cache(CACHED_CHARACTERS)
def _is_plain(character: str) -> bool:
    """Whether no rule concerns it."""
    if character.isascii():
        return "!" <= character <= "~" and character not in "'`_"
    is_special = character in _RESPELT or character.lower() in _RESPELT or combining(character)
    return is_letter(character) and not is_special and plain_form(character) == character


def _visible(word: str) -> str:
    return normal_form("NFC", visible(word))


def _spelt_out(orthography: Orthography, digraphs: dict[str, str], word: str) -> str:
    if digraphs:
        word = with_digraphs(word, digraphs)
    elif orthography.lacks_umlauts and len(word) >= _DISTINCTIVE_LENGTH:
        word = with_digraphs(word, UMLAUTS)
    return orthography.with_digraphs(word)
