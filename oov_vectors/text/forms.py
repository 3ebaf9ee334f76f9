"""The forms under which a spelling is known.

:func:`canonical` unites only the ways of writing one text. :func:`fold` has to bring like words
together for models, and also makes one form of *Maße* and *Masse*, and of ``10²`` and ``102``.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain, filterfalse, groupby
from typing import Literal
from unicodedata import is_normalized

from .characters import (
    ALEF_MAKSURA,
    CACHED_CHARACTERS,
    LETTER_LOOK_ALIKES,
    PUNCTUATION_LOOK_ALIKES,
    is_invisible,
)
from .letters import NAMES, with_greek_names

MAX_LENGTH, _TAIL = 48, 16  # as in marked.pxd
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")
_MEANINGFUL_FORMATS = ("<super>", "<sub>", "<fraction>", "<circle>")
_LETTERLIKE_SYMBOLS = range(0x2100, 0x2150)  # where a typeface is the meaning, as for the reals
_ACCENT_AS_APOSTROPHE = re.compile(r"(?<=\w)[`´](?=\w)")
_TYPEWRITER = {ord(c): plain for plain, others in PUNCTUATION_LOOK_ALIKES.items() for c in others}
_ONE_KEYBOARD = {ord(other): letter for letter, other in LETTER_LOOK_ALIKES.items()}
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_LOOK_ALIKES = chain(ALEF_MAKSURA, *PUNCTUATION_LOOK_ALIKES.values(), *LETTER_LOOK_ALIKES.items())
_REPLACED = re.compile(f"[`{''.join([*_LOOK_ALIKES, *NAMES])}{_SELECTORS}]")
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_LONG_TEXT = 500


def canonical(word: str, letters: Mapping[int, str] = _ONE_KEYBOARD) -> str:
    """One string for all the ways of writing the same text. It keeps case.

    They differ in normal form, invisible characters, look-alikes, or as *NF-κB* and *NF-kappaB*.

    :param letters: Which of the ``LETTER_LOOK_ALIKES`` to replace, and by what.
    """
    if word.isascii():
        return typewritten(word) if "`" in word else word
    if word.isprintable() and not _REPLACED.search(word) and is_normalized("NFKC", word):
        return word
    word = typewritten(normal_form("NFC", "".join(map(_canonical_character, word))))
    return with_greek_names(normal_form("NFC", word.translate(letters)))


def fold(word: str) -> str:
    """The form that a word's cases and normal forms share. Saved models depend on it."""
    if word.isascii():
        return word.lower()
    return normal_form("NFKC", normal_form("NFKC", word).casefold())


def clip(word: str) -> str:
    """Cut the middle out of a very long word, so that every word costs bounded time."""
    return word if len(word) <= MAX_LENGTH else word[: MAX_LENGTH - _TAIL] + word[-_TAIL:]


def caseless(word: str) -> str:
    """One string for all the ways of writing the same text, in any case."""
    return canonical(word).lower()


def normal_form(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """``unicodedata.normalize``, which alone takes quadratic time to sort a stack of marks."""
    if len(text) > _LONG_TEXT and not is_normalized(form, text):
        apart: Literal["NFD", "NFKD"] = "NFKD" if form == "NFKC" else "NFD"
        parts = "".join(unicodedata.normalize(apart, character) for character in text)
        runs = groupby(parts, lambda part: unicodedata.combining(part) > 0)
        text = "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
    return unicodedata.normalize(form, text)


def plain_form(word: str) -> str:
    """NFKC, except where that changes the meaning, as it does of superscripts and fractions."""
    if is_normalized("NFKC", word):
        return word
    return normal_form("NFC", "".join(map(_decomposed, word)))


def normal_forms(word: str) -> list[str]:
    """The word composed and decomposed, as it stands and in its plain form."""
    if word.isascii():
        return [word]
    return [normal_form(form, text) for text in (word, plain_form(word)) for form in _FORMS]


def visible(word: str) -> str:
    return "".join(filterfalse(is_invisible, word))


def typewritten(word: str) -> str:
    """The word with straight quotes and plain hyphens."""
    return _ACCENT_AS_APOSTROPHE.sub("'", word).translate(_TYPEWRITER)


def is_encodable(word: str) -> bool:
    """False if it has a lone surrogate, which UTF-8 cannot hold, nor spaCy or a tokenizer."""
    return word.isascii() or not _LONE_SURROGATE.search(word)


def shape(word: str) -> str:
    """The word with its letters and digits reduced to their kind: ``B-52s`` gives ``X-ddx``."""
    return word.translate(_ASCII_KINDS) if word.isascii() else "".join(map(_kind, word))


@lru_cache(CACHED_CHARACTERS)
def _canonical_character(character: str) -> str:
    return visible(_decomposed(character))


@lru_cache(CACHED_CHARACTERS)
def _decomposed(character: str) -> str:
    parts = unicodedata.decomposition(character).split()
    is_symbol = parts[:1] == ["<font>"] and ord(character) in _LETTERLIKE_SYMBOLS
    is_lone_accent = parts[:2] == ["<compat>", "0020"]  # which would become a space
    if not parts or is_symbol or is_lone_accent or parts[0] in _MEANINGFUL_FORMATS:
        return character
    return "".join(_decomposed(chr(int(part, 16))) for part in parts if part[0] != "<")


def _kind(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "d" if character.isdigit() else character


_ASCII_KINDS = "".join(_kind(chr(code)) for code in range(128))
