"""Five ways from a spelling to known words, and the merging of what they find."""

import math

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from oov_vectors._util.native cimport prefetch
from oov_vectors.retrieval.keys cimport MAX_KEYS, Key, Kind, list_keys
from oov_vectors.retrieval.likeness cimport Pattern, count_edits, prepare
from oov_vectors.retrieval.postings cimport MAX_LIST, Postings
from oov_vectors.text.marked cimport (
    BEGIN, MAX_LENGTH, Marked, expect_text, held, is_syllable, mark, stretch, text_at,
)
from oov_vectors.text.word_index cimport LONGEST_PART, WordTable

SOURCES = ("part", "edit", "overlap", "prefix", "suffix")

cdef enum:
    PART, EDIT, OVERLAP, PREFIX, SUFFIX, N_SOURCES

cdef enum:
    MAX_QUOTA = 10
    MAX_HITS = MAX_KEYS * MAX_LIST
    TALLY_SLOTS = 4096  # crowded only by the longest words
    # Scores are ranked, and saved models expect them, as steps down from a ceiling.
    CEILING = 128
    STEPS = 4096
    N_CANDIDATES = 8
    LONG_WORD = 7  # which may be three edits from its source, and not two
    EDIT_COST = 3  # beside the log of a rank, in choosing among candidates

cdef double NGRAM_WEIGHTS[MAX_LIST + 1]  # by how many words have one
NGRAM_WEIGHTS = np.log(500 / np.arange(1, MAX_LIST + 2))


cdef struct Ranking:  # a source's best distinct words, best first
    int size, capacity
    int32_t ids[2 * MAX_QUOTA + 1]
    int64_t penalties[2 * MAX_QUOTA + 1]


cdef struct Tally:  # a sum for each of some words, in a hash table with chaining
    int size
    int32_t ids[MAX_HITS]
    double sums[MAX_HITS]
    int32_t earlier[MAX_HITS]  # with the next: a place in the above plus 1, or 0 for none
    int32_t latest[TALLY_SLOTS]


cdef struct Keys:  # under which a source looks for a query
    int size
    Key keys[MAX_KEYS]


cdef struct Part:
    int start, stop
    int32_t word


