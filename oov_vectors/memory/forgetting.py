"""Taking words out of a memory, and with them every text in which they stand."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np

from ..tables.lexicon import Lexicon
from ..text.characters import is_letter
from ..text.forms import caseless
from ..text.splitting import UNSPACED
from .state import Memory


def forget(memory: Memory, words: Iterable[str], lexicon: Lexicon) -> Memory:
    """The other words keep their vectors, until the next documents are learnt."""
    mentions = mentioning(words)

    def kept(texts: Iterable[str | None]) -> list[str | None]:
        return [None if text is None or mentions(text) else text for text in texts]

    usage, terms = memory.usage, memory.terms
    terms = terms.only(np.flatnonzero([not mentions(word) for word in terms.words]))
    terms = replace(terms, definitions=kept(terms.definitions))
    entries = memory.entries.only(np.array([not mentions(w) for w in memory.entries.words], bool))
    glossary = {
        term: list(filter(None, kept(texts)))
        for term, texts in memory.glossary.items()
        if not mentions(term)
    }
    usage = usage.only(
        [spelling for spelling in usage.counts if not mentions(spelling)],
        [pair for pair in usage.definitions if all(kept(pair))],
    )
    return replace(memory, entries=entries, terms=terms, glossary=glossary).counting(usage, lexicon)


def mentioning(words: Iterable[str]) -> Callable[[str], bool]:
    """A test for whether a text has one of the words, in any case, and not inside a longer word."""
    by_first = defaultdict[str, list[list[str]]](list)
    for runs in filter(None, map(_runs, words)):
        by_first[runs[0]].append(runs)

    def mentions(text: str) -> bool:
        own = _runs(text)
        starts = ((n, runs) for n, first in enumerate(own) for runs in by_first.get(first, ()))
        return any(own[n : n + len(runs)] == runs for n, runs in starts)

    return mentions


def _runs(text: str) -> list[str]:
    """Runs of letters and digits, and each other character that is not a gap."""

    def is_in_run(character: str) -> bool:
        return (is_letter(character) or character.isdigit()) and not UNSPACED.match(character)

    groups = groupby(caseless(text).replace("_", " "), is_in_run)
    parts = (["".join(group)] if is_run else group for is_run, group in groups)
    return [part for some in parts for part in some if not part.isspace()]
