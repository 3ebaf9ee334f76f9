"""Which character n-grams a model knows, and where they occur."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Floats, Ints, find, run_starts
from ..errors import SettingsError
from .keys import ngrams_of

_GOLDEN_RATIO = 0x9E3779B97F4A7C15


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

    def coverage(self, lengths: Ints) -> Floats:
        """How much of each word its known n-grams cover. Shape ``(n_words, 2)``."""
        return np.stack([np.log1p(self.sizes), self.sizes / (lengths + 1)], 1)


def number_hashes(hashes: Ints, words: Ints, n_words: int, min_count: int) -> tuple[Ints, Bags]:
    """The sorted hashes that at least ``min_count`` words have, and each word's bag of them."""
    distinct, numbers = _unique_inverse(hashes)
    bags = Bags.of(words, numbers, n_words)
    is_common = np.bincount(bags.ngrams, minlength=len(distinct)) >= min_count
    keep = is_common[bags.ngrams]
    words, ngrams = bags.words[keep], (is_common.cumsum() - 1)[bags.ngrams[keep]]
    return distinct[is_common], Bags(words, ngrams, np.bincount(words, minlength=n_words))


def _unique_inverse(hashes: Ints) -> tuple[Ints, Ints]:
    """As ``np.unique_inverse``. A plain sort of tagged positions spares most of its argsort."""
    n_bits, numbers = len(hashes).bit_length(), np.arange(len(hashes), dtype=np.int32)
    order = (hashes * np.uint64(_GOLDEN_RATIO)).view(np.int64) >> n_bits << n_bits | numbers
    order.sort()
    order &= (1 << n_bits) - 1
    starts = run_starts(hashes[order])
    distinct, runs = np.unique(hashes[order[starts]], return_inverse=True)
    numbers[order] = runs.astype(np.int32).repeat(np.diff(starts, append=len(order)))
    return distinct, numbers


@dataclass(frozen=True, eq=False)
class NgramVocabulary:
    """N-grams, numbered by their place among the sorted ``hashes``."""

    hashes: Ints
    shortest: int
    longest: int

    @classmethod
    def learn(
        cls, forms: Sequence[str], *, shortest: int, longest: int, min_count: int
    ) -> tuple[Self, Bags]:
        """The n-grams found in at least ``min_count`` words, and those words' bags."""
        if shortest > longest:
            raise SettingsError(
                f"The setting shortest, {shortest}, is above longest, {longest}. Change one."
            )
        hashes, bags = number_hashes(*ngrams_of(forms, shortest, longest), len(forms), min_count)
        return cls(hashes, shortest, longest), bags

    def __len__(self) -> int:
        return len(self.hashes)

    def bags(self, forms: Sequence[str]) -> Bags:
        hashes, words = ngrams_of(forms, self.shortest, self.longest)
        return Bags.of(words, find(self.hashes, hashes), len(forms))

    def texts(self, form: str) -> dict[int, str]:
        """The text of each known n-gram of a word."""
        marked, sizes = f"<{form}>", range(self.shortest, self.longest + 1)
        texts = (marked[n : n + size] for size in sizes for n in range(len(marked) + 1 - size))
        ngrams = find(self.hashes, ngrams_of([form], self.shortest, self.longest)[0])
        return dict(zip(ngrams.tolist(), texts, strict=True))
