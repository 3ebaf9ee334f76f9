from libc.stdint cimport uint64_t

from oov_vectors.text.marked cimport Marked, Text


cdef struct Pattern:
    Marked word
    uint64_t places[128]  # for each ASCII character, a bit for each of its places in the word


cdef struct Counts:
    int query_length, relative_length, edits, common, prefix, suffix


cdef void prepare(Text query, Pattern* pattern) noexcept nogil
cdef int count_edits(const Pattern* query, const Marked* relative) noexcept nogil
cdef Counts count_all(const Pattern* query, const Marked* relative) noexcept nogil
