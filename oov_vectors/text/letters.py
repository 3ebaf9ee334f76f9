"""Letters that are also spelt out: *NF-κB* as *NF-kappaB*, and *schön* as *schoen*."""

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
_NORDIC = {"å": "aa", "æ": "ae", "ø": "oe"}
UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue"}
DIGRAPHS = {"de": UMLAUTS, "da": _NORDIC, "nb": _NORDIC, "nn": _NORDIC, "fr": {"œ": "oe"}}
"""By language. In others, such as Finnish, the two spell different words."""

_PAIR = re.compile(r"aa|[ao]e|(?<![aeq])ue", re.IGNORECASE)  # not as in Bauer, neue or Quelle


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


def with_digraphs(word: str, digraphs: dict[str, str]) -> str:
    """Whoever has to do without these letters has no ß either."""
    recase, written = str.upper if word.isupper() else str.title, word
    for letter, pair in digraphs.items():
        written = written.replace(letter, pair).replace(letter.upper(), recase(pair))
    return word if written == word else written.replace("ß", "ss")


def without_digraphs(word: str, digraphs: dict[str, str]) -> str:
    def joined(found: re.Match[str]) -> str:
        letter = next((c for c, pair in digraphs.items() if pair == found[0].lower()), None)
        return letter.upper() if letter and found[0][0].isupper() else letter or found[0]

    return _PAIR.sub(joined, word)
