"""Abbreviations that a text defines in brackets, after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

_BRACKET = re.compile(r"\((?<=\s\() ?([^()\n;,]{2,80}?) ?[);,]")
_SHORT_FORM = re.compile(r"\w[\w/&+.-]{0,10}\w")
_INNER_SHORT_FORM = re.compile(r" \( ?\S+ ?\)")
_CLAUSE_END = re.compile(r"[()\[\];:\"“”]|[.!?]\s")
_LONGEST = 200  # characters
_MIN_CAPITALS = 4  # for a short form to be found with a letter that its long form lacks


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    """Each short form with its long form, from *long form (SF)* or *SF (long form)*."""
    for bracket in _BRACKET.finditer(text):
        before = text[max(bracket.start() - _LONGEST, 0) : bracket.start()]
        clause = _CLAUSE_END.split(_INNER_SHORT_FORM.sub("", before))[-1]
        inside, outside = bracket[1].split(), clause.split()
        if len(inside) == 1 and (long := _long_form(inside[0], outside)):
            yield inside[0], long
        elif outside and (long := _long_form(outside[-1], inside)) and long.split() == inside:
            yield outside[-1], long


def _long_form(short: str, words: list[str]) -> str | None:
    """The last words whose initials it is, or else the fewest that have its letters."""
    letters = [character for character in short.lower() if character.isalnum()]
    if not _SHORT_FORM.fullmatch(short) or not any(map(str.isalpha, letters)):
        return None
    text = " ".join(words[-min(len(letters) + 5, 2 * len(letters)) :])
    start = _start(letters, text, are_initials=True)
    if start < 0 or len(text[start:].split()) > len(letters):
        start = _start(letters, text)
    if start < 0 and sum(c.isupper() or c.isdigit() for c in short) >= _MIN_CAPITALS:
        start = max(_start(letters[:n] + letters[n + 1 :], text) for n in range(1, len(letters)))
    long = text[text.rfind(" ", 0, start) + 1 :].rstrip(" ,")
    repeats_it = short.lower() in re.split(r"[\s,/-]", long.lower())
    return None if start < 0 or repeats_it or len(long) <= len(short) + 1 else long


def _start(letters: list[str], text: str, *, are_initials: bool = False) -> int:
    """The last place from which the text has the letters in order, the first at a word's start."""
    place = len(text)
    for number, letter in reversed(list(enumerate(letters))):
        places = (n for n in reversed(range(place)) if text[n].lower() == letter)
        if are_initials or not number:
            places = (n for n in places if not text[n - 1 : n].isalnum())
        place = next(places, -1)
    return place
