"""The forms under which models know a spelling."""

import re
import unicodedata

VOWELS = "aeiouyàáâäèéêëìíîïòóôöùúûüаеёиоуыэюяαεηιουω"
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


def fold(word: str) -> str:
    """The form that all of a word's case and Unicode variants share."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word).casefold())


def is_encodable(word: str) -> bool:
    """False if it has a lone surrogate, which UTF-8 cannot hold, nor spaCy or a tokenizer."""
    return word.isascii() or not _LONE_SURROGATE.search(word)


def shape(word: str) -> str:
    """The word with its letters and digits reduced to their kind: ``B-52s`` gives ``X-ddx``."""
    return word.translate(_ASCII_KINDS) if word.isascii() else "".join(map(_kind, word))


def _kind(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "d" if character.isdigit() else character


_ASCII_KINDS = "".join(_kind(chr(code)) for code in range(128))
