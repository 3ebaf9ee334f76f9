"""What a memory holds, and its form as arrays."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Arrays, Bools, Floats, Ints, packed, under_prefix, unpacked, with_prefix
from ..retrieval.relatives import index_terms
from ..tables.lexicon import Lexicon
from ..text.word_index import fold_all
from ..vocabulary import Terms, Vocabulary
from .counting import Counts
from .glossary import Glossary

_OTHER_FIELDS = ("moments", "coverage", "glossary", "corpora")


class Entries(NamedTuple):
    """The words whose sentences are summed: new ones, and known ones to learn the map from.

    :param counts: The occurrences that were summed. Shape ``(n_entries,)``.
    :param contexts: Their mean, in float16. Shape ``(n_entries, width)``.
    """

    words: list[str]
    counts: Ints
    contexts: Floats

    def only(self, keep: Bools) -> "Entries":
        words = [self.words[n] for n in np.flatnonzero(keep).tolist()]
        return Entries(words, self.counts[keep], self.contexts[keep])


@dataclass(frozen=True, eq=False, repr=False)
class Memory:
    """Sums and counts from the user's documents, and the terms that follow from them.

    :param counted: :attr:`usage` as arrays, since looking a word up does not need it.
    :param index: As in :class:`Vocabulary`.
    :param moments: The sum over documents of the outer product of ``(*vector, 1)`` with itself.
        Shape ``(width + 1, width + 1)``.
    :param coverage: The documents' words, those that the table knows, and those remembered.
    :param corpora: The checksum of each corpus that was read.
    """

    counted: Arrays
    index: Arrays
    entries: Entries
    terms: Terms
    moments: Floats
    coverage: Ints
    glossary: Glossary = field(default_factory=dict)
    corpora: list[int] = field(default_factory=list)

    @classmethod
    def empty(cls, width: int) -> Self:
        counts, rows = np.zeros(0, np.int64), np.zeros((0, width), np.float32)
        return cls(
            Counts().to_arrays(),
            {},
            Entries([], counts, rows.astype(np.float16)),
            Terms.empty(width),
            np.zeros((width + 1, width + 1)),
            np.zeros(3, np.int64),
        )

    def __bool__(self) -> bool:
        return bool(self.corpora or self.glossary)

    @cached_property
    def usage(self) -> Counts:
        """Of the spellings that are not too rare, with one definition for each term."""
        return Counts.from_arrays(self.counted)

    def vocabulary(self, lexicon: Lexicon) -> Vocabulary:
        return Vocabulary(lexicon, self.terms, self.index)

    def counting(self, usage: Counts, lexicon: Lexicon) -> Self:
        """With these counts, and the index that follows from them and the terms."""
        forms = fold_all(map(lexicon.orthography.respell, self.terms.words))
        vocabulary = Vocabulary(lexicon, self.terms, packed({"forms": forms}))
        ids = vocabulary.find(list(usage.counts))
        counts = np.bincount(ids + 1, list(usage.counts.values()), len(vocabulary) + 1)[1:]
        defined = compress(self.terms.words, self.terms.definitions)
        listed = vocabulary.find([*self.glossary, *defined])
        found = {"counts": counts.astype(np.int64), "listed": np.unique(listed[listed >= 0])}
        index = vocabulary.index | index_terms(vocabulary) | found
        return replace(self, counted=usage.to_arrays(), index=index)

    def to_arrays(self) -> Arrays:
        parts = {
            "counted": self.counted,
            "index": self.index,
            "entries": packed(self.entries._asdict()),
            "terms": packed(self.terms.columns()),
            "other": packed({name: getattr(self, name) for name in _OTHER_FIELDS}),
        }
        named = (with_prefix(name, arrays) for name, arrays in parts.items() if self)
        return {name: array for arrays in named for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, width: int) -> Self:
        if not arrays:
            return cls.empty(width)
        return cls(
            under_prefix("counted", arrays),
            under_prefix("index", arrays),
            Entries(**unpacked(under_prefix("entries", arrays))),
            Terms(**unpacked(under_prefix("terms", arrays))),
            **unpacked(under_prefix("other", arrays)),
        )