cdef class RelativeSearch:
    """:param index: A ``RelativeIndex``."""

    cdef WordTable ids
    cdef Postings deletions, ngrams, prefixes, suffixes
    cdef const int64_t[::1] rows
    cdef const float[::1] rarities  # from 0 for the commonest word to 1, on a log scale
    cdef int quotas[N_SOURCES]  # each source's share of the relatives, when all have plenty

    def __init__(self, index):
        self.ids, self.rows = index.vocabulary.ids, index.vocabulary.rows
        self.deletions, self.ngrams = index.deletions, index.ngrams
        self.prefixes, self.suffixes = index.prefixes, index.suffixes
        ranks = np.arange(len(self.ids), dtype=np.float32)
        self.rarities = np.log(ranks / 100 + 1) / math.log(len(index.lexicon) / 100.0 + 1)
        self.quotas = [7, 6, MAX_QUOTA, 6, 6]

    def find(self, forms, const int64_t[:] own_ids, int count):
        """The fields of ``Relatives``."""
        cdef tuple words = held(forms)
        grids = (
            np.full((len(words), count), -1, np.int64),
            np.zeros((len(words), count, N_SOURCES), np.float32),
            np.zeros((len(words), count), np.float32),
        )
        cdef int64_t[:, ::1] ids = grids[0]
        cdef float[:, :, ::1] standings = grids[1]
        cdef float[:, ::1] overlaps = grids[2]
        cdef Ranking rankings[N_SOURCES]
        cdef Keys deletions, ngrams, prefixes, suffixes
        cdef Pattern query
        cdef Py_ssize_t n, source
        cdef Tally* tally = _new_tally()
        with nogil:
            for n in range(ids.shape[0]):
                prepare(text_at(words, n), &query)
                for source in range(N_SOURCES):
                    rankings[source].size = 0
                    rankings[source].capacity = 2 * self.quotas[source] + 1
                self.ids.expect_parts(stretch(&query.word, 1, 1 + query.word.length))
                _ask(self.deletions, &query.word, Kind.TWO_DELETIONS, &deletions)
                _ask(self.ngrams, &query.word, Kind.NGRAMS, &ngrams)
                _ask(self.prefixes, &query.word, Kind.PREFIXES, &prefixes)
                _ask(self.suffixes, &query.word, Kind.SUFFIXES, &suffixes)
                self._parts(&query.word, &rankings[PART])
                self._edits(&query, &deletions, tally, &rankings[EDIT])
                self._overlaps(&query.word, &ngrams, tally, &rankings[OVERLAP])
                self._affixes(self.prefixes, &prefixes, &rankings[PREFIX])
                self._affixes(self.suffixes, &suffixes, &rankings[SUFFIX])
                if own_ids[n] >= 0:
                    for source in range(N_SOURCES):
                        self._hide(self.rows[own_ids[n]], &rankings[source])
                self._merge(rankings, count, &ids[n, 0], &standings[n, 0, 0], &overlaps[n, 0])
            free(tally)
        return grids

    cdef void _parts(self, const Marked* query, Ranking* ranking) noexcept nogil:
        """Known words inside the query; best if long, common, and bounded like a word."""
        cdef Part parts[MAX_LENGTH * LONGEST_PART]
        cdef Py_ssize_t endings[LONGEST_PART]
        cdef bint is_break[MAX_LENGTH + 2]
        # A part is likelier meant if a common word stands between it and the next break.
        cdef double before[MAX_LENGTH + 2]
        cdef double after[MAX_LENGTH + 2]
        cdef int start, stop, word, size, bounds, end = query.length + 1, n_parts = 0
        cdef double support, beside
        cdef Part part
        for start in range(1, end + 1):
            is_break[start] = _kind(query.codes[start]) != _kind(query.codes[start - 1])
            before[start] = after[start] = 0
        for stop in range(2, end + 1):
            for size in range(self.ids.find_endings(stretch(query, 1, stop), endings)):
                start, word = stop - size - 1, endings[size]
                if word < 0:
                    continue
                parts[n_parts] = Part(start, stop, word)
                n_parts += 1
                support = <double>(<float>1 - self.rarities[word]) * min(stop - start - 1, 4)
                before[stop] = max(before[stop], support * is_break[start])
                after[start] = max(after[start], support * is_break[stop])
        for part in parts[:n_parts]:
            size, bounds = part.stop - part.start, is_break[part.start] + is_break[part.stop]
            beside = before[part.start] * is_break[part.stop]
            beside += after[part.stop] * is_break[part.start]
            if size > 2 or bounds == 2 or beside > 0 or is_syllable(query.codes[part.start]):
                support = size - self._rarity(part.word, 4) + 1.5 * bounds * bounds + 1.5 * beside
                _offer(ranking, part.word, support)

    cdef void _edits(
        self, const Pattern* query, Keys* keys, Tally* tally, Ranking* ranking
    ) noexcept nogil:
        """Words that meet the query when both lose a letter or two; best if near and common."""
        cdef Marked relative
        cdef int32_t word
        cdef int edits
        _tally(self.deletions, keys, tally)
        for word in tally.ids[: tally.size]:
            expect_text(self.ids.words, word)
            prefetch(&self.rarities[word])
        for word in tally.ids[: tally.size]:
            mark(text_at(self.ids.words, word), &relative)
            edits = count_edits(query, &relative)
            if edits < query.word.length:
                _offer(ranking, word, -edits - self._rarity(word, 3))

    cdef void _overlaps(
        self, const Marked* query, Keys* keys, Tally* tally, Ranking* ranking
    ) noexcept nogil:
        """Words that share rare n-grams with the query."""
        cdef int place
        cdef double shared
        _tally(self.ngrams, keys, tally)
        for place in range(tally.size):
            shared = tally.sums[place] - self._rarity(tally.ids[place], 1)
            _offer(ranking, tally.ids[place], shared / (6 * query.length))

    cdef void _affixes(self, Postings postings, Keys* keys, Ranking* ranking) noexcept nogil:
        """The commonest words that begin, or end, most like the query."""
        cdef int32_t hits[MAX_LIST]
        cdef int32_t word
        cdef int n_hits
        cdef Key key
        for key in keys.keys[: keys.size]:
            n_hits = postings.look_up(key.hash, hits)
            for word in hits[:n_hits]:
                _offer(ranking, word, key.stop - key.start - self._rarity(word, 2))

    cdef inline double _rarity(self, int32_t word, float weight) noexcept nogil:
        return <float>(weight * self.rarities[word])

    cdef void _hide(self, int64_t row, Ranking* ranking) noexcept nogil:
        cdef int place, kept = 0
        for place in range(ranking.size):
            if self.rows[ranking.ids[place]] != row:
                ranking.ids[kept] = ranking.ids[place]
                ranking.penalties[kept] = ranking.penalties[place]
                kept += 1
        ranking.size = kept

    cdef void _merge(
        self, const Ranking* rankings, int count, int64_t* ids, float* standings, float* overlaps
    ) noexcept nogil:
        """Take words in order of the best standing that any source gives them."""
        cdef int taken[N_SOURCES]
        cdef int64_t claims[N_SOURCES]
        cdef int source, best, place, filled = 0
        cdef int32_t word
        for source in range(N_SOURCES):
            taken[source], claims[source] = 0, self._claim(rankings, source, 0)
        while filled < count:
            best = 0
            for source in range(1, N_SOURCES):
                best = source if claims[source] > claims[best] else best
            if not claims[best]:
                return
            word = rankings[best].ids[taken[best]]
            taken[best] += 1
            claims[best] = self._claim(rankings, best, taken[best])
            if _is_among(word, ids, filled):
                continue
            ids[filled] = word
            for source in range(N_SOURCES):
                place = _place_of(&rankings[source], word)
                if place < rankings[source].size:
                    standings[filled * N_SOURCES + source] = self._standing(source, place)
                    if source == OVERLAP:
                        overlaps[filled] = _score_at(&rankings[source], place)
            filled += 1

    cdef inline int64_t _claim(self, const Ranking* rankings, int source, int place) noexcept nogil:
        """Higher for a better standing, and then for a commoner word; 0 past the ranking's end."""
        if place >= rankings[source].size:
            return 0
        cdef int64_t standing = <int64_t>(self._standing(source, place) * STEPS)
        return (standing << 32) - rankings[source].ids[place]

    cdef inline float _standing(self, int source, int place) noexcept nogil:
        return <double>self.quotas[source] / (self.quotas[source] + 2 * place)


