"""The ways of writing one word that leave no doubt about which word it is.

They lead to a table's keys, which may be written in any way, so most go in both directions.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from operator import methodcaller
from typing import TypeAlias

from .characters import ALEF_MAKSURA, LETTER_LOOK_ALIKES, PUNCTUATION_LOOK_ALIKES
from .emoji import in_emoji_style
from .forms import normal_form, plain_form, typewritten, visible
from .letters import (
    DIGRAPHS,
    NAMES,
    UMLAUTS,
    with_digraphs,
    with_greek_letters,
    with_greek_names,
    without_digraphs,
)
from .orthography import Orthography

CASE, NORMAL_FORM = "case", "Unicode normal form"
Spellings: TypeAlias = dict[str, tuple[str, ...]]
"""Each with the names of the rules that lead to it."""
_Rule: TypeAlias = tuple[str, re.Pattern[str], tuple[Callable[[str], str], ...]]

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
_NOT_PLAIN = re.compile(r"[^!-~]|['`_]")
_SPELT_OUT = "spelt-out letters"
_DISTINCTIVE_LENGTH = 5  # Schröder is Schroeder, but Sü is not Sue


class Respellings:
    """The ways to write a word that are worth trying on one table."""

    def __init__(self, orthography: Orthography, lang: str | None) -> None:
        self._orthography, self._digraphs = orthography, DIGRAPHS.get(lang or "", {})
        names = dict.fromkeys(map(str.lower, [*NAMES.values(), *self._digraphs.values()]))
        self._spelt_out = re.compile("|".join(names))

    @cached_property
    def _rules(self) -> list[_Rule]:
        """Each applies to a composed word, and to what those before it have made of the word."""
        orthography, digraphs = self._orthography, self._digraphs
        apostrophes = [methodcaller("replace", "'", mark) for mark in (orthography.apostrophe, "’")]
        keyboards = [methodcaller("translate", letters) for letters in _KEYBOARDS]
        rules = [
            _rule("invisible characters", r"[^\w -~]", _visible, in_emoji_style),
            _rule("surrounding spaces", r"\s", str.strip),
            _rule(
                "typographic punctuation",
                _any_of("'`´", *PUNCTUATION_LOOK_ALIKES.values()),
                typewritten,
                *apostrophes,
            ),
            _rule("word separators", r"[\s_]", *(partial(_BETWEEN_WORDS.sub, gap) for gap in "_ ")),
            _rule("optional marks", r"[\u0301\u0591-\u074a]", partial(_OPTIONAL_MARKS.sub, "")),
            _rule(
                "look-alike letters",
                _any_of(ALEF_MAKSURA, *LETTER_LOOK_ALIKES.items()),
                orthography.with_usual_letters,
                *keyboards,
            ),
            _rule(_SPELT_OUT, _any_of(NAMES), with_greek_names),
            _rule(_SPELT_OUT, "|".join(NAMES.values()), with_greek_letters),
            _rule(CASE, "İ", methodcaller("replace", "İ", "i")),
        ]
        if digraphs or orthography.lacks_umlauts:
            letters = "(?i)" + _any_of("ß", UMLAUTS, digraphs)
            rules.append(_rule(_SPELT_OUT, letters, self._with_digraphs))
        if digraphs:
            pairs = "(?i)" + "|".join(digraphs.values())
            rules.append(_rule(_SPELT_OUT, pairs, partial(without_digraphs, digraphs=digraphs)))
        return rules

    def _with_digraphs(self, word: str) -> str:
        if self._digraphs or len(word) >= _DISTINCTIVE_LENGTH:
            word = with_digraphs(word, self._digraphs or UMLAUTS)
        return self._orthography.with_digraphs(word)

    def of(self, word: str) -> Spellings:
        """The word first."""
        if not (_NOT_PLAIN.search(word) or self._spelt_out.search(word.lower())):
            return {word: ()}  # as for most new words
        forms = (normal_form("NFC", word), plain_form(word))
        spellings: Spellings = {form: () if form == word else (NORMAL_FORM,) for form in forms}
        text = "".join(spellings)
        for name, sign, ways in self._rules:
            if sign.search(text):
                for respell in ways:
                    for spelling, names in list(spellings.items()):
                        spellings.setdefault(respell(spelling), (*names, name))
        return {word: ()} | spellings


def _rule(name: str, sign: str, *ways: Callable[[str], str]) -> _Rule:
    """:param name: Completes "differs only by".
    :param sign: Found in every word that it can change, so that most words skip it.
    """
    return name, re.compile(sign), ways


def _any_of(*groups: Iterable[str]) -> str:
    return f"[{''.join(character for group in groups for character in group)}]"


def _visible(word: str) -> str:
    return normal_form("NFC", visible(word))
