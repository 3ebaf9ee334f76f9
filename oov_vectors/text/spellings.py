"""Hashes of any part of many words at once, with no Python loop over the characters."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._util.arrays import Ints, boundaries, expand

MAX_LENGTH = 48
_TAIL = 16
_BEGIN, _END = 0x110001, 0x110002  # beyond Unicode, so no word can contain them
# Saved models hold these hashes: the constants, which marked.pxd shares, are part of the format.
_BASE = np.uint64(0x9E3779B97F4A7C15)
_INVERSE = np.uint64(pow(int(_BASE), -1, 2**64))
_HALF = np.uint64(32)


def clip(word: str) -> str:
    """Cut the middle out of a very long word, so that every word costs bounded time."""
    return word if len(word) <= MAX_LENGTH else word[: MAX_LENGTH - _TAIL] + word[-_TAIL:]


def scramble(hashes: Ints, salt: int = 0) -> Ints:
    """Spread every bit of a hash over all 64, differently for each salt."""
    mixed = hashes.astype(np.uint64)
    if salt:
        mixed += np.uint64(salt * int(_BASE) % 2**64)
    mixed *= _INVERSE
    mixed ^= mixed >> _HALF
    mixed *= _BASE
    return mixed


class Spans(NamedTuple):
    """Stretches of :class:`Spellings`. Each field has shape ``(n_spans,)``."""

    words: Ints
    starts: Ints
    stops: Ints


class Spellings:
    """Words laid end to end as code points, each between a begin and an end mark.

    The hash is a polynomial modulo 2⁶⁴ with an invertible base, so that of any stretch follows
    from two running sums.

    :ivar lengths: Characters in each word, marks aside. Shape ``(n_words,)``.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self.words = [word if len(word) <= MAX_LENGTH else clip(word) for word in words]
        self.lengths: Ints = np.fromiter(map(len, self.words), np.intp, len(self.words))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def stops(self) -> Ints:
        """The position after each word's end mark."""
        return boundaries(self.lengths + 2)[1:]

    @cached_property
    def starts(self) -> Ints:
        """The position of each word's begin mark."""
        return self.stops - self.lengths - 2

    @cached_property
    def codes(self) -> Ints:
        """The marks, and each character's code point plus 1."""
        text = f" {'  '.join(self.words)} ".encode("utf-32-le", "surrogatepass")
        codes = np.frombuffer(text, "<u4").astype(np.uint64) + np.uint64(1)
        codes[self.starts], codes[self.stops - 1] = _BEGIN, _END
        return codes

    def characters(self) -> Ints:
        """The code points of all the words, without the marks."""
        return self.codes[self.codes < _BEGIN].astype(np.int32) - 1

    def hash(self, starts: Ints, stops: Ints) -> Ints:
        """Hashes of the stretches ``[start, stop)``; equal text gives equal hashes."""
        sums = np.zeros(len(self.codes) + 1, np.uint64)
        np.add.accumulate(self.codes * _powers(_BASE, len(self.codes)), out=sums[1:])
        return np.asarray((sums[stops] - sums[starts]) * _powers(_INVERSE, len(sums))[starts])

    def text(self, word: int, start: int, stop: int) -> str:
        """One stretch as people read it, with ``<`` and ``>`` for the marks."""
        origin = self.starts[word]
        return f"<{self.words[word]}>"[start - origin : stop - origin]

    def ngrams(self, shortest: int, longest: int) -> Spans:
        """Every character n-gram of the marked words, in word order."""
        sizes = np.arange(shortest, longest + 1)
        groups, offsets = expand(np.maximum(self.lengths[:, None] + 3 - sizes, 0).ravel())
        words, size = np.divmod(groups, len(sizes))
        starts = self.starts[words] + offsets
        return Spans(words, starts, starts + sizes[size])


def _powers(base: np.uint64, count: int) -> Ints:
    factors = np.empty(count, np.uint64)
    factors[0], factors[1:] = 1, base
    return np.multiply.accumulate(factors, out=factors)
