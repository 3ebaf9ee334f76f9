"""What a spelling shows of the words in it, without a look at any table."""

import re
import unicodedata
from itertools import islice, product

from .characters import JOINERS, is_alphabetic, is_emoji, is_letter
from .forms import fold

MAX_PHRASE_LENGTH = 200
UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
"""A character of Thai, Lao, Burmese, Khmer, Japanese or Chinese, written without spaces."""

_RUN = re.compile(r"([^\W\d_])\1{2,}")
_REPEAT = re.compile(r"([^\W\d_]{1,3})\1\1")
_MAX_UNSTRETCHED = 16
_REGIONAL_INDICATORS = range(0x1F1E6, 0x1F200)


def is_capitalised(word: str) -> bool:
    return word != word.lower()


def is_word(text: str) -> bool:
    """Whether it is letters and apostrophes of an alphabet or an abugida, which can be misspelt.

    In Chinese, one character more or less makes another word.
    """
    return is_alphabetic(text.replace("'", "").replace("’", "")) and (
        text.isascii() or not UNSPACED.search(text)
    )


def split_at_changes(chunk: str) -> list[str]:
    """Cut at punctuation, around numbers and before capitals: ``HTTP``, ``Server``, ``2``."""
    kinds = "".join(map(_kind, chunk))
    return [chunk[slice(*part.span())] for part in re.finditer(r"X+(?!x)|X?x+|d+|e+", kinds)]


def is_camel_case(word: str) -> bool:
    """Whether it is several words with a capital at each joint, and not a symbol such as NaCl."""
    if word[1:] == word[1:].lower() or len(word) > MAX_PHRASE_LENGTH or not word.isalnum():
        return False
    parts = [part for part in split_at_changes(word) if part.isalpha()]
    return len(parts) > 1 and sum(len(part) > 2 for part in parts) >= 2


def unstretched(word: str) -> list[str]:
    """The spellings that *huuuungry* may stretch: each run of three letters, cut to one or two."""
    form = fold(word)
    if len(word) > MAX_PHRASE_LENGTH or not _RUN.search(form):
        return []
    # Acronyms and Roman numerals have three of a kind in their own right.
    if word.isupper() and all(len(run[0]) == 3 for run in _RUN.finditer(form)):
        return []
    pieces = _RUN.split(form)  # the runs' letters are at the odd places
    options = [(piece, 2 * piece) if n % 2 else (piece,) for n, piece in enumerate(pieces)]
    return list(map("".join, islice(product(*options), _MAX_UNSTRETCHED)))


def is_repetitive(form: str) -> bool:
    """Whether it is like *lololol* or *yesss*, of which a web table has dozens for each word."""
    return bool(_REPEAT.search(form))


def emoji_words(text: str) -> list[str]:
    """The English words of the Unicode names of its symbols. A flag gives its country's code."""
    words, code = [], ""
    for character in dict.fromkeys(filter(is_emoji, text)):
        name = unicodedata.name(character, "").lower()
        if ord(character) in _REGIONAL_INDICATORS:
            code += name[-1]
        else:
            words += re.split("[ -]", name)
    return [*words, code[:2], "flag"] if code else words


def _kind(character: str) -> str:
    if character.isupper():
        return "X"
    if character.isdigit():
        return "d"
    if is_emoji(character):
        return "e"
    return "x" if is_letter(character) and character not in JOINERS else " "
