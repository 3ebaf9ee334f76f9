"""What a text has that is no word, and may be private: addresses, long numbers and keys."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse, pairwise
from math import log
from statistics import fmean
from string import ascii_lowercase

from ..tables.lexicon import Lexicon
from ..text.splitting import UNSPACED, split_at_changes

_CHUNK = re.compile(rf"(?:(?!{UNSPACED.pattern})[^\s\u2014\u3000-\u303f\uff00-\uff65])+")
_ADDRESS = re.compile(
    r"""[@＠]\d*[^\W\d] | \bu/\w                                      # mail, handle
    | \w:// | \b(?i:www)\. | \w\.[a-z]{2,}[/?:]\w | \w=\w             # URL
    | \w\w\.(com|org|net|edu|gov|info|biz|app|dev|(?!js|py)[a-z]{2})\b
    | \w\w\.\w[\w-]+\.[a-z]{2} | (?i:[\da-f]:+[\da-f]{2,4}:[\da-f]+:) # host
    | (?<![\w)+-])/[\w.-]+/\w | \\[\w.-]+\\\w                         # path
    | \b([A-Z\d]{4,6}-){3} | (\b(?=\w*\d[A-Z])\w{4,6}-){2}            # licence key
    | (?i:\b(?=[a-f]*\d)[\da-f]{8})                                   # hash
    """,
    re.VERBOSE,
)
_SPACED = re.compile(
    r"""[\dA-Z@] (?:                              # one first set, for which re scans far faster
      (?<=\d)(?:[\s().\u2010-\u2013/-]{0,3}\d){6,}                           # seven digits or more
    | (?<=\b[A-Z])[A-Z]\d\d(?=(?:\s\w{4})*\s\d{4})(?:\s[A-Z\d]{1,4}\b){3,8}  # IBAN
    | (?<=@)\s\w+                                                            # a handle in cut text
    )""",
    re.VERBOSE,
)
_RUN = re.compile(r"[A-Za-z\d][A-Za-z\d!#$%^&*?~]{6,}[A-Za-z\d]")
_N_WORDS = 20_000
_UNSEEN = 0.05  # the share of pairs of letters that new words take at random
_PER_CHANGE, _PER_DIGIT = 2.0, 0.5  # log odds for a key: of a change of case or kind; of a digit
_KEY_LENGTH, _PER_MISSING = 16, 1.6  # and against it: of each character that it falls short by
_SHORTEST_KEY, _SHORTEST_PLAIN_KEY = 8, 14  # the second, of letters in one case


class Secrets:
    """Tells a key from a new word by the pairs of letters that the table's words have."""

    def __init__(self, lexicon: Lexicon) -> None:
        sample = " ".join(lexicon.forms[:: len(lexicon) // _N_WORDS + 1])
        pairs, self._odds = Counter(pairwise(sample)), dict[tuple[str, str], float]()
        for first in ascii_lowercase:
            counts = {(first, second): pairs[first, second] + 1 for second in ascii_lowercase}
            mean = fmean(counts.values())
            self._odds |= {p: -log(_UNSEEN + (1 - _UNSEEN) * n / mean) for p, n in counts.items()}

    def among(self, text: str) -> Iterator[str]:
        """Each whole, since the tokeniser may cut one into parts that look like words."""
        yield from _SPACED.findall(text)
        for chunk in filterfalse(_is_plain, set(text.split())):
            yield from filter(self._is_secret, _CHUNK.findall(chunk))

    def _is_secret(self, chunk: str) -> bool:
        return bool(_ADDRESS.search(chunk)) or any(map(self._is_random, _RUN.findall(chunk)))

    def _is_random(self, run: str) -> bool:
        parts = split_at_changes(run)
        if len(parts) == 1 and len(run) < _SHORTEST_PLAIN_KEY:
            return False
        odds = sum(self._odds.get(p, _PER_DIGIT) for part in parts for p in pairwise(part.lower()))
        return odds + _PER_CHANGE * (len(parts) - 1) > _PER_MISSING * max(_KEY_LENGTH - len(run), 0)


def _is_plain(chunk: str) -> bool:
    """A quick test, which most of a text passes."""
    size = len(word := chunk.strip("\"'(),.:;"))
    is_word = size < _SHORTEST_PLAIN_KEY and word.isalpha() and word[1:].islower()
    return is_word or (size < _SHORTEST_KEY and word.isalnum())
