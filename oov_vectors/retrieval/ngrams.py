"""Which character n-grams a model knows, and where they occur."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Floats, Ints, find, run_starts
from ..errors import SettingsError
from ..text.spellings import Spellings


class Bags(NamedTuple):
    """Each word's distinct known n-grams, word after word.

    :param words: Shape ``(n_entries,)``, like ``ngrams``.
    :param sizes: Entries per word. Shape ``(n_words,)``.
    """

    words: Ints
    ngrams: Ints
    sizes: Ints

    @classmethod
    def of(cls, words: Ints, ngrams: Ints, n_words: int) -> Self:
        """Drop repeats, and n-grams numbered -1."""
        known = ngrams >= 0
        pairs = np.sort(words[known].astype(np.int64) << 32 | ngrams[known])
        pairs = pairs[run_starts(pairs)]
        return cls(pairs >> 32, pairs & 0xFFFFFFFF, np.bincount(pairs >> 32, minlength=n_words))

    @property
    def weights(self) -> Floats:
        """Each entry's weight, such that every word's features have length 1."""
        return np.asarray(self.sizes[self.words] ** -0.5, np.float32)

    def coverage(self, spellings: Spellings) -> Floats:
        """How much of each word its known n-grams cover. Shape ``(n_words, 2)``."""
        return np.stack([np.log1p(self.sizes), self.sizes / (spellings.lengths + 1)], 1)


def number_hashes(words: Ints, hashes: Ints, n_words: int, min_count: int) -> tuple[Ints, Bags]:
    """The sorted hashes that at least ``min_count`` words have, and each word's bag of them."""
    distinct, numbers = np.unique(hashes, return_inverse=True)
    bags = Bags.of(words, numbers, n_words)
    is_common = np.bincount(bags.ngrams, minlength=len(distinct)) >= min_count
    keep = is_common[bags.ngrams]
    words, ngrams = bags.words[keep], (is_common.cumsum() - 1)[bags.ngrams[keep]]
    return distinct[is_common], Bags(words, ngrams, np.bincount(words, minlength=n_words))


@dataclass(frozen=True, eq=False)
class NgramVocabulary:
    """N-grams, numbered by their place among the sorted ``hashes``."""

    hashes: Ints
    shortest: int
    longest: int

    @classmethod
    def learn(
        cls, spellings: Spellings, *, shortest: int, longest: int, min_count: int
    ) -> tuple[Self, Bags]:
        """The n-grams found in at least ``min_count`` words, and those words' bags."""
        if shortest > longest:
            raise SettingsError(
                f"The setting shortest, {shortest}, is above longest, {longest}. Change one."
            )
        spans = spellings.ngrams(shortest, longest)
        words, found = spans.words, spellings.hash(spans.starts, spans.stops)
        del spans
        hashes, bags = number_hashes(words, found, len(spellings), min_count)
        return cls(hashes, shortest, longest), bags

    def __len__(self) -> int:
        return len(self.hashes)

    def bags(self, spellings: Spellings) -> Bags:
        spans = spellings.ngrams(self.shortest, self.longest)
        ngrams = find(self.hashes, spellings.hash(spans.starts, spans.stops))
        return Bags.of(spans.words, ngrams, len(spellings))

    def texts(self, spellings: Spellings) -> dict[int, str]:
        """The text of each known n-gram of these words."""
        spans = spellings.ngrams(self.shortest, self.longest)
        ngrams = find(self.hashes, spellings.hash(spans.starts, spans.stops))
        return {int(n): spellings.text(*span) for n, *span in zip(ngrams, *spans, strict=True)}
