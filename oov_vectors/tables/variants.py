"""The key of a table that is certainly the same word as one that it lacks."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..text.cases import DOTLESS_I_LANGUAGES, lower_case
from ..text.forms import fold, normal_forms, plain_form
from ..text.orthography import Orthography
from ..text.respellings import CASE, NORMAL_FORM, Respellings, Spellings
from .lexicon import Lexicon
from .table import Table

_DIGIT = re.compile(r"[0-9]")
_LONG_NUMBER = re.compile(r"[0-9][0-9.,:/-]*[0-9]")
_DIGIT_MASKS = "#0"
_COMMON_NUMBERS = range(10, 2100)
_WELL_KNOWN_WORDS = 10_000


class Match(NamedTuple):
    """:param rule: How the word differs from the key; None if it is the key.
    :param is_guess: Whether the key may be another word, being rare and in another case, as *Kras*
        is for the gene *KRAS*.
    """

    key: str
    rule: str | None
    is_guess: bool = False


class Variants:
    """Finds the key whose row a word gets.

    :param lexicon: The table's own. It settles nearly every word, which spares building an index.
        Without it, no match is called a guess.
    """

    def __init__(self, table: Table, lang: str | None, lexicon: Lexicon | None = None) -> None:
        self._table, self._vectors, self._lang, self._ranked = table, table.vectors, lang, lexicon
        # A lexicon's forms pair I with i, so they part some words that are one in these languages.
        self._lexicon = None if lang in DOTLESS_I_LANGUAGES else lexicon

    def key_for(self, word: str) -> str | None:
        """The word itself if it is a key, or else the key that it is a variant of, if any."""
        match = self.match(word)
        return match and match.key

    def match(self, word: str) -> Match | None:
        if self._has_row(word):
            return Match(word, None)
        for spelling, rules in self._spellings(word).items():
            if key := self._in_any_form(spelling):
                named = dict.fromkeys([*rules, *self._differences(spelling, key)])
                rule = " and ".join(named) or NORMAL_FORM
                return Match(key, rule, CASE in named and self._is_obscure(key))
        return None

    def _is_obscure(self, key: str) -> bool:
        """Whether it is rare, in a table that would have kept another case apart from it."""
        lexicon = self._ranked
        if lexicon is None or not lexicon.is_cased:
            return False
        return lexicon.ids.get(fold(key), 0) >= _WELL_KNOWN_WORDS

    def _has_row(self, key: str) -> bool:
        position, rows = self._table.index.get(key), self._table.key_rows
        return position is not None and bool(np.isfinite(self._vectors[rows[position]]).all())

    @cached_property
    def _respellings(self) -> Respellings:
        lexicon = self._ranked
        orthography = Orthography(self._table.keys) if lexicon is None else lexicon.orthography
        return Respellings(orthography, self._lang)

    def _spellings(self, word: str) -> Spellings:
        """The word first, and then each other way to write it."""
        spellings = self._respellings.of(word)
        if not word.isalpha():
            for spelling, rules in list(spellings.items()):
                spellings.setdefault(self._masked(spelling), (*rules, "masked digits"))
        return spellings

    def _in_any_form(self, word: str) -> str | None:
        """The key that differs by normal form alone, or else the commonest in another case."""
        commonest = None
        if self._lexicon is not None:
            if (word_id := self._lexicon.ids.get(fold(word))) is None:
                return None  # as for most new words
            commonest = self._lexicon.words[word_id]
        if key := next(filter(self._has_row, normal_forms(word)), None):
            return key
        form = self._caseless(word)
        if commonest is not None and self._caseless(commonest) == form:
            return commonest
        # Capitals write ß as SS. In small letters the two spell different words.
        return self._by_form.get(form) or (self._by_capitals.get(form) if word.isupper() else None)

    def _caseless(self, word: str) -> str:
        return plain_form(lower_case(plain_form(word), self._lang).replace("ς", "σ"))

    def _differences(self, spelling: str, key: str) -> list[str]:
        if plain_form(spelling) == plain_form(key):
            return [] if spelling == key else [NORMAL_FORM]
        one, other = (lower_case(text, self._lang).casefold() for text in (spelling, key))
        return [CASE] if one == other else [CASE, NORMAL_FORM]

    @cached_property
    def _by_form(self) -> dict[str, str]:
        table, order = self._table, self._table.commonest_first()
        keys: dict[str, str] = {}
        for position in order[table.usable_rows[table.key_rows[order]]].tolist():
            keys.setdefault(self._caseless(table.keys[position]), table.keys[position])
        return keys

    @cached_property
    def _by_capitals(self) -> dict[str, str]:
        rarest_first = reversed(self._by_form.items())
        return {form.replace("ß", "ss"): key for form, key in rarest_first if "ß" in form}

    def _masked(self, word: str) -> str:
        """The word as a table that hides digits would write it."""
        if "#" in word or not _DIGIT.search(word) or not (mask := self._digit_mask):
            return word
        if "1" in self._table:  # as in the Google News vectors, where C4 is not C#
            return _LONG_NUMBER.sub(lambda number: _DIGIT.sub(mask, number[0]), word)
        return _DIGIT.sub(mask, word)

    @cached_property
    def _digit_mask(self) -> str | None:
        """Beside real numbers, a key such as ``####`` is only a row of hash marks."""
        table = self._table
        masks = [mask for mask in _DIGIT_MASKS if mask * 2 in table or mask * 4 in table]
        return masks[0] if masks and not any(str(n) in table for n in _COMMON_NUMBERS) else None
