"""The arithmetic of a verdict, a word at a time. ``guesses.py`` says what the arrays hold."""

import numpy as np

from libc.math cimport sqrtf
from libc.stdint cimport int64_t

from oov_vectors._util.native cimport add_scaled, centre, dot, multiply, norm, softmax
from oov_vectors.models.fusion.columns cimport ONE_EDIT, THEIR_FIRST_CAPITAL

cpdef enum:
    N_CANDIDATES = 4

cdef float NEGLIGIBLE = 0.01, LIKELY = 0.1, CLEAR_COINCIDENCE = 0.5


def apply_priors(
    const float[:, ::1] logits,
    const float[:, :, ::1] relative_features,
    const double[::1] by_case,
    float typo_odds,
    float joined_odds,
):
    """The fields of ``Verdict``."""
    cdef int place, n_places = logits.shape[1] - 2
    grids = np.empty_like(logits), np.zeros((len(logits), n_places), np.float32)
    cdef float[:, ::1] odds = grids[0], coincidences = grids[1]
    cdef const float* relative
    cdef float total
    cdef Py_ssize_t n
    with nogil:
        for n in range(logits.shape[0]):
            softmax(&logits[n, 0], n_places + 2, &odds[n, 0])
            multiply(&odds[n, 0], typo_odds, n_places)
            odds[n, n_places] *= joined_odds
            _normalise(&odds[n, 0], n_places + 2)
            odds[n, n_places] *= by_case[n]
            for place in range(n_places):
                relative = &relative_features[n, place, 0]
                if odds[n, place] > LIKELY and relative[ONE_EDIT] and relative[THEIR_FIRST_CAPITAL]:
                    odds[n, place] *= sqrtf(by_case[n])  # a misspelt name, as of *Germany*
                else:
                    coincidences[n, place] = odds[n, place]
                    odds[n, place] *= by_case[n]
            total = _normalise(&odds[n, 0], n_places + 2)
            multiply(&coincidences[n, 0], 1 - by_case[n] / total, n_places)
    return grids[0][:, :-2], grids[0][:, -2], grids[1]


def sharpen(const float[:, :] typos, const float[:] joined):
    """Halfway between a word and its misspellings lies junk, so square the odds to pick a side."""
    cdef int place, n_places = typos.shape[1]
    grid = np.empty((len(typos), n_places + 2), np.float32)
    cdef float[:, ::1] shares = grid
    cdef float rest
    cdef Py_ssize_t n
    with nogil:
        for n in range(typos.shape[0]):
            rest = 1 - joined[n]
            for place in range(n_places):
                shares[n, place] = typos[n, place] * typos[n, place]
                rest -= typos[n, place]
            rest = max(rest, 0)
            shares[n, n_places], shares[n, n_places + 1] = joined[n] * joined[n], rest * rest
            _normalise(&shares[n, 0], n_places + 2)
            for place in range(n_places + 1):
                shares[n, place] *= shares[n, place] >= NEGLIGIBLE
    return grid[:, :-2], grid[:, -2]


def mix_in_corrections(reading, verdict, relatives, lexicon):
    """Move each estimate to the word that it misspells, or away from one that it only resembles.

    :returns: The new vectors, their corrected shares, and the new weights.
    """
    grids = reading.vectors.copy(), np.zeros(len(relatives), np.float32), reading.weights.copy()
    cdef float[:, ::1] vectors = grids[0], weights = grids[2]
    cdef float[::1] corrected = grids[1], row = np.empty(lexicon.width, np.float32)
    cdef const float[:, :] typos = verdict.typos, coincidences = verdict.coincidences
    cdef const float[::1] mean = lexicon.mean, common = lexicon.common_direction
    cdef const float[:, ::1] table
    cdef const int64_t[:, ::1] rows
    table, rows = lexicon.float32_rows(relatives)
    cdef int place, n_places = rows.shape[1], width = row.shape[0]
    cdef float share, factor = 1 / lexicon.scale
    cdef float* vector
    cdef Py_ssize_t n
    with nogil:
        for n in range(rows.shape[0]):
            vector = &vectors[n, 0]
            for place in range(n_places):
                corrected[n] += typos[n, place]
            corrected[n] = min(corrected[n], 1)  # past which rounding would make weights negative
            multiply(vector, 1 - corrected[n], width)
            multiply(&weights[n, 0], 1 - corrected[n], weights.shape[1])
            for place in range(n_places):
                if coincidences[n, place] > LIKELY:
                    centre(&row[0], &table[rows[n, place], 0], &mean[0], factor, width)
                    add_scaled(&row[0], &common[0], -dot(&row[0], &common[0], width), width)
                    multiply(&row[0], 1 / max(norm(&row[0], width), <float>1e-12), width)
                    share = min(coincidences[n, place] / CLEAR_COINCIDENCE, 1)
                    add_scaled(vector, &row[0], -share * max(dot(vector, &row[0], width), 0), width)
            for place in range(n_places):
                if typos[n, place]:
                    centre(&row[0], &table[rows[n, place], 0], &mean[0], factor, width)
                    add_scaled(vector, &row[0], typos[n, place], width)
                    weights[n, place] += typos[n, place]
    return grids


def weightiest(const int64_t[:, ::1] relatives, const float[:, ::1] weights):
    """The ``candidates`` and ``shares`` of ``Guesses``. Ties go to the earlier relative."""
    shape = len(relatives), N_CANDIDATES
    grids = np.empty(shape, np.int64), np.empty(shape, np.float32)
    cdef int64_t[:, ::1] candidates = grids[0]
    cdef float[:, ::1] shares = grids[1]
    cdef Py_ssize_t n, place, rank
    cdef int64_t word
    cdef float weight
    with nogil:
        for n in range(relatives.shape[0]):
            for place in range(relatives.shape[1]):
                word, weight = relatives[n, place], weights[n, place]
                rank = min(place, N_CANDIDATES)
                while rank and weight > shares[n, rank - 1]:
                    if rank < N_CANDIDATES:
                        candidates[n, rank] = candidates[n, rank - 1]
                        shares[n, rank] = shares[n, rank - 1]
                    rank -= 1
                if rank < N_CANDIDATES:
                    candidates[n, rank], shares[n, rank] = word, weight
    return grids


cdef inline float _normalise(float* odds, int count) noexcept nogil:
    """If all are zero, the last wins. :returns: What they summed to."""
    cdef int place
    cdef float total = 0
    odds[count - 1] += <float>1e-30
    for place in range(count):
        total += odds[place]
    multiply(odds, 1 / total, count)
    return total