def find_candidates(forms, const int64_t[:] limits, tuple known, Postings deletions):
    """The words that each may misspell, or -1: near and common ones first. Shape ``(n_words, 8)``.

    :param limits: For each form, the id from which words are left out.
    :param known: The forms that ``deletions`` indexes.
    """
    cdef tuple words = held(forms)
    cdef int64_t[:, ::1] ids = np.full((len(words), N_CANDIDATES), -1, np.int64)
    cdef Ranking ranking
    cdef Keys keys
    cdef Pattern query
    cdef Marked other
    cdef int32_t word, edits
    cdef Py_ssize_t n, place
    cdef Tally* tally = _new_tally()
    with nogil:
        for n in range(ids.shape[0]):
            prepare(text_at(words, n), &query)
            ranking.size, ranking.capacity = 0, N_CANDIDATES
            _ask(deletions, &query.word, Kind.TWO_DELETIONS, &keys)
            _tally(deletions, &keys, tally)
            for word in tally.ids[: tally.size]:
                expect_text(known, word)
            for word in tally.ids[: tally.size]:
                mark(text_at(known, word), &other)
                edits = count_edits(&query, &other)
                if word < limits[n] and 0 < edits <= 2 + (query.word.length >= LONG_WORD):
                    _offer(&ranking, word, -EDIT_COST * edits - logf(word + 100))
            for place in range(ranking.size):
                ids[n, place] = ranking.ids[place]
        free(tally)
    return ids.base


