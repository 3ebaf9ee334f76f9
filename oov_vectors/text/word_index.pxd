from libc.stdint cimport uint64_t

from oov_vectors.text.marked cimport Text


cdef class WordTable:
    cdef readonly tuple words
    cdef uint64_t[::1] slots

    cdef void expect(self, Text text) noexcept nogil
    cdef Py_ssize_t find(self, Text text) noexcept nogil
