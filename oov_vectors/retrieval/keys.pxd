from libc.stdint cimport uint64_t

from oov_vectors.text.marked cimport MAX_LENGTH, Marked

cdef enum:
    MAX_KEYS = 6 * (MAX_LENGTH + 2)


cpdef enum Kind:
    ONE_DELETION
    TWO_DELETIONS
    NGRAMS
    PREFIXES
    SUFFIXES
    PIECES
    WHOLE


cdef struct Key:
    uint64_t hash
    int start, stop


cdef int list_keys(const Marked* word, Kind kind, Key* keys) noexcept nogil
