"""Lists of words, one to a line."""

import os

from ..errors import InputError
from ..limits import MAX_KEY_LENGTH
from .files import read_lines


def read_words(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[str]:
    """The file's distinct words, in order.

    A line is one word or phrase. Whatever follows a tab, such as a count, is ignored.
    """
    words: dict[str, None] = {}
    for number, line in enumerate(read_lines(path, encoding=encoding), 1):
        word = line.strip().partition("\t")[0].rstrip()
        if len(word) > MAX_KEY_LENGTH:
            raise InputError(
                f"{path}, line {number}: the word is over the limit of {MAX_KEY_LENGTH:,} "
                "characters. Put one word on each line."
            )
        if word:
            words[word] = None
    if not words:
        raise InputError(f"{path} has no words. Put one word on each line.")
    return list(words)
