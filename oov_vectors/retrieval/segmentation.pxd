from oov_vectors.text.marked cimport Text
from oov_vectors.text.word_index cimport WordTable


cdef struct Step:  # the best cut of a prefix
    double cost
    Py_ssize_t start, word  # of its last part


cdef bint is_unspaced(form) except -1
cdef void cut(
    Text form, bint unspaced, WordTable ids, Py_ssize_t hidden, Step* steps
) noexcept nogil
