"""The ways of writing one word that leave no doubt about which word it is.

``forms.fold`` is looser, since it only has to bring like words together: it makes one form of
*Maße* and *Masse*, and of ``10²`` and ``102``.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

DOTLESS_I_LANGUAGES = ("tr", "az")

_MEANINGFUL_FORMATS = ("<super>", "<sub>", "<fraction>", "<circle>")
_LETTERLIKE_SYMBOLS = range(0x2100, 0x2150)  # where a typeface is the meaning, as for the reals
_OPTIONAL_MARKS = re.compile(
    r"(?<=[\u0400-\u04ff])\u0301"  # Cyrillic stress
    r"|(?<=[\u05d0-\u05f2])[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]+"  # Hebrew
    r"|(?<=[\u0620-\u06d3])[\u0640\u064b-\u0652\u0670]+"  # Arabic
    r"|(?<=[\u0710-\u072f])[\u0730-\u074a]+"  # Syriac
)
# Not the joiners, which are part of Persian and Indic spelling, and of emoji.
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_TYPEWRITER = str.maketrans("‘’ʼ׳“”„״‐‑", "''''\"\"\"\"--")
_ACCENT_AS_APOSTROPHE = re.compile(r"(?<=\w)[`´](?=\w)")
_BETWEEN_WORDS = re.compile(r"(?<=[^\s_])(?:\s+|_)(?=[^\s_])")
_RESPELLABLE = re.compile(r"[^!-~]|['`_]")


class Respelling(NamedTuple):
    """:param rule: Completes "differs only by"."""

    rule: str
    respell: Callable[[str], str]


def may_be_respelt(word: str) -> bool:
    """False if neither ``RESPELLINGS`` nor a normal form can change it."""
    return _RESPELLABLE.search(word) is not None


def plain_form(word: str) -> str:
    """NFKC, except where that changes the meaning, as it does of superscripts and fractions."""
    if unicodedata.is_normalized("NFKC", word):
        return word
    return unicodedata.normalize("NFC", "".join(map(_decomposed, word)))


def normal_forms(word: str) -> list[str]:
    """The word composed and decomposed, as it stands and in its plain form."""
    if word.isascii():
        return []
    spellings = (word, plain_form(word))
    return [unicodedata.normalize(form, text) for text in spellings for form in ("NFC", "NFD")]


def lower_case(word: str, lang: str | None) -> str:
    """The word in small letters, by its language's rules."""
    if lang in DOTLESS_I_LANGUAGES:
        # Tables that were lower-cased without those rules have a second dot on the i.
        word = word.replace("İ", "i").replace("i\u0307", "i").replace("I", "ı")
    return word.lower().replace("ς", "σ")


def _decomposed(character: str) -> str:
    parts = unicodedata.decomposition(character).split()
    is_symbol = parts[:1] == ["<font>"] and ord(character) in _LETTERLIKE_SYMBOLS
    if not parts or is_symbol or parts[0] in _MEANINGFUL_FORMATS:
        return character
    return "".join(_decomposed(chr(int(part, 16))) for part in parts if part[0] != "<")


def _typewritten(word: str) -> str:
    return _ACCENT_AS_APOSTROPHE.sub("'", word).translate(_TYPEWRITER)


RESPELLINGS = (
    Respelling("invisible characters", partial(_INVISIBLE.sub, "")),
    Respelling("surrounding spaces", str.strip),
    Respelling("typographic punctuation", _typewritten),
    Respelling("typographic punctuation", lambda word: word.replace("'", "’")),
    Respelling("word separators", partial(_BETWEEN_WORDS.sub, "_")),
    Respelling("word separators", partial(_BETWEEN_WORDS.sub, " ")),
    Respelling("optional marks", partial(_OPTIONAL_MARKS.sub, "")),
    Respelling("case", lambda word: word.replace("İ", "i")),
)
