"""The table's words and the remembered terms, under one range of ids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from ._util.arrays import Arrays, Floats, Ints, unpacked
from ._util.rows import CentredRows
from .tables.lexicon import Lexicon
from .text.forms import canonical
from .text.word_index import WordIndex


@dataclass(frozen=True, eq=False, repr=False)
class Terms:
    """The remembered words, commonest first, each of which is also found as written otherwise.

    :param forms: Under which each is found: its canonical form, in lower case unless the table
        has the word in another case.
    :param vectors: In the table's space, and with no regard to typos. Shape ``(n_terms, width)``.
    """

    words: list[str]
    forms: list[str]
    definitions: list[str | None]
    counts: Ints
    vectors: Floats
    confidences: Floats

    @classmethod
    def empty(cls, width: int) -> Self:
        rows = np.zeros((0, width), np.float32)
        return cls([], [], [], np.zeros(0, np.int64), rows, rows[:, 0])

    def __len__(self) -> int:
        return len(self.words)

    def number(self, word: str) -> int:
        """The word's place among the terms, or -1."""
        numbers, form = self._numbers, canonical(word)
        return numbers[form] if form in numbers else numbers.get(form.lower(), -1)

    def only(self, numbers: Ints) -> Self:
        def picked(values: Any) -> Any:
            return [values[n] for n in numbers] if isinstance(values, list) else values[numbers]

        return type(self)(*map(picked, self.columns().values()))

    def columns(self) -> dict[str, Any]:
        return {column.name: getattr(self, column.name) for column in fields(self)}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.forms, range(len(self)), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """A lexicon's ids are its ids too, and the terms' follow them.

    :param index: What is saved to spare each process building it: the terms' ``forms`` and
        postings, each id's ``counts`` in the user's documents, and the ``listed`` ids.
    """

    lexicon: Lexicon
    terms: Terms
    index: Arrays = field(default_factory=dict)

    @classmethod
    def of(cls, lexicon: Lexicon) -> Self:
        """The table's words alone."""
        return cls(lexicon, Terms.empty(lexicon.width))

    def __len__(self) -> int:
        return len(self.lexicon) + len(self.terms)

    @cached_property
    def words(self) -> list[str]:
        """Each as it is mostly written."""
        return self.lexicon.words + self.terms.words if self.terms else self.lexicon.words

    @cached_property
    def forms(self) -> list[str]:
        """Each word as the table would write it, folded."""
        known = self.lexicon.forms
        return known + unpacked(self.index)["forms"] if self.terms else known

    @cached_property
    def ids(self) -> WordIndex:
        """The id of each folded form."""
        return WordIndex(self.forms) if self.terms else self.lexicon.ids

    def term_id(self, word: str) -> int:
        """-1 unless the word is remembered. A key never is."""
        if not self.terms or (number := self.terms.number(word)) < 0 or word in self.lexicon.table:
            return -1
        return len(self.lexicon) + number

    def find(self, words: Sequence[str]) -> Ints:
        """The id of each word, in any case and on any keyboard, or -1."""
        ids = self.lexicon.find(words)
        return np.maximum(ids, np.fromiter(map(self.term_id, words), int)) if self.terms else ids

    @cached_property
    def rows(self) -> Ints:
        """Each word's row of the table, or after it. Shape ``(n_words,)``."""
        first = len(self.lexicon.table.vectors)
        return np.concatenate([self.lexicon.rows, np.arange(first, first + len(self.terms))])

    @cached_property
    def centred_rows(self) -> CentredRows:
        """Indexed by id."""
        lexicon, more = self.lexicon, self.terms.vectors
        if not self.terms:
            return lexicon.centred_rows
        return CentredRows(lexicon.table.vectors, more, self.rows, lexicon.mean, lexicon.scale)

    @cached_property
    def confidences(self) -> Floats:
        """Of each word's row. Shape ``(n_words,)``."""
        return np.concatenate([np.ones(len(self.lexicon), np.float32), self.terms.confidences])

    @cached_property
    def counts(self) -> Ints:
        """How often the user's documents have each word. Shape ``(n_words,)``."""
        return self.index["counts"] if self.index else np.zeros(len(self), np.int64)

    @cached_property
    def listed(self) -> frozenset[int]:
        """The ids of the words that the user lists or defines."""
        return frozenset(self.index["listed"].tolist() if self.index else ())
