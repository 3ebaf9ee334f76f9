"""What an imputer answers with."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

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


@dataclass(frozen=True, eq=False)
class Prediction:
    """Vectors for some words.

    :param vectors: float32, shape ``(n_words, width)``.
    :param confidences: The expected centred cosine with the true vector. Shape ``(n_words,)``.
    """

    vectors: Floats
    confidences: Floats
    sources: list[Source]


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
