"""Passes over rows of floats, for which numpy needs several temporary arrays."""

import numpy as np

from libc.stdint cimport int64_t, uint16_t

from oov_vectors._util.native cimport add_scaled, centre, prefetch_all, widen

cdef enum:
    AHEAD = 4  # rows on their way from memory


cdef class CentredRows:
    """``(row - mean) / scale`` for each word, read in place.

    :param first: Shape ``(n_rows, width)``, like ``second``, whose rows are numbered after it.
    :param rows: Each word's row. Shape ``(n_words,)``.
    """

    def __init__(self, first, second, rows, mean, float scale):
        self.width, self.mean, self.factor, self.n_first = len(mean), mean, 1 / scale, len(first)
        self.arrays = tuple([
            np.ascontiguousarray(array, array.dtype if array.dtype == np.float16 else np.float32)
            .reshape(len(array), self.width)
            for array in (first, second)
        ])
        for number, array in enumerate(self.arrays):
            self.starts[number] = <const char*><size_t>array.ctypes.data
            self.item_sizes[number] = array.itemsize
        # The loops read these rows unchecked, so a damaged model must fail here.
        if not 0 <= rows.min() <= rows.max() < len(first) + len(second):
            raise IndexError("a word has no row")
        self.rows = rows

    def __getitem__(self, ids):
        """Shape ``(*ids.shape, width)``. An id of -1 gives zeros."""
        cdef const int64_t[:] words = np.asarray(ids, np.int64).ravel()
        result = np.zeros((words.shape[0], self.width), np.float32)
        cdef float[:, ::1] centred = result
        cdef Py_ssize_t n
        for n in range(words.shape[0]):
            if words[n] >= self.rows.shape[0]:
                raise IndexError(words[n])
        with nogil:
            for n in range(words.shape[0]):
                self.expect(words[min(n + AHEAD, words.shape[0] - 1)])
                if words[n] >= 0:
                    self.load(words[n], &centred[n, 0])
        return result.reshape(*ids.shape, self.width)

    cdef void load(self, int64_t word, float* centred) noexcept nogil:
        cdef const void* row = _address(self, word)
        if self.item_sizes[self.rows[word] >= self.n_first] == 2:
            widen(centred, <const uint16_t*>row, self.width)
            row = centred
        centre(centred, <const float*>row, &self.mean[0], self.factor, self.width)

    cdef void expect(self, int64_t word) noexcept nogil:
        """Start to fetch the word's row, if it is a word."""
        if word >= 0:
            prefetch_all(_address(self, word), self.width * self.item_sizes[0])


cdef inline const char* _address(CentredRows rows, int64_t word) noexcept nogil:
    cdef int64_t row = rows.rows[word]
    cdef bint array = row >= rows.n_first
    return rows.starts[array] + (row - array * rows.n_first) * rows.width * rows.item_sizes[array]


def group_sums(values, groups, Py_ssize_t n_groups, weights=None, members=None):
    """Weighted sums over the first axis, as ``np.bincount`` gives them for numbers.

    :param groups: Each below ``n_groups``. Shape ``(len(values),)``, like ``weights``.
    :param members: Sum ``values[members]`` instead, without making that array.
    """
    sums = np.zeros((n_groups, *values.shape[1:]), np.float32)
    if not values.size or not n_groups:
        return sums
    cdef float[:, ::1] totals = sums.reshape(n_groups, -1)
    cdef const float[:, ::1] rows = np.ascontiguousarray(values.reshape(len(values), -1), "f")
    cdef const int64_t[:] owners = groups
    cdef const int64_t[:] chosen = np.arange(len(groups)) if members is None else members
    cdef const float[:] factors = np.ones(len(groups), np.float32) if weights is None else weights
    cdef Py_ssize_t n
    with nogil:
        for n in range(owners.shape[0]):
            if n + AHEAD < owners.shape[0]:
                prefetch_all(&totals[owners[n + AHEAD], 0], totals.shape[1] * sizeof(float))
            add_scaled(&totals[owners[n], 0], &rows[chosen[n], 0], factors[n], totals.shape[1])
    return sums
