"""Hashtags in running text, from which spaCy's tokenisers split the ``#``."""

import re
from collections.abc import Container, Iterable

_CODE = re.compile(r"[A-Z0-9]*[0-9][A-Z0-9]*")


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
