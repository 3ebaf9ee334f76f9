"""The evidence that a spelling misspells a candidate, as a matrix of named features.

Each is scaled to about 1. The shipped weights depend on their values and order.
"""

import numpy as np

from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from oov_vectors._util.native cimport dot, norm
from oov_vectors._util.rows cimport CentredRows
from oov_vectors.retrieval.postings cimport MAX_LIST, Postings
from oov_vectors.retrieval.segmentation cimport Step, cut
from oov_vectors.spelling.edits cimport MAX_EDITS, TAGS_PER_EDIT, Edits, tag_edits
from oov_vectors.text.marked cimport (
    MAX_LENGTH, Marked, expect_text, hash_of, held, mark, scramble, stretch, text_at,
)
from oov_vectors.text.word_index cimport WordTable

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISLOWER(uint32_t code)
    bint Py_UNICODE_ISUPPER(uint32_t code)

_OF_A_WORD = (
    "length", "first_capital", "later_capital", "no_small_letter", "has_digit",
    *(f"{what}_{ngrams}" for ngrams in ("3", "5", "6") for what in ("unseen", "rarest")),
    "frequency",
)
FEATURES = (
    *(f"typo_{name}" for name in _OF_A_WORD),
    "split_cost", "splits_in_two", "shortest_part", "stem_and_ending", "stem_1", "stem_2", "stem_3",
    *(f"word_{name}" for name in _OF_A_WORD),
    "n_edits", "n_mild_edits", "is_forbidden", "endings_alternate", "differing_end", "shared_end",
    "word_direction",
    "word_rank", "is_stretched", "table_size", "table_is_cased", "list_depth", "edit_weight",
    "is_new", "key_rank", "key_has_capital", "key_shares_row", "same_row", "row_likeness",
    "row_direction", "direction_trust",
)
"""Those from ``word_rank`` on are left to the caller."""

cdef enum:
    WORD_COLUMNS = 12
    TYPO_COLUMNS = WORD_COLUMNS + 7
    PAIR_START = TYPO_COLUMNS + WORD_COLUMNS
    COMMON_WORDS = 50_000  # whose short n-grams are counted. Rarer ones are often misspelt
    PAIRED_WORDS = 100_000
    LONGEST_ENDING = 4
    SHORTEST_STEM = 3
    NEIGHBOURS = 16  # in alphabetical order, among which a word's other forms are sought

cdef int[3] SIZES = [3, 5, 6]


def count_spellings(forms):
    """By hash, how many words have each n-gram or stem, and how many stems each two endings."""
    cdef tuple words = held(forms), ordered = held(sorted(forms[:PAIRED_WORDS]))
    result = np.zeros(1 << max(20 * len(words), 100_000).bit_length(), np.uint8)
    cdef Counts counts = Counts(result, len(words))
    cdef Marked word, other
    cdef Py_ssize_t n, later
    counts.add_words(words, 0)
    for n in range(len(ordered)):
        mark(text_at(ordered, n), &word)
        for later in range(n + 1, min(n + NEIGHBOURS, len(ordered))):
            mark(text_at(ordered, later), &other)
            counts.add(_endings(&word, &other, _shared_start(&word, &other)))
    return result


cdef class Counts:
    """Up to 255 for each hash, which may share its place with another. The hash 0 has none."""

    cdef uint8_t* values
    cdef object array
    cdef int shift, n_common

    def __init__(self, array, n_keys):
        self.n_common = min(n_keys, COMMON_WORDS)
        self.array, self.shift = np.ascontiguousarray(array, np.uint8), 65 - len(array).bit_length()
        self.values = <uint8_t*><size_t>self.array.ctypes.data

    cdef void add_words(self, tuple words, Py_ssize_t first):
        cdef Marked word
        cdef int size, start
        cdef Py_ssize_t n
        for n in range(first, len(words)):
            mark(text_at(words, n), &word)
            for size in SIZES:
                for start in range(_n_ngrams(&word, size) if self.has_ngrams(n, size) else 0):
                    self.add(_ngram(&word, start, size))
            for size in range(max(word.length - LONGEST_ENDING, SHORTEST_STEM), word.length + 1):
                self.add(_stem(&word, size))

    cdef inline bint has_ngrams(self, int64_t word, int size) noexcept nogil:
        return word < self.n_common or size == SIZES[2]

    cdef inline void add(self, uint64_t hash) noexcept nogil:
        self.values[hash >> self.shift] += hash != 0 and self.values[hash >> self.shift] < 255

    cdef inline int get(self, uint64_t hash) noexcept nogil:
        return self.values[hash >> self.shift] if hash else 0


