"""Each word's position in a list. A dict takes five times as long to build, and needs the GIL."""

from collections.abc import Mapping

import numpy as np

from cpython.object cimport PyObject

from oov_vectors._util.native cimport prefetch
from oov_vectors.text.marked cimport code_at, hash_of, held, scramble, text_at, text_of

cdef enum:
    AHEAD = 16  # words whose slots are on their way from memory


cdef class WordTable:
    """A hash table with linear probing, at most half full.

    A slot's low bits hold a position plus 1. The rest hold part of the hash, which spares most
    misses a look at a string.
    """

    def __init__(self, words):
        cdef Py_ssize_t position, n_words
        cdef uint64_t key
        self.words = held(words)
        n_words = len(self.words)
        self.id_mask = 2 ** len(self.words).bit_length() - 1
        self.slots = np.zeros(2 * n_words + 1, np.uint32)
        for position in range(n_words):
            if position + AHEAD < n_words:
                self.expect(text_at(self.words, position + AHEAD))
            key = _key(text_at(self.words, position))
            self.slot_for(text_at(self.words, position), key)[0] = (
                key & ~self.id_mask | position + 1
            )

    cdef uint32_t* home(self, uint64_t key) noexcept nogil:
        return &self.slots[(key >> 32) * self.slots.shape[0] >> 32]

    cdef uint32_t* slot_for(self, Text text, uint64_t key) noexcept nogil:
        """The text's slot, or the empty one where it would go."""
        cdef uint32_t* slot = self.home(key)
        while slot[0] and not (
            slot[0] ^ <uint32_t>key <= self.id_mask
            and _are_equal(text, text_at(self.words, (slot[0] & self.id_mask) - 1))
        ):
            slot = &self.slots[0] if slot == &self.slots[self.slots.shape[0] - 1] else slot + 1
        return slot

    cdef void expect(self, Text text) noexcept nogil:
        """Start to fetch what :meth:`find` will read."""
        prefetch(self.home(_key(text)))

    cdef Py_ssize_t find(self, Text text) noexcept nogil:
        """The position, or -1."""
        return <Py_ssize_t>(self.slot_for(text, _key(text))[0] & self.id_mask) - 1

    def get(self, word, default=None):
        cdef Py_ssize_t position = _position(self, word)
        return default if position < 0 else position

    def __contains__(self, word):
        return _position(self, word) >= 0

    def __getitem__(self, word):
        cdef Py_ssize_t position = _position(self, word)
        if position < 0:
            raise KeyError(word)
        return position

    def __iter__(self):
        return iter(self.words)

    def __len__(self):
        return len(self.words)

    def __reduce__(self):
        return type(self), (self.words,)


class WordIndex(WordTable, Mapping):
    """From each of some distinct words to its position."""


cdef inline Py_ssize_t _position(WordTable table, word) noexcept:
    return table.find(text_of(<PyObject*>word)) if isinstance(word, str) else -1


cdef inline uint64_t _key(Text text) noexcept nogil:
    return scramble(hash_of(text), 0)


cdef inline bint _are_equal(Text one, Text other) noexcept nogil:
    cdef Py_ssize_t position
    if one.length != other.length:
        return False
    for position in range(one.length):
        if code_at(one, position) != code_at(other, position):
            return False
    return True
