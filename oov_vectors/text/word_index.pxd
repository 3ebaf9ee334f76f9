from libc.stdint cimport uint64_t

from oov_vectors.text.marked cimport Text

cdef enum:
    LONGEST_PART = 20


cdef class WordTable:
    cdef readonly tuple words
    cdef uint64_t[::1] slots

    cdef Py_ssize_t find(self, Text text) noexcept nogil
    cdef void expect_parts(self, Text text) noexcept nogil
    cdef int find_endings(self, Text text, Py_ssize_t* positions) noexcept nogil
