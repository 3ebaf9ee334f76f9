from libc.stdint cimport uint32_t, uint64_t

from oov_vectors.text.marked cimport Text


cdef class WordTable:
    cdef readonly tuple words
    cdef uint32_t[::1] slots
    cdef uint32_t id_mask

    cdef uint32_t* home(self, uint64_t key) noexcept nogil
    cdef uint32_t* slot_for(self, Text text, uint64_t key) noexcept nogil
    cdef void expect(self, Text text) noexcept nogil
    cdef Py_ssize_t find(self, Text text) noexcept nogil
