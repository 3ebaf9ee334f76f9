"""Sums of the rows around words, for which numpy would copy each row many times."""

import numpy as np

from libc.math cimport expf, sqrtf
from libc.stdint cimport int64_t

from oov_vectors._util.native cimport add_scaled, dot

cdef enum:
    REACH = 10  # tokens on either side
    SHARPNESS = 4


def context_sums(
    const float[:, ::1] guesses,
    const int64_t[:, ::1] occurrences,
    const float[:, ::1] rows,
    const float[::1] weights,
    const int64_t[::1] tokens,
    const int64_t[::1] sentences,
):
    """For each word, the sum of the rows in its sentences. Near and like ones count for more.

    Likeness is to the guess from the word's spelling, which no text changes, so the sums add up.

    :param guesses: Unit vectors. Shape ``(n_words, width)``, like the result.
    :param occurrences: The word, first token and end of each. Shape ``(n_occurrences, 3)``.
    :param rows: Unit vectors of known words, each of which has one of the ``weights``.
    :param tokens: Each token's row, or -1. Shape ``(n_tokens,)``, like ``sentences``.
    """
    cdef int width = guesses.shape[1]
    result = np.zeros((guesses.shape[0], width), np.float32)
    cdef float[:, ::1] sums = result
    cdef int64_t n, word, start, stop, own, place, row
    cdef float weight
    with nogil:
        for n in range(occurrences.shape[0]):
            word, start, stop = occurrences[n, 0], occurrences[n, 1], occurrences[n, 2]
            own = tokens[start] if stop == start + 1 else -1  # a known word must not see itself
            for place in range(max(start - REACH, 0), min(stop + REACH, tokens.shape[0])):
                row = tokens[place]
                if start <= place < stop or sentences[place] != sentences[start]:
                    continue
                if row < 0 or row == own:
                    continue
                weight = weights[row] / sqrtf(start - place if place < start else place - stop + 1)
                weight *= expf(SHARPNESS * dot(&guesses[word, 0], &rows[row, 0], width))
                add_scaled(&sums[word, 0], &rows[row, 0], weight, width)
    return result