cdef inline void _ask(Postings postings, const Marked* query, Kind kind, Keys* keys) noexcept nogil:
    """List the keys, and have their lists fetched while other work goes on."""
    keys.size = list_keys(query, kind, keys.keys)
    postings.expect(keys.keys, keys.size)


cdef inline void _offer(Ranking* ranking, int32_t word, double score) noexcept nogil:
    """Keep the word if this is its best score, and among the best. Ties go to the commoner."""
    cdef int64_t penalty = <int64_t>((CEILING - score) * STEPS)
    if ranking.size == ranking.capacity and not _beats(ranking, ranking.size - 1, word, penalty):
        return
    cdef int place = _place_of(ranking, word)
    if place == ranking.capacity:
        place -= 1
    elif place == ranking.size:
        ranking.size += 1
    elif not _beats(ranking, place, word, penalty):
        return
    while place and _beats(ranking, place - 1, word, penalty):
        ranking.ids[place] = ranking.ids[place - 1]
        ranking.penalties[place] = ranking.penalties[place - 1]
        place -= 1
    ranking.ids[place], ranking.penalties[place] = word, penalty


cdef inline double _score_at(const Ranking* ranking, int place) noexcept nogil:
    return CEILING - <double>ranking.penalties[place] / STEPS


cdef inline bint _beats(
    const Ranking* ranking, int place, int32_t word, int64_t penalty
) noexcept nogil:
    if penalty == ranking.penalties[place]:
        return word < ranking.ids[place]
    return penalty < ranking.penalties[place]


cdef inline int _place_of(const Ranking* ranking, int32_t word) noexcept nogil:
    """The ranking's size if it lacks the word."""
    cdef int place, found = ranking.size
    for place in range(ranking.size):  # with no early exit, the compiler compares many at once
        found = min(found, place if ranking.ids[place] == word else ranking.size)
    return found


cdef inline bint _is_among(int32_t word, const int64_t* ids, int count) noexcept nogil:
    cdef int place, n_equal = 0
    for place in range(count):
        n_equal += <int32_t>ids[place] == word
    return n_equal


cdef Tally* _new_tally() except NULL:
    cdef Tally* tally = <Tally*>malloc(sizeof(Tally))
    if not tally:
        raise MemoryError
    tally.size = 0
    memset(tally.latest, 0, sizeof(tally.latest))
    return tally


cdef void _tally(Postings postings, Keys* keys, Tally* tally) noexcept nogil:
    """The words in the query's lists, each with the summed weight of the lists it is in."""
    cdef int32_t hits[MAX_LIST]
    cdef int32_t word, n_hits
    cdef Key key
    for word in tally.ids[: tally.size]:
        tally.latest[word % TALLY_SLOTS] = 0
    tally.size = 0
    for key in keys.keys[: keys.size]:
        n_hits = postings.look_up(key.hash, hits)
        for word in hits[:n_hits]:
            _add(tally, word, NGRAM_WEIGHTS[n_hits])


cdef inline void _add(Tally* tally, int32_t word, double weight) noexcept nogil:
    cdef int32_t* slot = &tally.latest[word % TALLY_SLOTS]
    cdef int32_t link = slot[0]
    while link and tally.ids[link - 1] != word:
        link = tally.earlier[link - 1]
    if link:
        tally.sums[link - 1] += weight
        return
    tally.ids[tally.size], tally.sums[tally.size] = word, weight
    tally.earlier[tally.size] = slot[0]
    tally.size += 1
    slot[0] = tally.size


cdef inline int _kind(uint32_t code) noexcept nogil:
    """0 for a letter or anything beyond ASCII, 1 for a digit, 2 for the rest, 3 for a mark."""
    if code >= 128:
        return 3 if code >= BEGIN else 0
    if c"a" <= code | 32 <= c"z":
        return 0
    return 1 if c"0" <= code <= c"9" else 2
