"""What a spelling shows of the words in it, without a look at any table."""

import re
from collections.abc import Container, Iterable
from itertools import islice, product

from .characters import JOINERS, is_alphabetic, is_letter
from .emoji import is_emoji
from .forms import fold

MAX_PHRASE_LENGTH = 200
UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
"""A character of Thai, Lao, Burmese, Khmer, Japanese or Chinese, written without spaces."""

_RUN = re.compile(r"(.)\1\1+")
_REPEAT = re.compile(r"([^\W\d_]{1,3})\1\1")
_MAX_UNSTRETCHED = 16
_CODE = re.compile(r"[A-Z0-9]*[0-9][A-Z0-9]*")


def is_capitalised(word: str) -> bool:
    return word != word.lower()


def is_word(text: str) -> bool:
    """Whether it is letters and apostrophes of an alphabet or an abugida, which can be misspelt.

    In Chinese, one character more or less makes another word.
    """
    return is_alphabetic(text.replace("'", "").replace("’", "")) and (
        text.isascii() or not UNSPACED.search(text)
    )


def spans_of_words(chunk: str) -> list[tuple[int, int]]:
    """Cut at punctuation, around numbers and before capitals: ``HTTP``, ``Server``, ``2``."""
    kinds = "".join(map(_kind, chunk))
    return [part.span() for part in re.finditer(r"X+(?!x)|X?x+|d+|e+", kinds)]


def split_at_changes(chunk: str) -> list[str]:
    return [chunk[start:stop] for start, stop in spans_of_words(chunk)]


def is_camel_case(word: str) -> bool:
    """Whether it is several words with a capital at each joint, and not a symbol such as NaCl."""
    if word[1:] == word[1:].lower() or len(word) > MAX_PHRASE_LENGTH or not word.isalnum():
        return False
    parts = [part for part in split_at_changes(word) if part.isalpha()]
    return len(parts) > 1 and sum(len(part) > 2 for part in parts) >= 2


def unstretched(word: str) -> list[str]:
    """The spellings that *huuuungry* may stretch: each run of three letters, cut to one or two."""
    if len(word) > MAX_PHRASE_LENGTH or not _RUN.search(form := fold(word)):
        return []
    runs = [run for run in _RUN.finditer(form) if is_letter(run[1])]
    # Acronyms and Roman numerals have three of a kind in their own right.
    if not runs or (word.isupper() and all(len(run[0]) == 3 for run in runs)):
        return []
    options, start = [], 0
    for run in runs:
        options.append([form[start : run.start() + kept] for kept in (1, 2)])
        start = run.end()
    return list(map("".join, islice(product(*options, [form[start:]]), _MAX_UNSTRETCHED)))


def is_repetitive(form: str) -> bool:
    """Whether it is like *lololol* or *yesss*, of which a web table has dozens for each word."""
    return bool(_REPEAT.search(form))


def _kind(character: str) -> str:
    if character.isupper():
        return "X"
    if character.isdigit():
        return "d"
    if is_emoji(character):
        return "e"
    return "x" if is_letter(character) and character not in JOINERS else " "


def is_tag(text: str) -> bool:
    """Whether these are words, after a ``#``, and not a number or a code: *#1*, *#FF00CC*."""
    return text[:1].isalnum() and any(map(str.isalpha, text)) and not _CODE.fullmatch(text)


def with_hashtags(tokens: Iterable[str], attached: Container[str]) -> list[str]:
    """The tokens, with each hashtag as one.

    :param attached: The tokens that follow a ``#`` with no space between.
    """
    joined: list[str] = []
    for token in tokens:
        if joined[-1:] == ["#"] and token in attached and is_tag(token):
            joined[-1] += token
        else:
            joined.append(token)
    return joined
