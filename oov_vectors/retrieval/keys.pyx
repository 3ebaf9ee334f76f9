"""The hashes under which a word is indexed, and by which a query looks for it.

Saved models hold them: what each kind lists is part of the file format.
"""

import numpy as np

from libc.stdint cimport int64_t

from oov_vectors.text.marked cimport hash_before, hash_of, held, is_syllable, mark, stretch, text_at

cdef enum:
    MIN_TWICE_SHORTENED = 5
    MAX_TWICE_SHORTENED = 18
    MAX_PREFIXES = 12
    MAX_SUFFIXES = 8


def keys_of(forms, ids, Kind kind):
    """Every key of some of the forms.

    :returns: Each key's hash, and its word's id. Both have shape ``(n_keys,)``.
    """
    cdef tuple chosen = held([forms[id] for id in ids.tolist()])
    cdef Marked word
    cdef Key keys[MAX_KEYS]
    cdef Py_ssize_t number, key, filled = 0
    cdef int64_t[::1] counts = np.empty(len(chosen), np.int64)
    for number in range(len(chosen)):
        mark(text_at(chosen, number), &word)
        counts[number] = list_keys(&word, kind, keys)
    owners = ids.repeat(counts)
    cdef uint64_t[::1] hashes = np.empty(len(owners), np.uint64)
    for number in range(len(chosen)):
        mark(text_at(chosen, number), &word)
        for key in range(list_keys(&word, kind, keys)):
            hashes[filled] = keys[key].hash
            filled += 1
    return np.asarray(hashes), owners


def ngrams_of(forms, int shortest, int longest):
    """As :func:`keys_of`, for each form's n-grams between its marks: by size, and then by place."""
    cdef tuple words = held(forms)
    lengths = np.fromiter(map(len, words), int).clip(max=MAX_LENGTH)
    counts = (lengths[:, None] + 3 - np.arange(shortest, longest + 1)).clip(0).sum(1)
    cdef uint64_t[::1] hashes = np.empty(counts.sum(), np.uint64)
    cdef Marked word
    cdef Py_ssize_t number, size, start, filled = 0
    for number in range(len(words)):
        mark(text_at(words, number), &word)
        for size in range(shortest, longest + 1):
            for start in range(word.length + 3 - size):
                hashes[filled] = _key(&word, start, start + size).hash
                filled += 1
    return np.asarray(hashes), np.arange(len(words)).repeat(counts)


cdef int list_keys(const Marked* word, Kind kind, Key* keys) noexcept nogil:
    """:returns: How many there are."""
    cdef int size, start, count = 0, end = word.length + 2
    if kind == ONE_DELETION or kind == TWO_DELETIONS:
        return _deletions(word, kind == TWO_DELETIONS, keys)
    if kind == WHOLE:
        keys[0], count = _key(word, 0, end), 1
    elif kind == PREFIXES:
        for size in reversed(range(3, 3 + min(word.length - 1, MAX_PREFIXES))):
            keys[count] = _key(word, 0, size)
            count += 1
    elif kind == SUFFIXES:
        for size in reversed(range(4, 4 + min(word.length - 2, MAX_SUFFIXES))):
            keys[count] = _key(word, end - size, end)
            count += 1
    else:
        for size in range(3 if kind == PIECES else 4, 7):
            for start in range(end - size + 1):
                keys[count] = _key(word, start, start + size)
                count += 1
    if kind == PIECES:
        for size in range(1, 3):
            for start in range(end - size + 1):
                if is_syllable(word.codes[start]) or is_syllable(word.codes[start + size - 1]):
                    keys[count] = _key(word, start, start + size)
                    count += 1
    return count


cdef int _deletions(const Marked* word, bint twice, Key* keys) noexcept nogil:
    """The word without its marks: whole, less any one letter, and perhaps less any two."""
    cdef int first, second, count = 1
    keys[0].hash = _hash_without(word, 0, 0)
    if word.length > 1:
        for first in range(1, word.length + 1):
            keys[count].hash = _hash_without(word, first, 0)
            count += 1
    if twice and MIN_TWICE_SHORTENED <= word.length <= MAX_TWICE_SHORTENED:
        for first in range(1, word.length):
            for second in range(first + 1, word.length + 1):
                keys[count].hash = _hash_without(word, first, second)
                count += 1
    return count


cdef inline uint64_t _hash_without(const Marked* word, int first, int second) noexcept nogil:
    cdef uint64_t total = 0
    cdef int place
    for place in reversed(range(1, word.length + 1)):
        if place != first and place != second:
            total = hash_before(word.codes[place], total)
    return total


cdef inline Key _key(const Marked* word, int start, int stop) noexcept nogil:
    return Key(hash_of(stretch(word, start, stop)), start, stop)
