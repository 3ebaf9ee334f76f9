"""Hashes of any part of many words at once, with no Python loop over the characters."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .._util.arrays import Bools, Ints, boundaries, expand

MAX_LENGTH = 48
_TAIL = 16
_BEGIN, _END = 0x110001, 0x110002  # beyond Unicode, so no word can contain them
# Saved models hold these hashes: the constants are part of the file format.
_BASE = np.uint64(0x9E3779B97F4A7C15)
_INVERSE = np.uint64(pow(int(_BASE), -1, 2**64))
_HALF = np.uint64(32)
_ASCII_KINDS = np.array(
    [0 if c.isalpha() else 1 if c.isdigit() else 2 for c in map(chr, range(128))] + [0]
)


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

    :ivar starts: The position of each word's begin mark. Shape ``(n_words,)``.
    :ivar stops: The position after each word's end mark.
    :ivar lengths: Characters in each word, marks aside.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self.lengths: Ints = np.fromiter(map(len, self.words), np.intp, len(self.words))
        for number in (self.lengths > MAX_LENGTH).nonzero()[0].tolist():
            self.words[number], self.lengths[number] = clip(self.words[number]), MAX_LENGTH
        edges = boundaries(self.lengths + 2)
        self.starts, self.stops = edges[:-1], edges[1:]
        text = f" {'  '.join(self.words)} ".encode("utf-32-le", "surrogatepass")
        self.codes = np.frombuffer(text, "<u4").astype(np.uint64) + np.uint64(1)
        self.codes[self.starts], self.codes[self.stops - 1] = _BEGIN, _END
        self._sums = np.zeros(len(self.codes) + 1, np.uint64)
        np.add.accumulate(self.codes * _powers(_BASE, len(self.codes)), out=self._sums[1:])
        self._shifts = _powers(_INVERSE, len(self.codes) + 1)

    def __len__(self) -> int:
        return len(self.words)

    def characters(self) -> Ints:
        """The code points of all the words, without the marks."""
        return self.codes[self.codes < _BEGIN].astype(np.int32) - 1

    @property
    def character_kinds(self) -> Ints:
        """0 for a letter, 1 for a digit, 2 for punctuation and 3 for a mark, at each position."""
        kinds = _ASCII_KINDS.take(self.codes.astype(np.intp) - 1, mode="clip")
        kinds[self.starts] = kinds[self.stops - 1] = 3
        return kinds

    def is_syllable(self, positions: Ints) -> Bools:
        """True at Chinese, Japanese and Korean characters, one or two of which make a word."""
        codes = self.codes[positions] - np.uint64(1)
        is_basic = (codes >= 0x3040) & (codes < 0xD7B0)
        return np.asarray(is_basic | (codes >= 0x20000) & (codes < 0x40000))

    def hash(self, starts: Ints, stops: Ints) -> Ints:
        """Hashes of the stretches ``[start, stop)``; equal text gives equal hashes."""
        return np.asarray((self._sums[stops] - self._sums[starts]) * self._shifts[starts])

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

    def deletions(self, *, once: Ints, twice: Ints) -> tuple[Ints, Ints]:
        """Hash the words ``once`` less any one character, and ``twice`` less any two.

        :returns: The word and the hash of each result, which is unmarked.
        """
        members, first = expand(self.lengths[once])
        words = once[members]
        singles = self._hash_without(words, [first])

        members, first = expand(self.lengths[twice])
        pairs, gap = expand(self.lengths[twice][members] - first - 1)
        paired, first = twice[members[pairs]], first[pairs]
        doubles = self._hash_without(paired, [first, first + gap + 1])
        return np.concatenate([words, paired]), np.concatenate([singles, doubles])

    def _hash_without(self, words: Ints, gaps: list[Ints]) -> Ints:
        origin = self.starts[words] + 1
        starts = [origin, *(origin + gap + 1 for gap in gaps)]
        stops = [*(origin + gap for gap in gaps), self.stops[words] - 1]
        total = np.zeros(len(words), np.uint64)
        for start, stop in zip(reversed(starts), reversed(stops), strict=True):
            total = total * _INVERSE + self._sums[stop] - self._sums[start]
        return np.asarray(total * self._shifts[origin])


def _powers(base: np.uint64, count: int) -> Ints:
    factors = np.empty(count, np.uint64)
    factors[0], factors[1:] = 1, base
    return np.multiply.accumulate(factors, out=factors)
