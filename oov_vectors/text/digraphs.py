"""Letters that a language also writes as two: *schön* or *schoen*."""

import re

_NORDIC = {"å": "aa", "æ": "ae", "ø": "oe"}
UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue"}
DIGRAPHS = {"de": UMLAUTS, "da": _NORDIC, "nb": _NORDIC, "nn": _NORDIC, "fr": {"œ": "oe"}}
"""By language. In others, such as Finnish, the two spell different words."""

_PAIR = re.compile(r"aa|[ao]e|(?<![aeq])ue", re.IGNORECASE)  # not as in Bauer, neue or Quelle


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
