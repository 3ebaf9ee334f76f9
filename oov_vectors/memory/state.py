"""What a memory holds, and its form as arrays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np

from .._util.arrays import Arrays, Bools, Floats, Ints, packed, under_prefix, unpacked, with_prefix
from ..results import Term, Typos
from ..spelling.usage import Usage
from ..tables.lexicon import Lexicon
from ..text.forms import canonical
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
class Terms(Mapping[str, Term]):
    """The remembered words, commonest first, each of which is also found as written otherwise.

    :param forms: Under which each is found: its canonical form, in lower case unless the table
        has the word in another case.
    :param vectors: In the table's space, and with no regard to typos. Shape ``(n_terms, width)``.
    :param typo_probabilities: That each misspells its likeliest correction.
    """

    words: list[str]
    forms: list[str]
    definitions: list[str | None]
    counts: Ints
    vectors: Floats
    confidences: Floats
    corrections: list[str | None]
    typo_probabilities: Floats

    def number(self, word: str) -> int:
        """The word's place among the terms, or -1."""
        numbers, form = self._numbers, canonical(word)
        return numbers[form] if form in numbers else numbers.get(form.lower(), -1)

    def only(self, numbers: Ints) -> Self:
        def picked(values: Any) -> Any:
            return [values[n] for n in numbers] if isinstance(values, list) else values[numbers]

        return type(self)(*map(picked, self.columns().values()))

    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __getitem__(self, word: str) -> Term:
        if not isinstance(word, str) or (n := self.number(word)) < 0:
            raise KeyError(word)
        count, confidence = int(self.counts[n]), float(self.confidences[n])
        return Term(count, confidence, self.definitions[n], self.corrections[n])

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Terms: {len(self):,} remembered words>"

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.forms, range(len(self)), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Memory:
    """Sums and counts from the user's documents, and the terms that follow from them.

    :param counted: :attr:`usage` as arrays, since looking a word up does not need it.
    :param moments: The sum over documents of the outer product of ``(*vector, 1)`` with itself.
        Shape ``(width + 1, width + 1)``.
    :param coverage: The documents' words, those that the table knows, and those remembered.
    :param corpora: The checksum of each corpus that was read.
    """

    counted: Arrays
    spellings: Usage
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
            Usage(),
            Entries([], counts, rows.astype(np.float16)),
            Terms([], [], [], counts, rows, rows[:, 0], *Typos.none(0)),
            np.zeros((width + 1, width + 1)),
            np.zeros(3, np.int64),
        )

    def __bool__(self) -> bool:
        return bool(self.corpora or self.glossary)

    @cached_property
    def usage(self) -> Counts:
        """Of the spellings that are not too rare, with one definition for each term."""
        return Counts.from_arrays(self.counted)

    def counting(self, usage: Counts, lexicon: Lexicon) -> Self:
        """With these counts, by which typos are weighed. No listed or defined word is one."""
        defined = compress(self.terms, self.terms.definitions)
        spellings = Usage.of(lexicon, usage.counts, {*self.glossary, *defined})
        return replace(self, counted=usage.to_arrays(), spellings=spellings)

    def to_arrays(self) -> Arrays:
        parts = {
            "counted": self.counted,
            "spellings": self.spellings.to_arrays(),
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
            Usage.from_arrays(under_prefix("spellings", arrays)),
            Entries(**unpacked(under_prefix("entries", arrays))),
            Terms(**unpacked(under_prefix("terms", arrays))),
            **unpacked(under_prefix("other", arrays)),
        )