cdef class Describer:
    cdef WordTable ids
    cdef tuple written
    cdef Counts counts
    cdef Postings frequencies
    cdef CentredRows rows
    cdef const float[::1] direction
    cdef int64_t n_keys

    def __init__(self, vocabulary, counts, frequencies, direction):
        self.ids, self.written = vocabulary.ids, held(vocabulary.words)
        self.n_keys, self.frequencies = len(vocabulary.lexicon), frequencies
        self.counts = Counts(counts.copy(), self.n_keys)
        self.counts.add_words(self.ids.words, self.n_keys)  # the terms show how the field spells
        self.rows = vocabulary.centred_rows
        self.direction = direction.reshape(self.rows.width)

    def describe(self, words, forms, own_ids, const int64_t[:] owners, const int64_t[:] candidates):
        """:param own_ids: Each word's id or -1, so that it is not its own evidence.
        :param owners: Each pair's word, in order. Shape ``(n_pairs,)``, like ``candidates``.
        :returns: Shape ``(n_pairs, len(FEATURES))``; and the tags of each pair's edits, or 0.
        """
        cdef tuple asked = held(words), folded = held(forms)
        cdef const int64_t[:] own = own_ids
        grids = (
            np.zeros((len(owners), len(FEATURES)), np.float32),
            np.zeros((len(owners), MAX_EDITS * TAGS_PER_EDIT), np.int32),
        )
        cdef float[:, ::1] rows = grids[0]
        cdef int32_t[:, ::1] tags = grids[1]
        cdef float[::1] vector = np.empty(self.rows.width, np.float32)
        cdef Marked typo, word, written
        cdef Py_ssize_t n, column
        with nogil:
            for n in range(owners.shape[0]):
                expect_text(self.written, candidates[min(n + 2, owners.shape[0] - 1)])
                self.rows.expect(candidates[min(n + 1, owners.shape[0] - 1)])
                if n and owners[n] == owners[n - 1]:
                    for column in range(TYPO_COLUMNS):
                        rows[n, column] = rows[n - 1, column]
                else:
                    mark(text_at(folded, owners[n]), &typo)
                    mark(text_at(asked, owners[n]), &written)
                    self._describe(&typo, &written, own[owners[n]], &rows[n, 0])
                    self._describe_parts(&typo, own[owners[n]], &rows[n, WORD_COLUMNS])
                mark(text_at(self.ids.words, candidates[n]), &word)
                mark(text_at(self.written, candidates[n]), &written)
                self._describe(&word, &written, candidates[n], &rows[n, TYPO_COLUMNS])
                self._compare(&word, &typo, &rows[n, PAIR_START], &tags[n, 0])
                # A candidate whose row lies among the misspellings is one itself.
                self.rows.load(candidates[n], &vector[0])
                rows[n, PAIR_START + 6] = dot(&vector[0], &self.direction[0], vector.shape[0]) / (
                    norm(&vector[0], vector.shape[0]) + <float>1e-6
                )
        return grids

    cdef void _describe(
        self, const Marked* word, const Marked* written, int64_t own, float* row
    ) noexcept nogil:
        """Its capitals, how like the table's other words it is spelt, and how common it is."""
        cdef int32_t hits[MAX_LIST]
        cdef int place, number, count, least, size
        row[0], row[3] = logf(word.length) - 2, 1
        for place in range(1, written.length + 1):
            if Py_UNICODE_ISUPPER(written.codes[place]):
                row[1 + (place > 1)] = 1
            row[3] *= not Py_UNICODE_ISLOWER(written.codes[place])
            if c"0" <= written.codes[place] <= c"9":
                row[4] = 1
        row[3] *= row[1]
        for number in range(3):
            size, least = SIZES[number], 255
            for place in range(_n_ngrams(word, size)):
                count = self.counts.get(_ngram(word, place, size))
                count -= own >= 0 and self.counts.has_ngrams(own, size)
                row[5 + 2 * number] += (count <= 0) / 2.0
                least = min(least, max(count, 0))
            row[6 + 2 * number] = logf(1 + least) / 2
        if self.frequencies.look_up(hash_of(stretch(word, 0, word.length + 2)), hits):
            row[11] = hits[0] / 200.0

    cdef void _describe_parts(self, const Marked* typo, int64_t own, float* row) noexcept nogil:
        """How well it falls into known words, or into a stem and an ending."""
        cdef Step steps[MAX_LENGTH + 1]
        cdef int stem, length = typo.length
        cdef Py_ssize_t found
        cdef Marked base = typo[0]
        cut(stretch(typo, 1, 1 + length), False, self.ids, own, steps)
        cdef Step last = steps[length], first = steps[last.start]
        row[0] = min(last.cost, 60) / 10 - 2.5
        row[1] = last.start > 0 and first.start == 0 and min(first.word, last.word) >= 0
        row[2] = row[1] * min(last.start, length - last.start, 6) / 3.0
        for stem in range(max(length - 3, SHORTEST_STEM), length):
            found = self.counts.get(_stem(typo, stem)) - (own >= 0)
            row[3 + length - stem] = logf(1 + max(found, 0)) / 2
        for stem in range(max(length - LONGEST_ENDING, SHORTEST_STEM), length):
            base.length, found = stem, self.ids.find(stretch(typo, 1, 1 + stem))
            if 0 <= found < self.n_keys // 2 or found >= self.n_keys:  # common, or a term
                row[3] = max(row[3], logf(1 + self.counts.get(_endings(typo, &base, stem))) / 3)

    cdef void _compare(
        self, const Marked* word, const Marked* typo, float* row, int32_t* tags
    ) noexcept nogil:
        cdef Edits edits = tag_edits(word, typo, tags)
        cdef int start = _shared_start(word, typo)
        cdef int end = 0, shorter = min(word.length, typo.length, LONGEST_ENDING)
        while end < shorter and word.codes[word.length - end] == typo.codes[typo.length - end]:
            end += 1
        row[0], row[1] = min(edits.count, MAX_EDITS), min(edits.n_mild, MAX_EDITS)
        row[2] = edits.n_forbidden > 0
        row[3] = logf(1 + self.counts.get(_endings(word, typo, start))) / 3
        row[4], row[5] = min(typo.length - start, 6) / 3.0, end / 2.0


cdef inline int _n_ngrams(const Marked* word, int size) noexcept nogil:
    return word.length + 3 - size


cdef inline uint64_t _ngram(const Marked* word, int start, int size) noexcept nogil:
    return scramble(hash_of(stretch(word, start, start + size)), size)


cdef inline uint64_t _stem(const Marked* word, int size) noexcept nogil:
    return scramble(hash_of(stretch(word, 1, 1 + size)), 2)


cdef inline int _shared_start(const Marked* one, const Marked* other) noexcept nogil:
    cdef int size = 0
    while size < min(one.length, other.length) and one.codes[size + 1] == other.codes[size + 1]:
        size += 1
    return size


cdef inline uint64_t _endings(const Marked* one, const Marked* other, int stem) noexcept nogil:
    """A hash of what follows the stem in the two words, in either order; 0 if it is no stem."""
    if stem < SHORTEST_STEM or max(one.length, other.length) - stem > LONGEST_ENDING:
        return 0
    cdef uint64_t ours = scramble(hash_of(stretch(one, 1 + stem, 1 + one.length)), 1)
    cdef uint64_t theirs = scramble(hash_of(stretch(other, 1 + stem, 1 + other.length)), 1)
    return scramble(ours + theirs, 0)
