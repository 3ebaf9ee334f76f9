from libc.stdint cimport int64_t


cdef class CentredRows:
    cdef tuple arrays
    cdef const int64_t[::1] rows
    cdef const float[::1] mean
    cdef const char* starts[2]
    cdef int item_sizes[2]
    cdef int64_t n_first
    cdef float factor
    cdef readonly int width

    cdef void load(self, int64_t word, float* centred) noexcept nogil
    cdef void expect(self, int64_t word) noexcept nogil
