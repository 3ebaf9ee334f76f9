"""The words that the pass works on, each once."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from .._util.arrays import Ints
from ..corpus.contexts import Contexts
from ..vocabulary import Vocabulary
from .looking_up import Record

_T = TypeVar("_T")


class Batch:
    """New words and terms. A word is here again for each time that it comes with sentences.

    :ivar words: As the table would write them.
    :ivar term_ids: -1 for a new word. Shape ``(n_words,)``, like the next.
    :ivar own_ids: The key that a word is in some case, whose row it must not see; or -1. They also
        hide *Masse* from *Maße*, since models read both as one spelling.
    :ivar places: Where each word is that comes without sentences.
    :ivar asked: Where each of the record's unsettled words is.
    """

    def __init__(self, record: Record, vocabulary: Vocabulary, hidden: Ints | None) -> None:
        self._vocabulary, self._positions = vocabulary, record.unsettled
        term_ids = record.term_ids[self._positions]
        # A term has one sense, so its sentences are not read.
        given = record.contexts.select(self._positions[term_ids < 0]).without_empty()
        counts = np.zeros(len(term_ids), int)
        counts[term_ids < 0] = given.counts
        words = list(map(record.words.__getitem__, self._positions.tolist()))
        self.places: dict[str, int] = {}
        firsts, asked = list[int](), list[int]()
        for n, (word, count) in enumerate(zip(words, counts.tolist(), strict=True)):
            asked.append(len(firsts) if count else self.places.setdefault(word, len(firsts)))
            if asked[-1] == len(firsts):
                firsts.append(n)
        self.asked: Ints = np.array(asked)
        self.words = [vocabulary.lexicon.orthography.respell(words[n]) for n in firsts]
        self.term_ids = term_ids[firsts]
        self.own_ids = vocabulary.lexicon.find(self.words) if hidden is None else hidden[firsts]
        self.contexts = Contexts(counts[firsts], given.windows, given.located)

    def __len__(self) -> int:
        return len(self.words)

    def add(self, words: list[str]) -> None:
        """Take in those of the words that the table lacks. They are as it would write them."""
        found = zip(words, self._vocabulary.find(words).tolist(), strict=True)
        known = range(len(self._vocabulary.lexicon))
        new = {word: term for word, term in found if term not in known and word not in self.places}
        self.places |= {word: place for place, word in enumerate(new, len(self))}
        self.words += new
        zeros = np.zeros(len(new), int)
        self.term_ids = np.concatenate([self.term_ids, np.fromiter(new.values(), int)])
        self.own_ids = np.concatenate([self.own_ids, zeros - 1])
        counts = np.concatenate([self.contexts.counts, zeros])
        self.contexts = Contexts(counts, self.contexts.windows, self.contexts.located)

    def by_position(self, by_place: Mapping[int, _T]) -> dict[int, _T]:
        """From places here to positions in the record."""
        pairs = zip(self._positions.tolist(), self.asked.tolist(), strict=True) if by_place else ()
        return {position: by_place[place] for position, place in pairs if place in by_place}
