"""Paragraphs as they were before a PDF or a mail program broke them into lines."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise

from ..text.forms import fold

HYPHENS = ("-", "\u2010", "\xad")

_MAX_WIDTH = 160
_MIN_WIDTH = 25
_FULL = 0.8  # of the width; in print, lines of one length have more or fewer letters
_MAX_LINES_IN_SENTENCE = 8
_MAX_GAP = 4
_SENTENCE_END = re.compile(r"""[.!?…]["')\]”’»]*(?:\s|$)""")
_CLOSED_LINE = re.compile(r"""[.!?…]["')\]”’»]*$""")
_NO_LETTER = re.compile(r"[\W\d_]")
_TYPOGRAPHY = {"\xad": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬆ": "st"}
_COMMON, _RARE = 30_000, 200_000  # ranks, chosen on hyphenated abstracts and Wikipedia
_MIN_HALF = 3


def paragraphs(lines: Iterable[str], ranks: Mapping[str, int]) -> Iterator[str]:
    """Each line as it is, unless it is one of a block that was wrapped to a width.

    :param ranks: The frequency rank of each folded word of the language.
    """
    for is_filled, group in groupby(_with_whole_words(lines, ranks), lambda line: bool(line[0])):
        if is_filled:
            yield from _unwrapped(list(group))


def _with_whole_words(lines: Iterable[str], ranks: Mapping[str, int]) -> Iterator[tuple[str, int]]:
    """Each line with its printed length. The start of a broken word moves down to its end."""
    start, gap = "", list[str]()
    for line in map(str.strip, lines):
        # The foot of a page may come between.
        if start and len(gap) < _MAX_GAP and (not line or (gap and line.isdigit())):
            gap.append(line)
            continue
        length = len(line)
        if start and line[:1].isalnum() and (not gap or line[0].islower()):
            line = _mended(start, line, ranks)
        elif start:
            yield from ((_plain(other), len(other)) for other in [start, *gap])
        start, gap = "", []
        if len(line) <= _MAX_WIDTH and line.endswith(HYPHENS) and line[-2:-1].isalnum():
            line, _, start = line.rpartition(" ")
            if not line:
                continue
        yield _plain(line), length
    if start:
        yield from ((_plain(other), len(other)) for other in [start, *gap])


def _mended(start: str, line: str, ranks: Mapping[str, int]) -> str:
    """Drop the hyphen unless the word would have it anywhere, as *stress-induced* does."""
    if not start.endswith("\xad"):
        before, after = _NO_LETTER.split(start[:-1])[-1], _NO_LETTER.split(line, 1)[0]
        is_word = before and after and (after.islower() or (before + after).isupper())
        if not is_word or (before[-1].isupper() and after.islower()):
            return start + line
        if _is_compound(fold(before), fold(after), ranks):
            return start + line
    return start[:-1] + line


def _is_compound(before: str, after: str, ranks: Mapping[str, int]) -> bool:
    """Whether both are words, and not syllables, and together they make none that is in use."""
    if ranks.get(before + after, _RARE) < _RARE:
        return False
    return all(
        len(half) >= _MIN_HALF and ranks.get(half, _COMMON) < _COMMON for half in (before, after)
    )


def _unwrapped(block: list[tuple[str, int]]) -> Iterator[str]:
    if not (width := _width(block)):
        yield from (line for line, _ in block)
        return
    held = []
    for (line, length), (following, _) in pairwise([*block, ("", 0)]):
        held.append(line)
        # A line ends its paragraph if the next word would have fitted.
        if not following or length + 1 + len(following.partition(" ")[0]) < _FULL * width:
            yield " ".join(held)
            held = []


def _width(block: list[tuple[str, int]]) -> int:
    """That of prose whose lines are mostly full and end in mid-sentence; or else 0.

    Titles, posts and sentences, one to a line, are not.
    """
    width = sorted(length for _, length in block)[len(block) * 9 // 10]
    if len(block) < 2 or not _MIN_WIDTH <= width <= _MAX_WIDTH:
        return 0
    n_cut = sum(n >= _FULL * width and not _CLOSED_LINE.search(line[-4:]) for line, n in block[:-1])
    if 2 * n_cut < len(block) - 1:
        return 0
    n_sentences = sum(bool(_SENTENCE_END.search(line)) for line, _ in block)
    return width if n_sentences * _MAX_LINES_IN_SENTENCE >= len(block) else 0


def _plain(line: str) -> str:
    """Without a typesetter's ligatures and soft hyphens."""
    if not line.isascii():
        for character, letters in _TYPOGRAPHY.items():
            line = line.replace(character, letters)
    return line
