"""Each word's position in a list. A dict takes five times as long to build, and needs the GIL."""

from collections.abc import Mapping

import numpy as np

from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from oov_vectors._util.native cimport prefetch
from oov_vectors.text.marked cimport code_at, hash_before, hash_of, held, scramble, text_at, text_of

from oov_vectors.text.forms import fold

cdef enum:
    AHEAD = 16  # words whose slots are on their way from memory

cdef uint64_t LOW = 0xFFFFFFFF


cdef class WordTable:
    """A hash table with linear probing, at most half full.

    A slot's low half holds a position plus 1, and its high half 32 bits of the word's hash. The
    other 32 choose where probing starts.
    """

    def __init__(self, words):
        cdef Py_ssize_t position
        cdef Text word
        self.words = held(words)
        self.slots = np.zeros(2 * len(self.words) + 1, np.uint64)
        cdef uint64_t[::1] keys = _keys_of(self.words)
        for position in range(len(self.words)):
            prefetch(_home(self, keys[position + AHEAD]))
            word = text_at(self.words, position)
            slot = _slot_for(self, keys[position], &word)
            slot[0] = slot[0] or keys[position] << 32 | position + 1

    cdef Py_ssize_t find(self, Text text) noexcept nogil:
        """The position, or -1. It trusts the hash, as reading the word would triple the time.

        So about one miss in a billion gives a wrong word, which a model can afford among its clues.
        """
        return _position_in(_slot_for(self, _key(text), NULL))

    cdef void expect_parts(self, Text text) noexcept nogil:
        """Start to fetch what :meth:`find_endings` will read for the text and its beginnings."""
        cdef Py_ssize_t start, stop
        cdef uint64_t hash
        for stop in range(1, text.length + 1):
            hash = 0
            for start in reversed(range(max(stop - LONGEST_PART, 0), stop)):
                hash = hash_before(code_at(text, start), hash)
                prefetch(_home(self, scramble(hash, 0)))

    cdef int find_endings(self, Text text, Py_ssize_t* positions) noexcept nogil:
        """:meth:`find` the last character, the last two, and so on. :returns: How many it tried."""
        cdef int number, count = min(text.length, LONGEST_PART)
        cdef uint64_t hash = 0
        for number in range(count):
            hash = hash_before(code_at(text, text.length - 1 - number), hash)
            positions[number] = _position_in(_slot_for(self, scramble(hash, 0), NULL))
        return count

    def positions(self, words):
        """Each word's position, or -1. Shape ``(n_words,)``."""
        cdef tuple asked = held(words)
        result = np.empty(len(asked), np.int64)
        cdef int64_t[::1] found = result
        cdef uint64_t[::1] keys = _keys_of(asked)
        cdef Py_ssize_t n
        cdef Text word
        for n in range(len(asked)):
            prefetch(_home(self, keys[n + AHEAD]))
            word = text_at(asked, n)
            found[n] = _position_in(_slot_for(self, keys[n], &word))
        return result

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
    """From each of some words to its first position."""


cdef uint64_t[::1] _keys_of(tuple words):
    """With room to look ahead."""
    cdef uint64_t[::1] keys = np.zeros(len(words) + AHEAD, np.uint64)
    cdef Py_ssize_t n
    for n in range(len(words)):
        keys[n] = _key(text_at(words, n))
    return keys


cdef inline Py_ssize_t _position(WordTable table, word) noexcept:
    if not isinstance(word, str):
        return -1
    cdef Text text = text_of(<PyObject*>word)
    return _position_in(_slot_for(table, _key(text), &text))


cdef inline Py_ssize_t _position_in(const uint64_t* slot) noexcept nogil:
    return <Py_ssize_t>(slot[0] & LOW) - 1


cdef inline uint64_t* _slot_for(WordTable table, uint64_t key, const Text* text) noexcept nogil:
    """The key's slot, or the empty one where it would go. Given a text, that must match too."""
    cdef uint64_t* slot = _home(table, key)
    while slot[0] and not (
        slot[0] >> 32 == key & LOW
        and (not text or _are_equal(text[0], text_at(table.words, _position_in(slot))))
    ):
        slot = &table.slots[0] if slot == &table.slots[table.slots.shape[0] - 1] else slot + 1
    return slot


cdef inline uint64_t* _home(WordTable table, uint64_t key) noexcept nogil:
    return &table.slots[(key >> 32) * table.slots.shape[0] >> 32]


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


def fold_all(words):
    """``fold`` for a whole table. Most words are folded already, and keep their own strings."""
    return [word if _is_folded(text_of(<PyObject*>word)) else fold(word) for word in held(words)]


cdef inline bint _is_folded(Text text) noexcept:
    cdef Py_ssize_t position
    for position in range(text.length):
        if code_at(text, position) >= 128 or c"A" <= code_at(text, position) <= c"Z":
            return False
    return True
