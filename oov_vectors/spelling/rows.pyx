"""What a key's own row says about whether it is a misspelling."""

import numpy as np

from libc.math cimport sqrtf

from oov_vectors._util.native cimport dot

from oov_vectors._util.arrays import cosines, unit

cdef int SAMPLE_SIZE = 5000, MIN_PAIRS = 20, MAX_PAIRS = 300, RARER = 10, LONG_WORD = 7
cdef float EASY_SLIP = 2.5, HARD_SLIP = 5, MAX_COST = 8
cdef float MAX_SLOPE = 16
cdef float LIKENESS_WEIGHT = 8, USUAL_LIKENESS = 0.25, MAX_LIKENESS = 0.6
cdef float TINY = 1e-6


cdef struct Row:  # its length, and its cosines with the frequency and the typo directions
    float length, common, along


cdef class RowEvidence:
    """A misspelt key is used as its word is, but by careless writers. So its row resembles the
    word's, and differs from it in the direction in which the table's other misspellings do.

    That direction is a linear discriminant between rare keys that are an easy slip from a far
    commoner word, which are nearly all misspellings, and those that only resemble one. In a table
    whose misspellings have nothing in common, or that has none, it has no weight.
    """

    cdef object lexicon
    cdef const float[::1] common, direction
    cdef float slope, middle

    @property
    def trust(self):
        """From 0 to 1, how well the direction tells misspellings from words."""
        return self.slope / MAX_SLOPE

    def __init__(self, lexicon, slips):
        self.lexicon, self.common = lexicon, lexicon.common_direction
        self.direction, easy, hard = np.zeros(lexicon.width, np.float32), [], []
        for key in range(len(lexicon) // 5, len(lexicon), len(lexicon) // SAMPLE_SIZE + 1):
            if len(lexicon.forms[key]) >= LONG_WORD:
                for word, odds in slips.find(lexicon.forms[key], key // RARER, MAX_COST).items():
                    if not EASY_SLIP < -odds < HARD_SLIP:
                        (easy if -odds <= EASY_SLIP else hard).append((key, word))
        if min(len(easy), len(hard)) < MIN_PAIRS:
            return
        typos, others = _steps(lexicon, easy), _steps(lexicon, hard)
        self.direction = direction = unit(typos.sum(0))
        high, low = cosines(typos, typos.sum(0) - typos), others @ direction
        slope = (high.mean() - low.mean()) / ((high.var() + low.var()) / 2 + TINY)
        self.slope, self.middle = slope.clip(0, MAX_SLOPE), (high.mean() + low.mean()) / 2

    def weigh(self, key, list words):
        """For each word, what the two rows add to the log-odds that the key misspells it."""
        cdef const float[:, ::1] rows = self.lexicon.centred(np.array([key, *words]))
        cdef Row own = self._measure(&rows[0, 0]), other
        cdef float cosine, likeness, along
        evidence = []
        for n in range(1, rows.shape[0]):
            other = self._measure(&rows[n, 0])
            cosine = dot(&rows[0, 0], &rows[n, 0], rows.shape[1]) / (own.length * other.length)
            # How common the two are is no part of their likeness.
            likeness = (cosine - own.common * other.common) / sqrtf(
                max((1 - own.common * own.common) * (1 - other.common * other.common), TINY)
            )
            along = (own.along - other.along) / sqrtf(max(2 - 2 * cosine, TINY))
            likeness = min(likeness, MAX_LIKENESS) - USUAL_LIKENESS
            evidence.append(LIKENESS_WEIGHT * likeness + self.slope * (along - self.middle))
        return evidence

    cdef Row _measure(self, const float* row) noexcept:
        cdef int width = self.common.shape[0]
        cdef float length = sqrtf(dot(row, row, width)) + TINY
        cdef float common = dot(row, &self.common[0], width)
        return Row(length, common / length, dot(row, &self.direction[0], width) / length)


def _steps(lexicon, pairs):
    """From each word's direction to its key's. Shape ``(n_pairs, width)``."""
    rows = unit(lexicon.centred(np.array(pairs[:: len(pairs) // MAX_PAIRS + 1])))
    return unit(rows[:, 0] - rows[:, 1])
