"""Passes over rows of floats, for which numpy needs several temporary arrays."""

import numpy as np

from libc.stdint cimport int64_t

from oov_vectors._util.native cimport add_scaled, centre, prefetch_all

cdef enum:
    AHEAD = 4  # rows on their way from memory


def centred_rows(const float[:, ::1] table, const int64_t[::1] rows, mean, float scale):
    """``(table[rows] - mean) / scale``. The rows must be within the table."""
    cdef int width = table.shape[1]
    cdef const float[::1] origin = mean.reshape(width)
    result = np.empty((rows.shape[0], width), np.float32)
    cdef float[:, ::1] centred = result
    cdef Py_ssize_t n
    with nogil:
        for n in range(rows.shape[0]):
            if n + AHEAD < rows.shape[0]:
                prefetch_all(&table[rows[n + AHEAD], 0], width * sizeof(float))
            centre(&centred[n, 0], &table[rows[n], 0], &origin[0], 1 / scale, width)
    return result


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
            add_scaled(&totals[owners[n], 0], &rows[chosen[n], 0], factors[n], totals.shape[1])
    return sums
