"""What a letter, a mark and a look-alike are, by Unicode's data."""

import unicodedata
from functools import lru_cache

CACHED_CHARACTERS = 16_384

VOWELS = "aeiouyàáâäèéêëìíîïòóôöùúûüаеёиоуыэюяαεηιουω"
"""Those that saved networks know. :func:`is_vowel` knows more."""

JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
"""Unseen, but part of Persian and Indic spelling, and of emoji."""

FARSI_YEH, ALEF_MAKSURA = "\N{ARABIC LETTER FARSI YEH}", "\N{ARABIC LETTER ALEF MAKSURA}"
"""The second is a letter of Arabic, and also how its keyboards write a final Persian yeh."""

PUNCTUATION_LOOK_ALIKES = {"'": "’‘ʼʻ′׳", '"': "“”„״", "-": "\u2010\u2011\N{MINUS SIGN}"}
LETTER_LOOK_ALIKES = {
    "\N{ARABIC LETTER YEH}": FARSI_YEH,
    "\N{ARABIC LETTER KAF}": "\N{ARABIC LETTER KEHEH}",
    **dict(zip("şŞţŢ", "șȘțȚ", strict=True)),
    **{chr(0x660 + digit): chr(0x6F0 + digit) for digit in range(10)},  # Arabic and Persian
}
"""Which of each pair a text has depends on the keyboard. No normal form unites them."""

_TAGS = range(0xE0000, 0xE0080)  # which spell the flags of regions


@lru_cache(CACHED_CHARACTERS)
def is_letter(character: str) -> bool:
    """Unlike ``str.isalpha``, true of the vowel signs, accents and joiners within words."""
    if unicodedata.category(character) in ("Mn", "Mc"):
        return not is_invisible(character)
    return character.isalpha() or character in JOINERS


def is_alphabetic(text: str) -> bool:
    """``str.isalpha`` for every script and normal form."""
    return text.isalpha() or (
        not text.isascii() and any(map(str.isalpha, text)) and all(map(is_letter, text))
    )


@lru_cache(CACHED_CHARACTERS)
def is_vowel(letter: str) -> bool:
    """Of a Latin, Greek or Cyrillic alphabet, or the vowel sign of an abugida."""
    return without_marks(letter) in tuple(VOWELS) or "VOWEL" in unicodedata.name(letter, "")


@lru_cache(CACHED_CHARACTERS)
def is_invisible(character: str) -> bool:
    """Whether it only guides the display, as a soft hyphen or the selector after an emoji does."""
    if unicodedata.category(character) == "Cf":
        return character not in JOINERS and ord(character) not in _TAGS
    return unicodedata.name(character, "").startswith("VARIATION SELECTOR")


def without_marks(character: str) -> str:
    """The base of an accented letter; nothing, of an accent."""
    parts = unicodedata.normalize("NFD", character)
    bases = "".join(part for part in parts if not unicodedata.combining(part))
    return character if bases == parts else bases
