"""Taking names out of a memory, and with them every word and text of which they are a part."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, filterfalse

import numpy as np

from ..retrieval.segmentation import segment
from ..tables.lexicon import Lexicon
from ..text.forms import canonical, caseless, fold
from ..text.splitting import UNSPACED, split_at_changes
from .state import Memory

_GAP = re.compile(r"[\s!-/:-@_\u2010-\u2015]+")
_COMMON = 0.03  # of the table: such a word of a name is no name by itself
_SHORT = 2  # letters: nor is this; and the marks of so short a name matter, as in C++
_TELLING = 6  # letters: fewer occur by chance, so must stand beside common words
_FUNCTION_WORDS = 100
_NAME_COST = 12.0  # in a segmentation, as a word of middling frequency


class Names:
    """Finds names in a text, in any case and however their words are joined."""

    def __init__(self, names: Iterable[str], lexicon: Lexicon) -> None:
        self._ids, self._whole = lexicon.ids, {caseless(name) for name in names}
        words = [w for name in self._whole for w in _GAP.split(name) if len(w) > _SHORT]
        rare = filterfalse(self._is_common, words)
        named = ((name, "".join(_parts(name))) for name in (*self._whole, *rare))
        self._letters = {(own, name * (len(own) <= _SHORT)) for name, own in named if own}

    def are_in(self, text: str) -> bool:
        """Whether one is a part of the text, when that is cut as a phrase or a hashtag is."""
        spans = self.spans_in(text)
        return caseless(text) in self._whole or any(self._is_part(text, *span) for span in spans)

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Where the text's letters and digits spell one, be it only by chance."""
        form, letters = caseless(text), "".join(_parts(text))
        found = (own for own, marked in self._letters if own in letters and marked in form)
        return [match.span() for own in found for match in re.finditer(re.escape(own), letters)]

    def _is_part(self, text: str, start: int, stop: int) -> bool:
        """Whether it has edges of its own, or the run around it is likelier with it as a word."""
        letters, edges = "".join(parts := _parts(text)), [0, *accumulate(map(len, parts))]
        first, end = max(n for n in edges if n <= start), min(n for n in edges if n >= stop)
        if (first, end) == (start, stop) or UNSPACED.search(letters[start:stop]):
            return True
        if "".join(around := (letters[first:start], letters[stop:end])).isdigit():
            return False
        whole = segment(letters[first:end], self._ids)
        rests = [segment(rest, self._ids) for rest in around if rest]
        if stop - start < _TELLING and not all(self._is_common(w) for r in rests for w in r.parts):
            return False
        cuts = set(accumulate(map(len, whole.parts), initial=first))
        return {start, stop} <= cuts or _NAME_COST + sum(rest.cost for rest in rests) < whole.cost

    def _is_common(self, word: str) -> bool:
        limit = int(_COMMON * len(self._ids)) if len(word) > _SHORT else _FUNCTION_WORDS
        return self._ids.get(fold(word), limit) < limit


def forget(memory: Memory, words: list[str], lexicon: Lexicon) -> Memory:
    """The other words keep their vectors, until the next documents are learnt."""
    names, usage, terms, entries = Names(words, lexicon), memory.usage, memory.terms, memory.entries
    written = {*usage.counts, *entries.words, *memory.glossary}
    gone = {caseless(word) for word in written if names.are_in(word)}

    def is_gone(word: str) -> bool:
        """In all its cases, if one of them shows the name, as AnnLab does."""
        return caseless(word) in gone

    terms = terms.only(np.flatnonzero([not is_gone(word) for word in terms.words]))
    definitions = [None if text and names.are_in(text) else text for text in terms.definitions]
    terms = replace(terms, definitions=definitions)
    entries = entries.at(np.flatnonzero([not is_gone(word) for word in entries.words]))
    glossary = {
        term: list(filterfalse(names.are_in, memory.glossary[term]))
        for term in filterfalse(is_gone, memory.glossary)
    }
    pairs = [p for p in usage.definitions if not (is_gone(p[0]) or any(map(names.are_in, p)))]
    usage = usage.only(list(filterfalse(is_gone, usage.counts)), pairs)
    return replace(memory, entries=entries, terms=terms, glossary=glossary).counting(usage, lexicon)


def _parts(text: str) -> list[str]:
    return list(map(fold, split_at_changes(canonical(text))))
