"""The words that a spelling may misspell: those a few edits away, the near and common first."""

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t

from oov_vectors.retrieval.keys cimport MAX_KEYS, Key, Kind, list_keys
from oov_vectors.retrieval.likeness cimport Pattern, count_edits, prepare
from oov_vectors.retrieval.postings cimport MAX_LIST, Postings
from oov_vectors.text.marked cimport Marked, expect_item, expect_text, held, mark, text_at

cpdef enum:
    N_CANDIDATES = 8

cdef enum:
    LONG_WORD = 7  # which may be three edits from its source, and not two
    MAX_MET = 256
    EDIT_COST = 3  # beside the log of a rank, in choosing which to keep


def find_candidates(forms, const int64_t[:] limits, tuple known, Postings deletions):
    """Ids, or -1. Shape ``(n_words, N_CANDIDATES)``.

    :param limits: For each form, the id from which words are left out.
    :param known: The forms that ``deletions`` indexes.
    """
    cdef tuple words = held(forms)
    result = np.full((len(words), N_CANDIDATES), -1, np.int64)
    cdef int64_t[:, ::1] ids = result
    cdef float costs[N_CANDIDATES]
    cdef int32_t met[MAX_MET]
    cdef Pattern query
    cdef Marked other
    cdef int32_t word
    cdef int edits, n_met
    cdef Py_ssize_t n
    with nogil:
        for n in range(ids.shape[0]):
            prepare(text_at(words, n), &query)
            n_met = _meet(deletions, &query.word, limits[n], known, met)
            for word in met[:n_met]:
                expect_text(known, word)
            for word in met[:n_met]:
                mark(text_at(known, word), &other)
                edits = count_edits(&query, &other)
                if 0 < edits <= 2 + (query.word.length >= LONG_WORD):
                    _offer(word, EDIT_COST * edits + logf(word + 100), &ids[n, 0], costs)
    return result


cdef int _meet(
    Postings deletions, const Marked* query, int64_t limit, tuple known, int32_t* met
) noexcept nogil:
    """List the words that meet the query when both lose a letter or two, and count them."""
    cdef Key keys[MAX_KEYS]
    cdef int32_t hits[MAX_LIST]
    cdef int32_t word
    cdef int key, place, n_hits, count = 0, n_keys = list_keys(query, Kind.TWO_DELETIONS, keys)
    deletions.expect(keys, n_keys)
    for key in range(n_keys):
        n_hits = deletions.look_up(keys[key].hash, hits)
        for word in hits[:n_hits]:
            place = 0
            while place < count and met[place] != word:
                place += 1
            if place == count < MAX_MET and word < limit:
                expect_item(known, word)
                met[count] = word
                count += 1
    return count


cdef inline void _offer(int64_t word, float cost, int64_t* ids, float* costs) noexcept nogil:
    cdef int place = N_CANDIDATES
    while place and (ids[place - 1] < 0 or cost < costs[place - 1]):
        place -= 1
        if place + 1 < N_CANDIDATES and ids[place] >= 0:
            ids[place + 1], costs[place + 1] = ids[place], costs[place]
    if place < N_CANDIDATES:
        ids[place], costs[place] = word, cost
