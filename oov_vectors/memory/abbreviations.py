"""Abbreviations that a text defines in brackets, after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

_BRACKET = re.compile(r"\((?<=\s\() ?([^()\n;,]{2,80}?) ?[);,]")
_SHORT_FORM = re.compile(r"(?=.*[^\W\d_])\w[\w/&+.-]{0,10}\w")
_INNER_SHORT_FORM = re.compile(r" \( ?\S+ ?\)")
_CLAUSE_END = re.compile(r"[()\[\];:\"“”]|[.!?]\s")
_LONGEST = 200  # characters
_MIN_CAPITALS = 4  # for a short form to be found with a letter that its long form lacks


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    """Each short form with its long form, from *long form (SF)* or *SF (long form)*."""
    for bracket in _BRACKET.finditer(text):
        before, inside = text[max(bracket.start() - _LONGEST, 0) : bracket.start()], bracket[1]
        if _SHORT_FORM.fullmatch(inside):
            clause = _CLAUSE_END.split(_INNER_SHORT_FORM.sub("", before))[-1]
            if long := _long_form(inside, clause.split()):
                yield inside, long
                continue
        short, words = "".join(before.rsplit(None, 1)[-1:]), inside.split()
        may_be_short = short[:1].lower() == inside[0].lower() and _SHORT_FORM.fullmatch(short)
        if may_be_short and (long := _long_form(short, words)) and long.split() == words:
            yield short, long


def _long_form(short: str, words: list[str]) -> str | None:
    """The last words whose initials it is, or else the fewest that have its letters."""
    letters = [character for character in short.lower() if character.isalnum()]
    n_capitals = sum(character.isupper() or character.isdigit() for character in short)
    text = " ".join(words[-len(letters) :])
    if (start := _start(letters, text, are_initials=True)) < 0:
        # Enough words have any letters, so what looks like a plain word must stand for few.
        text = " ".join(words[-max(min(n_capitals + 5, 2 * n_capitals), 3) :])
        start = _start(letters, text)
    if start < 0 and n_capitals >= _MIN_CAPITALS:
        start = max(_start(letters[:n] + letters[n + 1 :], text) for n in range(1, len(letters)))
    long = text[text.rfind(" ", 0, start) + 1 :].rstrip(" ,")
    repeats_it = short.lower() in re.split(r"[\s,/-]", long.lower())
    return None if start < 0 or repeats_it or len(long) <= len(short) + 1 else long


def _start(letters: list[str], text: str, *, are_initials: bool = False) -> int:
    """The last place from which the text has the letters in order, the first at a word's start."""
    lower, place = text.replace("İ", "i").lower(), len(text)  # no other letter grows longer
    for number, letter in reversed(list(enumerate(letters))):
        place = lower.rfind(letter, 0, place)
        while place > 0 and (are_initials or not number) and lower[place - 1].isalnum():
            place = lower.rfind(letter, 0, place)
        if place < 0:
            break
    return place
