"""What Unicode's data says about emoji."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import chain, pairwise

_EMOJI_STYLE, _KEYCAP = "\N{VARIATION SELECTOR-16}", "\N{COMBINING ENCLOSING KEYCAP}"
_REGIONAL_INDICATORS = range(0x1F1E6, 0x1F200)
_SKIN_TONES = range(0x1F3FB, 0x1F400)
# These are full, so that no later Unicode changes what is found in them.
_BLOCKS = (range(0x2600, 0x27C0), range(0x1F300, 0x1F650), range(0x1F900, 0x1FA00))
_MIN_SHARED_WORDS = 2


def is_emoji(character: str) -> bool:
    return character > "\u2100" and unicodedata.category(character) == "So"


def in_emoji_style(text: str) -> str:
    """As phones send it: with a selector after each symbol that would otherwise show as text."""
    if not any(map(is_emoji, text)) and _KEYCAP not in text:
        return text
    return "".join(
        character + _EMOJI_STYLE * _needs_style(character, following)
        for character, following in pairwise(text + " ")
    )


def emoji_words(text: str) -> list[str]:
    """The English words of the Unicode names of its symbols. A flag gives its country's code."""
    words: list[str] = []
    code = ""
    for character in dict.fromkeys(filter(is_emoji, text)):
        if ord(character) in _REGIONAL_INDICATORS:
            code += _name(character)[-1]
        else:
            words += _name(character)
    return [*words, code[:2], "flag"] if code else words


def emoji_contrasts(text: str) -> list[tuple[str, str]]:
    """The words that tell its emoji from their counterparts, as *up* and *down* tell 👍 from 👎."""
    return [pair for symbol in dict.fromkeys(text) for pair in _contrasts().get(symbol, ())]


@cache
def _contrasts() -> dict[str, list[tuple[str, str]]]:
    """Two emoji are counterparts if theirs are the only names that differ in one given place."""
    fillers = defaultdict(list)
    for symbol in filter(_is_pictured, map(chr, chain(*_BLOCKS))):
        if len(name := _name(symbol)) > _MIN_SHARED_WORDS:
            for place, word in enumerate(name):
                fillers[name[:place], name[place + 1 :]].append((symbol, word))
    contrasts = defaultdict(list)
    for pair in (found for found in fillers.values() if len(found) == 2):
        for (symbol, word), (_, other) in (pair, pair[::-1]):
            contrasts[symbol].append((word, other))
    return dict(contrasts)


def _name(symbol: str) -> tuple[str, ...]:
    return tuple(re.split("[ -]", unicodedata.name(symbol, "").lower()))


def _is_pictured(symbol: str) -> bool:
    """Unicode makes wide the symbols that show as pictures without being told to."""
    return unicodedata.east_asian_width(symbol) == "W"


def _needs_style(character: str, following: str) -> bool:
    if _EMOJI_STYLE in (character, following) or ord(following) in _SKIN_TONES:
        return False
    return following == _KEYCAP or (is_emoji(character) and not _is_pictured(character))
