"""Greek letters in Latin words, which are as often written by name: *NF-κB* or *NF-kappaB*."""

import re
import unicodedata

# Not omicron, which in a Latin word is a stray o.
NAMES = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
NAMES |= {letter.upper(): name.title() for letter, name in NAMES.items()}
_LETTERS = {name: letter for letter, name in NAMES.items()}
_SHORT_NAME = 3

_LATIN = re.compile(r"[A-Za-z]")
_GREEK = r"[\u0300-\u03ff\u1f00-\u1fff]"  # with its accents
_SYMBOLS = re.compile(rf"(?<!{_GREEK})[{''.join(NAMES)}]{{1,2}}(?!{_GREEK}|[a-z]{{2}})")
_SPELT_OUT = re.compile(rf"(?<![a-z])(?:{'|'.join(_LETTERS)})(?![a-z])")


def with_greek_names(word: str) -> str:
    return _SYMBOLS.sub(_named, word) if _LATIN.search(word) else word


def with_greek_letters(word: str) -> str:
    """The word from which :func:`with_greek_names` makes this one, or else this one."""
    written = _SPELT_OUT.sub(lambda name: _LETTERS[name[0]], word)
    return written if written != word and with_greek_names(written) == word else word


def _named(symbols: re.Match[str]) -> str:
    names = "".join(map(NAMES.__getitem__, symbols[0]))
    around = symbols.string[max(symbols.start() - 1, 0) : symbols.end() + 1]
    # A short name makes another word of the letters beside it: a μg is no mug.
    return symbols[0] if len(names) <= _SHORT_NAME and _LATIN.search(around) else names
