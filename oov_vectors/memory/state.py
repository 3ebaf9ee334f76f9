"""What a memory holds, and its form as arrays."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Arrays, Floats, Ints, nested, packed, under_prefix, unpacked
from ..retrieval.relatives import index_terms
from ..tables.lexicon import Lexicon
from ..text.word_index import fold_all
from ..vocabulary import Terms, Vocabulary
from .counting import Counts

if TYPE_CHECKING:  # its readers would slow every start
    from .glossary import Glossary

_OTHER_FIELDS = ("moments", "coverage", "glossary", "corpora")


class Entries(NamedTuple):
    """The words whose sentences are summed: new ones, and known ones to learn the map from.

    :param counts: The occurrences that were summed. Shape ``(n_entries,)``.
    :param contexts: Their mean, in units of its ``scales``. Shape ``(n_entries, width)``.
    """

    words: list[str]
    counts: Ints
    contexts: NDArray[Any]
    scales: Floats

    @classmethod
    def of(cls, words: list[str], counts: Ints, sums: Floats) -> Self:
        """With a byte for each value."""
        steps = np.maximum(sums.max(1), -sums.min(1)) / np.iinfo(np.int8).max
        codes = np.rint(sums / steps.clip(1e-30)[:, None]).astype(np.int8)
        return cls(words, counts, codes, (steps / np.maximum(counts, 1)).astype(np.float32))

    def at(self, numbers: Ints) -> "Entries":
        """These entries, and an empty one for each -1."""
        words, columns = [*self.words, ""], list[NDArray[Any]](self[1:])
        padded = (np.insert(column, len(column), 0, 0) for column in columns)
        return Entries([words[n] for n in numbers], *(column[numbers] for column in padded))


@dataclass(frozen=True, eq=False, repr=False)
class Memory:
    """Sums and counts from the user's documents, and the terms that follow from them.

    :param counted: :attr:`usage` as arrays, since looking a word up does not need it.
    :param index: As in :class:`Vocabulary`.
    :param moments: The sum over documents of the outer product of ``(*vector, 1)`` with itself.
        Shape ``(width + 1, width + 1)``.
    :param coverage: The documents' words, those that the table knows, and those remembered.
    :param corpora: The checksum of each corpus and file that was read.
    :param forgotten: The words of each ``forget`` since loading, or None for all. Never saved.
    """

    counted: Arrays
    index: Arrays
    entries: Entries
    terms: Terms
    moments: Floats
    coverage: Ints
    corpora: Ints
    glossary: "Glossary" = field(default_factory=dict)
    forgotten: tuple[list[str] | None, ...] = ()

    @classmethod
    def empty(cls, width: int) -> Self:
        counts, rows = np.zeros(0, np.int64), np.zeros((0, width), np.float32)
        return cls(
            Counts().to_arrays(),
            {},
            Entries.of([], counts, rows),
            Terms.empty(width),
            np.zeros((width + 1, width + 1)),
            np.zeros(3, np.int64),
            np.zeros(0, np.int64),
        )

    def __bool__(self) -> bool:
        return bool(len(self.corpora) or self.glossary)

    @cached_property
    def usage(self) -> Counts:
        """Of the spellings that are not too rare, with the definitions that count."""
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
        found = {
            "counts": counts.clip(max=2**31 - 2).astype(np.int32),
            "listed": np.unique(listed[listed >= 0]),
        }
        index = vocabulary.index | index_terms(vocabulary) | found
        return replace(self, counted=usage.to_arrays(), index=index)

    def to_arrays(self) -> Arrays:
        if not self:
            return {}
        entries, terms = packed(self.entries._asdict()), packed(self.terms.columns())
        other = packed({name: getattr(self, name) for name in _OTHER_FIELDS})
        return nested(
            counted=self.counted, index=self.index, entries=entries, terms=terms, other=other
        )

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
