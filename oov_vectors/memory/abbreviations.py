"""Abbreviations that a text defines in brackets, by the rule of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

_BRACKET = re.compile(r"\((?<=\s\() ?([^()\n;,]{2,80}?) ?[);,]")
_SHORT_FORM = re.compile(r"\w[\w/&+.-]{0,10}\w")
_CLAUSE_END = re.compile(r"[()\[\];:\"“”]|[.!?]\s")
_LONGEST = 200  # characters


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    """Each short form with its long form, from *long form (SF)* or *SF (long form)*."""
    for bracket in _BRACKET.finditer(text):
        before = text[max(bracket.start() - _LONGEST, 0) : bracket.start()]
        inside, outside = bracket[1].split(), _CLAUSE_END.split(before)[-1].split()
        if len(inside) == 1 and (long := _long_form(inside[0], outside)):
            yield inside[0], long
        elif outside and (long := _long_form(outside[-1], inside)) == " ".join(inside) and long:
            yield outside[-1], long


def _long_form(short: str, words: list[str]) -> str | None:
    """The fewest last words that have the short form's letters, and start with its first."""
    letters = [character for character in short.lower() if character.isalnum()]
    if not _SHORT_FORM.fullmatch(short) or not any(map(str.isalpha, letters)):
        return None
    text = " ".join(words[-min(len(letters) + 5, 2 * len(letters)) :])
    place = len(text)
    for letter in reversed(letters[1:]):
        place = next((n for n in reversed(range(place)) if text[n].lower() == letter), 0)
    for start in reversed(range(place)):
        if text[start].lower() == letters[0] and not text[start - 1 : start].isalnum():
            long = text[text.rfind(" ", 0, start) + 1 :].rstrip(" ,")
            repeats_it = short.lower() in re.split(r"[\s,/-]", long.lower())
            return None if repeats_it or len(long) <= len(short) + 1 else long
    return None
