"""How a query and a relative are alike, in numbers. A clipped word's places fit in one integer."""

from collections import namedtuple

import numpy as np

from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from oov_vectors.text.marked cimport held, mark, text_at

Likeness = namedtuple("Likeness", "query_length relative_length edits common prefix suffix")


def compare(queries, relatives):
    """Compare each query with the relative in the same place."""
    cdef tuple ours = held(queries), theirs = held(relatives)
    if len(ours) != len(theirs):
        raise ValueError("Each query needs one relative.")
    columns = np.empty((len(Likeness._fields), len(ours)), np.int64)
    cdef int64_t[:, ::1] out = columns
    cdef Pattern query
    cdef Marked relative
    cdef Counts counts
    cdef Py_ssize_t pair
    with nogil:
        for pair in range(out.shape[1]):
            prepare(text_at(ours, pair), &query)
            mark(text_at(theirs, pair), &relative)
            counts = count_all(&query, &relative)
            out[0, pair], out[1, pair] = counts.query_length, counts.relative_length
            out[2, pair], out[3, pair] = counts.edits, counts.common
            out[4, pair], out[5, pair] = counts.prefix, counts.suffix
    return Likeness(*columns)


cdef void prepare(Text query, Pattern* pattern) noexcept nogil:
    cdef int place
    mark(query, &pattern.word)
    memset(pattern.places, 0, sizeof(pattern.places))
    for place in range(pattern.word.length):
        if pattern.word.codes[place + 1] < 128:
            pattern.places[pattern.word.codes[place + 1]] |= 1ULL << place


cdef Counts count_all(const Pattern* query, const Marked* relative) noexcept nogil:
    cdef const Marked* word = &query.word
    cdef int prefix = 0, suffix = 0, shorter = min(word.length, relative.length)
    while prefix < shorter and word.codes[1 + prefix] == relative.codes[1 + prefix]:
        prefix += 1
    while (
        suffix < shorter
        and word.codes[word.length - suffix] == relative.codes[relative.length - suffix]
    ):
        suffix += 1
    cdef int edits = count_edits(query, relative), common = _count_common(query, relative)
    return Counts(word.length, relative.length, edits, common, prefix, suffix)


cdef int count_edits(const Pattern* query, const Marked* relative) noexcept nogil:
    """The optimal string alignment distance, by Hyyrö's (2003) bit-parallel method.

    A column of the usual table is held as the bits where it rises and those where it falls.
    """
    if not query.word.length:
        return relative.length
    cdef uint64_t rises = ~0ULL, falls = 0, same_diagonal = 0, matches = 0
    cdef uint64_t before, gains, losses, last_row = 1ULL << query.word.length - 1
    cdef int place, distance = query.word.length
    for place in range(1, relative.length + 1):
        before, matches = matches, _places_of(query, relative.codes[place])
        same_diagonal = (~same_diagonal & matches) << 1 & before  # a swap
        same_diagonal |= ((matches & rises) + rises ^ rises) | matches | falls
        gains, losses = falls | ~(same_diagonal | rises), same_diagonal & rises
        distance += (gains & last_row != 0) - (losses & last_row != 0)
        gains = gains << 1 | 1
        rises, falls = losses << 1 | ~(same_diagonal | gains), gains & same_diagonal
    return distance


cdef inline int _count_common(const Pattern* query, const Marked* relative) noexcept nogil:
    """The longest common subsequence, by Hyyrö's (2004) method. Each cleared bit is a letter."""
    cdef uint64_t unused = ~0ULL, taken
    cdef int place, count = 0
    for place in range(1, relative.length + 1):
        taken = unused & _places_of(query, relative.codes[place])
        unused = unused + taken | unused - taken
    for place in range(query.word.length):
        count += ~unused >> place & 1
    return count


cdef inline uint64_t _places_of(const Pattern* pattern, uint32_t code) noexcept nogil:
    cdef uint64_t places = 0
    cdef int place
    if code < 128:
        return pattern.places[code]
    for place in range(pattern.word.length):
        places |= <uint64_t>(pattern.word.codes[place + 1] == code) << place
    return places
