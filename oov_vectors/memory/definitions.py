"""Definitions in brackets, after Schwartz and Hearst (2003) but stricter, and which of them count.

Each ``learn`` judges by its own documents alone, so that the counts add up alike in any order.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import compress
from math import inf

import numpy as np

from .._util.arrays import Floats, cosines, unit
from ..phrases.finding import separate_words
from ..prediction.looking_up import Record
from ..prediction.predictor import Predictor
from ..text.forms import caseless
from .counting import Counts
from .placing import background_of

_BRACKET = re.compile(r"[(\[] ?([^()\[\]\n;,]{2,80}?) ?[)\];,]")
_MARKS = re.compile(r"[*\"“”„«»‘`]|(?<!\w)['’_]+(?!s\b)|['’_]+(?!\w)")
# Words such as "the" or "hereafter" may lead up to one that is in capitals.
_SHORT_FORM = re.compile(
    r"(?:(?:[^\W\d]+:? ){1,4}(?=\w*[A-Z]))?(?=.*[^\W\d_])(\w[\w/&+.-]{0,10}\w\.?)"
)
_INNER_SHORT_FORM = re.compile(r" [(\[] ?\S+ ?[)\]]")
_CLAUSE_END = re.compile(r"[()\[\];:=]|[.!?]\s")
_WORD = re.compile(r"[^\W\d_]+(?: ?['’]s)?|\d+")
_PARTICLE = re.compile(r"[a-z]{2} ")
_SYMBOL = re.compile(r"[A-Z]\w+[A-Z\d]")  # joined to the first word, and no part of it
_LONGEST = 200  # characters
_MINOR = 3  # letters, in a word such as "of", which initials mostly leave out
# What speaks against a long form: a letter that is no initial, or that it lacks; a word that gives
# no letter, or that comes after the last one; and a first word such as "in".
_NEXT, _INNER, _LACKING, _LACKING_NUMBER = 0.25, 0.5, 3.1, 1.1
_SKIPPED_MINOR, _SKIPPED, _LEFT_OVER, _WEAK_START = 0.4, 1.1, 1.5, 1.6
_ALLOWED = {2: 0.9, 3: 1.7, 4: 3.0, 5: 3.8}  # by the number of letters
_STRAY = 0.15  # of a word's documents: a definition that fewer give must fit its sentences
_LEAST_FIT = 0.1  # as a cosine


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    """Each short form with its long form, from *long form (SF)* or *SF (long form)*."""
    for bracket in _BRACKET.finditer(text):
        before = text[max(bracket.start() - _LONGEST, 0) : bracket.start()]
        before, inside = (" ".join(_MARKS.sub("", part).split()) for part in (before, bracket[1]))
        if short := _SHORT_FORM.fullmatch(inside):
            clause = _CLAUSE_END.split(_INNER_SHORT_FORM.sub("", before))[-1]
            if long := _long_form(short[1], clause):
                yield short[1], long
                continue
        last = before.rpartition(" ")[2]
        may_be_short = last[:1].lower() == inside[:1].lower() and last[1:] != last[1:].lower()
        if may_be_short and _SHORT_FORM.fullmatch(last) and _long_form(last, inside) == inside:
            yield last, inside


def _long_form(short: str, clause: str) -> str | None:
    """The clause's last words that spell the short form best, if they do so well enough."""
    singular = short.removesuffix("s") if short[-2].isupper() else short
    letters = "".join(filter(str.isalnum, singular)).lower()
    found = list(_WORD.finditer(clause))[-2 * len(letters) - 3 :]
    words = [word[0].lower() for word in found]

    @cache
    def cost(letter: int, word: int, place: int) -> float:
        """Of spelling the letters from this one on, when so much of this word is behind."""
        least = 0.0 if (letter, word) == (len(letters), len(words)) else inf
        if letter < len(letters):
            lacking = _LACKING_NUMBER if letters[letter:].isdigit() else _LACKING
            least = lacking + cost(letter + 1, word, place)
        if word == len(words):
            return least
        if letter < len(letters) and (at := words[word].find(letters[letter], place)) >= 0:
            own = _SKIPPED if at and not place else _INNER if at > place else _NEXT * bool(at)
            least = min(least, own + cost(letter + 1, word, at + 1))
        is_left_over, is_joined = letter == len(letters), clause[found[word].start() - 1] == "-"
        is_minor = len(words[word]) <= _MINOR or (is_joined and not is_left_over)
        unused = _SKIPPED_MINOR if is_minor else _LEFT_OVER if is_left_over else _SKIPPED
        return min(least, cost(letter, word + 1, 0) + (0 if place else unused))

    starts = (
        (cost(1, n, 1) + _WEAK_START * bool(_PARTICLE.match(clause, found[n].start())), n)
        for n, word in enumerate(words)
        if word[0] == letters[0]
    )
    least, first = min(starts, default=(inf, 0))
    is_plain = short.isalpha() and short[1:].islower()  # enough words have any word's letters
    if least > _ALLOWED.get(min(len(letters), 3 if is_plain else max(_ALLOWED)), -1):
        return None
    start = clause.rfind(" ", 0, own := found[first].start()) + 1
    long = clause[own if _SYMBOL.search(clause, start, own) else start :].strip(" ,-")
    repeats_it = short.lower() in re.split(r"[\s,/-]", long.lower()) or (
        short in long and not is_plain
    )
    return None if repeats_it or len(long) <= len(short) + 1 else long


def sense(long: str) -> str:
    """What the ways of writing one long form share."""
    return re.sub(r"[\W_]|s$", "", caseless(long))


def meanings(definitions: list[str], predictor: Predictor) -> Record:
    return predictor.run([" ".join(separate_words(text)) for text in definitions])


def strays(
    usage: Counts, contexts: Mapping[str, Floats], predictor: Predictor
) -> Counter[tuple[str, str]]:
    """The definitions that are seldom given, and unlike what their word's sentences are about.

    :param contexts: The sum of each short form's sentences. Shape ``(width,)``.
    """
    given = Counter((short, sense(long)) for short, long in usage.definitions.elements())
    pairs = [
        (short, long)
        for short, long in usage.definitions
        if short in contexts and given[short, sense(long)] < _STRAY * usage.documents[short]
    ]
    if not pairs:
        return Counter()
    background = background_of(unit(np.array(list(contexts.values()))))
    topics = unit(np.array([contexts[short] for short, _ in pairs])) - background
    meant = meanings([long for _, long in pairs], predictor).vectors
    fits = cosines(topics, predictor.vocabulary.lexicon.directions(meant))
    return Counter({p: usage.definitions[p] for p in compress(pairs, fits < _LEAST_FIT)})
