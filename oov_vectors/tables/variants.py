"""The key of a table that is certainly the same word as one that it lacks."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..text.forms import fold
from ..text.respellings import (
    DOTLESS_I_LANGUAGES,
    RESPELLINGS,
    Respelling,
    lower_case,
    may_be_respelt,
    normal_forms,
    plain_form,
)
from .lexicon import Lexicon
from .table import Table

_CASE, _NORMAL_FORM = "case", "Unicode normal form"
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
        self._table, self._lang, self._ranked = table, lang, lexicon
        # A lexicon's forms pair I with i, so they part some words that are one in these languages.
        self._lexicon = None if lang in DOTLESS_I_LANGUAGES else lexicon

    def key_for(self, word: str) -> str | None:
        """The word itself if it is a key, or else the key that it is a variant of, if any."""
        match = self.match(word)
        return match and match.key

    def match(self, word: str) -> Match | None:
        """:meth:`key_for`, with the reason."""
        if self._has_row(word):
            return Match(word, None)
        is_plain = not may_be_respelt(word) and (word.isalpha() or self._masked(word) == word)
        if is_plain and self._lexicon is not None and word.lower() not in self._lexicon.ids:
            return None  # as for most new words, since a key could differ only by case
        for spelling, rules in self._spellings(word).items():
            key = next(filter(self._has_row, [spelling, *normal_forms(spelling)]), None)
            if key := key or self._in_any_case(spelling):
                named = dict.fromkeys([*rules, *self._differences(spelling, key)])
                return Match(key, " and ".join(named), _CASE in named and self._is_obscure(key))
        return None

    def _is_obscure(self, key: str) -> bool:
        """Whether it is rare, in a table that would have kept another case apart from it."""
        lexicon = self._ranked
        if lexicon is None or not lexicon.is_cased:
            return False
        return lexicon.ids.get(fold(key), 0) >= _WELL_KNOWN_WORDS

    def _has_row(self, key: str) -> bool:
        table = self._table
        position = table.index.get(key)
        return position is not None and bool(
            np.isfinite(table.vectors[table.key_rows[position]]).all()
        )

    def _spellings(self, word: str) -> dict[str, tuple[str, ...]]:
        """The word first, and then each other way to write it, with the rules that lead there."""
        spellings: dict[str, tuple[str, ...]] = {word: ()}
        respellings = RESPELLINGS if may_be_respelt(word) else ()
        for rule, respell in (*respellings, Respelling("masked digits", self._masked)):
            for spelling, rules in list(spellings.items()):
                spellings.setdefault(respell(spelling), (*rules, rule))
        return spellings

    def _in_any_case(self, word: str) -> str | None:
        """The commonest key that differs by no more than case and normal form."""
        form = self._caseless(word)
        if self._lexicon is not None:
            if (word_id := self._lexicon.ids.get(fold(word))) is None:
                return None
            if self._caseless(key := self._lexicon.words[word_id]) == form:
                return key
        # Capitals write ß as SS. In small letters the two spell different words.
        return self._by_form.get(form) or (self._by_capitals.get(form) if word.isupper() else None)

    def _caseless(self, word: str) -> str:
        return plain_form(lower_case(plain_form(word), self._lang))

    def _differences(self, spelling: str, key: str) -> list[str]:
        if plain_form(spelling) == plain_form(key):
            return [] if spelling == key else [_NORMAL_FORM]
        one, other = (lower_case(text, self._lang).casefold() for text in (spelling, key))
        return [_CASE] if one == other else [_CASE, _NORMAL_FORM]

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
