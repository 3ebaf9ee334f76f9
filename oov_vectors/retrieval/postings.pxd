from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from oov_vectors.retrieval.keys cimport Key

cpdef enum:
    MAX_LIST = 64


cdef class Postings:
    cdef readonly object entries, directory
    cdef const uint32_t[::1] starts, narrow
    cdef const int64_t[::1] wide
    cdef Postings more
    cdef bint is_narrow
    cdef int bucket_bits, id_bits
    cdef uint64_t n_words

    cdef void expect(self, const Key* keys, int count) noexcept nogil
    cdef int look_up(self, uint64_t hash, int32_t* ids, int count=*) noexcept nogil
