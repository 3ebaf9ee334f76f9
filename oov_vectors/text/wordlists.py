"""Lists of words, one to a line."""

import logging
import os
import re

from .._util.limits import MAX_KEY_LENGTH
from .._util.wording import quoted
from ..errors import InputError
from .files import read_lines

logger = logging.getLogger(__name__)

_WORD_AND_COUNT = re.compile(r"(\S+?)(?: +|[,;] ?)[0-9]+")
_MIN_COUNTED_LINES = 3  # fewer could well all be like "route 66"


def read_words(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[str]:
    """The file's distinct words, in order.

    A line is one word or phrase. Whatever follows a tab is ignored, and so are counts if
    every line is a word and a count, as in the vocabulary files of word2vec and GloVe.
    """
    words, has_tabs = [], False
    for number, line in enumerate(read_lines(path, encoding=encoding, option="--text-encoding"), 1):
        # Joining files leaves their byte-order marks in the middle.
        word, tab, _ = line.removeprefix("\ufeff").lstrip().partition("\t")
        has_tabs |= bool(tab)
        if len(word) > MAX_KEY_LENGTH:
            raise InputError(
                f"{path}, line {number}: the word is over the limit of {MAX_KEY_LENGTH:,} "
                "characters. Put one word on each line."
            )
        if word:
            words.append(word.rstrip())
    if not words:
        raise InputError(f"{path} has no words. Put one word on each line.")
    if not has_tabs and len(words) >= _MIN_COUNTED_LINES and (bare := _without_counts(words)):
        logger.warning(
            "%s: taking lines such as %s for a word and its count. "
            "If the number is part of the word, end the line with a tab.",
            path,
            quoted(words[0]),
        )
        words = bare
    return list(dict.fromkeys(words))


def _without_counts(lines: list[str]) -> list[str] | None:
    words = []
    for line in lines:
        if not (match := _WORD_AND_COUNT.fullmatch(line)):
            return None
        words.append(match[1])
    return words
