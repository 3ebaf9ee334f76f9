"""What an imputer answers with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ._util.arrays import Floats


class Source(StrEnum):
    """How a word came by its vector."""

    KNOWN = "known"
    """It is a key of the table."""
    VARIANT = "variant"
    """It is a key written another way, such as in capitals, and takes that key's row."""
    IMPUTED = "imputed"
    """The model estimated it."""
    NONE = "none"
    """There was nothing to go on: the vector is zeros and the confidence 0."""


class Typos(NamedTuple):
    """The spelling decision for some words, as :class:`Prediction` describes it."""

    corrections: list[str | None]
    probabilities: Floats

    @classmethod
    def none(cls, n_words: int) -> Self:
        return cls([None] * n_words, np.zeros(n_words, np.float32))


@dataclass(frozen=True, eq=False)
class Prediction:
    """Vectors for some words, and which of the words are typos.

    :param vectors: float32, shape ``(n_words, width)``.
    :param confidences: The expected centred cosine with the vector of what the writer meant.
        Shape ``(n_words,)``.
    :param find_typos: Called when the decision is first read, since a key's takes far longer than
        its vector. Without it no word is a typo.
    """

    vectors: Floats
    confidences: Floats
    sources: list[Source]
    find_typos: Callable[[], Typos] | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {"_typos": self._typos} | vars(self) | {"find_typos": None}  # it holds the model

    @property
    def corrections(self) -> list[str | None]:
        """The word that each one misspells, in the writer's case, or None."""
        return self._typos.corrections

    @property
    def typo_probabilities(self) -> Floats:
        """That each word misspells its likeliest correction. Shape ``(n_words,)``."""
        return self._typos.probabilities

    @cached_property
    def _typos(self) -> Typos:
        return self.find_typos() if self.find_typos else Typos.none(len(self.sources))


class Term(NamedTuple):
    """What is remembered of a word.

    :param count: Its occurrences in the documents, however it was written.
    :param definition: From the glossary, or else the long form that the documents give most often.
    :param correction: The word that it misspells, if any.
    """

    count: int  # type: ignore[assignment]
    confidence: float
    definition: str | None
    correction: str | None


class Weighted(NamedTuple):
    """Something that a model weighed, and its share of the whole."""

    text: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    """What lies behind one word's vector. What was weighed comes heaviest first.

    :param rule: For a variant, how it differs from the known word.
    :param words: Known words that the model consulted.
    :param pieces: Character n-grams or wordpieces.
    :param correction: The known word that it was read as a misspelling of, if any.
    :param parts: The words that it was read as, in order, if it is a phrase or a hashtag.
    :param remembered: Whether the vector was learnt from the user's documents or glossary.
    """

    word: str
    source: Source
    confidence: float
    rule: str | None = None
    words: tuple[Weighted, ...] = ()
    pieces: tuple[Weighted, ...] = ()
    sentences: tuple[Weighted, ...] = ()
    correction: str | None = None
    parts: tuple[Weighted, ...] = ()
    remembered: bool = False
