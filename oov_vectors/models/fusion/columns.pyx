"""The numbers that describe a word and its relatives to the network.

Each is scaled to about 1. Saved weights depend on their values and order: add only at the end.
"""

import numpy as np

from libc.math cimport log, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t

from oov_vectors.retrieval.likeness cimport Counts, Pattern, count_all, prepare
from oov_vectors.retrieval.segmentation cimport Step, cut, is_unspaced
from oov_vectors.text.marked cimport (
    MAX_LENGTH, Marked, expect_item, expect_text, hash_of, held, mark, scramble, stretch, text_at,
)
from oov_vectors.text.word_index cimport WordTable

from oov_vectors.text.characters import VOWELS

cdef extern from "Python.h" nogil:
    bint Py_UNICODE_ISALPHA(uint32_t code)
    bint Py_UNICODE_ISUPPER(uint32_t code)
    uint32_t Py_UNICODE_TOLOWER(uint32_t code)

cdef enum:
    N_OUTLINES = 4
    TAG_BITS = 14
    VOWEL_RANGE = 0x500

cpdef enum:
    N_TAGS = 1 << TAG_BITS

cdef enum:  # the columns of a word's best segmentation
    COST, COST_PER_LETTER, PARTS, TWO_PARTS, HAS_UNKNOWN, SHORTEST, LAST_LENGTH, RAREST, COMMONEST
    ONLY_LETTERS
    SPLIT_COLUMNS

N_RELATIVE_FEATURES, N_SPLIT_FEATURES = RELATIVE_COLUMNS, SPLIT_COLUMNS

cdef bint IS_VOWEL[VOWEL_RANGE]
IS_VOWEL = [chr(code) in VOWELS for code in range(VOWEL_RANGE)]


cdef struct Style:  # of a word as it is written, not folded
    bint first_capital, later_capital, only_letters
    float variety


cdef struct Query:
    Pattern pattern
    Style style
    uint64_t outlines[N_OUTLINES]
    Step steps[MAX_LENGTH + 1]


cdef class Columns:
    cdef WordTable ids
    cdef tuple written
    cdef bint is_cased

    def __init__(self, vocabulary):
        self.ids, self.written = vocabulary.ids, held(vocabulary.words)
        self.is_cased = vocabulary.lexicon.is_cased

    def describe(self, queries, relatives):
        """The ``relative_features``, ``relative_tags`` and ``split_features`` of ``Features``."""
        cdef tuple words = held(queries.words), forms = held(queries.forms)
        cdef bytes unspaced = bytes([is_unspaced(form) for form in forms])
        cdef const char* are_unspaced = unspaced
        cdef const int64_t[:] own_ids = queries.own_ids
        cdef const int64_t[:, ::1] ids = relatives.ids
        cdef const float[:, :, ::1] standings = relatives.standings
        cdef const float[:, ::1] overlaps = relatives.overlaps
        grids = (
            np.zeros((*relatives.ids.shape, RELATIVE_COLUMNS), np.float32),
            np.zeros((*relatives.ids.shape, TAGS_PER_RELATIVE), np.int64),
            np.empty((len(words), SPLIT_COLUMNS), np.float32),
        )
        cdef float[:, :, ::1] columns = grids[0]
        cdef int64_t[:, :, ::1] tags = grids[1]
        cdef float[:, ::1] splits = grids[2]
        cdef Query query
        cdef Marked written
        cdef Py_ssize_t n, place, source
        with nogil:
            for n in range(ids.shape[0]):
                if n + 2 < ids.shape[0]:
                    self._expect(&ids[n + 1, 0], &ids[n + 2, 0], ids.shape[1])
                prepare(text_at(forms, n), &query.pattern)
                mark(text_at(words, n), &written)
                query.style = self._style(&written)
                _outline(&query.pattern.word, query.outlines)
                cut(text_at(forms, n), are_unspaced[n], self.ids, own_ids[n], query.steps)
                _describe_split(&query, &splits[n, 0])
                for place in range(ids.shape[1]):
                    if ids[n, place] < 0:
                        break
                    for source in range(N_SOURCES):
                        columns[n, place, STANDINGS + source] = standings[n, place, source]
                    columns[n, place, SHARED_NGRAMS] = 2 * overlaps[n, place]
                    self._describe(&query, ids[n, place], &columns[n, place, 0], &tags[n, place, 0])
        return grids

    cdef void _expect(self, const int64_t* next, const int64_t* later, int count) noexcept nogil:
        """Start to fetch the next word's relatives, and where those of the one after it are."""
        cdef int place
        for place in range(count):
            if next[place] >= 0:
                expect_text(self.ids.words, next[place])
                expect_text(self.written, next[place])
            expect_item(self.ids.words, max(later[place], 0))
            expect_item(self.written, max(later[place], 0))

    cdef void _describe(
        self, const Query* query, int64_t word, float* row, int64_t* tags
    ) noexcept nogil:
        cdef Marked relative
        cdef uint64_t outlines[N_OUTLINES]
        cdef int number
        mark(text_at(self.ids.words, word), &relative)
        cdef Counts like = count_all(&query.pattern, &relative)
        row[LOG_RANK] = log(word + 100) / 2 - 5
        row[ROOT_RANK] = sqrt(word) / 300 - 1
        _describe_likeness(like, row)
        _tag(&query.pattern.word, &relative, like, tags)
        _outline(&relative, outlines)
        for number in range(N_OUTLINES):
            row[SAME_LETTERS + number] = outlines[number] == query.outlines[number]

        mark(text_at(self.written, word), &relative)
        cdef Style ours = query.style, theirs = self._style(&relative)
        _describe_style(ours, row + OUR_FIRST_CAPITAL)
        _describe_style(theirs, row + THEIR_FIRST_CAPITAL)
        row[SAME_CASE] = (
            ours.first_capital == theirs.first_capital
            and ours.later_capital == theirs.later_capital
        )
        row[SAME_KIND] = ours.only_letters == theirs.only_letters
        row[IS_SEGMENT] = _is_segment(query, word)

    cdef Style _style(self, const Marked* word) noexcept nogil:
        """Capitals count only in a table that has them."""
        cdef Style style = Style(False, False, _has_only_letters(word), 0)
        cdef uint32_t code
        cdef int place
        if self.is_cased and word.length:
            style.first_capital = Py_UNICODE_ISUPPER(word.codes[1])
            for place in range(2, word.length + 1):
                code = word.codes[place]
                if c"A" <= code <= c"Z" or (code >= 128 and Py_UNICODE_TOLOWER(code) != code):
                    style.later_capital = True
        style.variety = 2.0 * _count_distinct(word) / (word.length + 1) - 1
        return style


cdef void _describe_likeness(Counts like, float* row) noexcept nogil:
    cdef float ours = like.query_length, theirs = max(like.relative_length, 1)
    row[OUR_LENGTH], row[THEIR_LENGTH] = ours / 5 - 2, theirs / 5 - 2
    row[ONE_EDIT], row[TWO_EDITS] = like.edits == 1, like.edits == 2
    row[EDITS_PER_LETTER] = like.edits / ours
    row[SUBSEQUENCE_OF_OURS], row[SUBSEQUENCE_OF_THEIRS] = like.common / ours, like.common / theirs
    row[PREFIX_OF_OURS], row[PREFIX_OF_THEIRS] = like.prefix / ours, like.prefix / theirs
    row[SUFFIX_OF_OURS], row[SUFFIX_OF_THEIRS] = like.suffix / ours, like.suffix / theirs
    row[OURS_IS_SUBSEQUENCE] = like.common == ours
    row[THEIRS_IS_SUBSEQUENCE] = like.common == theirs
    row[OURS_IS_PREFIX], row[THEIRS_IS_PREFIX] = like.prefix == ours, like.prefix == theirs
    row[OURS_IS_SUFFIX], row[THEIRS_IS_SUFFIX] = like.suffix == ours, like.suffix == theirs
    row[PREFIX_LENGTH], row[SUFFIX_LENGTH] = min(like.prefix, 8) / 4.0, min(like.suffix, 8) / 4.0
    row[SAME_LENGTH] = ours == theirs


cdef inline void _describe_style(Style style, float* row) noexcept nogil:
    row[0], row[1] = style.first_capital, style.later_capital
    row[2], row[3] = style.variety, style.only_letters


cdef void _describe_split(const Query* query, float* row) noexcept nogil:
    """How well the word falls into others."""
    cdef Py_ssize_t length = query.pattern.word.length, stop = length, n_parts = 0
    cdef Step step = query.steps[length]
    cdef Py_ssize_t shortest = length - step.start
    cdef Py_ssize_t rarest = step.word if length else 0, commonest = rarest
    row[COST] = min(step.cost, 80) / 10 - 2.5
    row[COST_PER_LETTER] = step.cost / (length + 1) - 2.5
    row[LAST_LENGTH] = min(shortest, 6) / 2.0 - 1.5
    while stop:
        step = query.steps[stop]
        rarest, commonest = max(rarest, step.word), min(commonest, step.word)
        shortest, stop, n_parts = min(shortest, stop - step.start), step.start, n_parts + 1
    row[PARTS] = min(max(n_parts, 1), 6) / 2.0 - 1
    row[TWO_PARTS], row[HAS_UNKNOWN] = n_parts == 2, commonest < 0
    row[SHORTEST] = min(shortest, 6) / 2.0 - 1.5
    row[RAREST], row[COMMONEST] = log(rarest + 10) / 2 - 4, log(commonest + 10) / 2 - 3
    row[ONLY_LETTERS] = _has_only_letters(&query.pattern.word)


cdef inline bint _is_segment(const Query* query, int64_t word) noexcept nogil:
    cdef Py_ssize_t stop = query.pattern.word.length
    while stop and query.steps[stop].word != word:
        stop = query.steps[stop].start
    return stop > 0


cdef void _tag(const Marked* query, const Marked* other, Counts like, int64_t* tags) noexcept nogil:
    """What is left of each word once the common prefix and suffix are gone, and the two together.

    Long remainders are too various to learn from, and are tagged by their place alone.
    """
    cdef int salt, suffix = min(like.suffix, min(query.length, other.length) - like.prefix)
    cdef bint is_short = query.length + other.length - 2 * (like.prefix + suffix) <= 4
    cdef uint64_t place = (like.prefix > 0) + 2 * (suffix > 0)
    cdef uint64_t parts[TAGS_PER_RELATIVE]
    parts[0] = _remainder(query, like.prefix, suffix)
    parts[1] = _remainder(other, like.prefix, suffix)
    parts[2] = (scramble(parts[0], 0) + parts[1]) * is_short
    for salt in range(TAGS_PER_RELATIVE):
        tags[salt] = scramble(scramble(parts[salt], salt) + place, 0) >> 64 - TAG_BITS


cdef inline uint64_t _remainder(const Marked* word, int prefix, int suffix) noexcept nogil:
    if word.length - prefix - suffix > 3:
        return 1
    return hash_of(stretch(word, 1 + prefix, 1 + word.length - suffix))


cdef void _outline(const Marked* word, uint64_t* outlines) noexcept nogil:
    """Hashes that survive the usual misspellings.

    They are of the word's letters in any order: all of them, without doubling, the consonants,
    and the consonants without doubling.
    """
    cdef uint64_t letter, single, letters = 0, singles = 0, consonants = 0, single_consonants = 0
    cdef uint32_t code
    cdef int place
    cdef bint is_consonant
    for place in range(1, word.length + 1):
        code = word.codes[place]
        letter = scramble(code + 1, 0)
        single = letter * (code != word.codes[place - 1])
        is_consonant = code >= VOWEL_RANGE or not IS_VOWEL[code]
        letters, singles = letters + letter, singles + single
        consonants += letter * is_consonant
        single_consonants += single * is_consonant
    outlines[0], outlines[1] = letters, singles
    outlines[2], outlines[3] = consonants, single_consonants


cdef inline bint _has_only_letters(const Marked* word) noexcept nogil:
    cdef int place
    for place in range(1, word.length + 1):
        if not (c"a" <= word.codes[place] <= c"z" or Py_UNICODE_ISALPHA(word.codes[place])):
            return False
    return word.length > 0


cdef inline int _count_distinct(const Marked* word) noexcept nogil:
    cdef uint64_t seen = 0, bit  # a quick test, by a character's low bits, that it is new
    cdef int place, earlier, count = 0
    for place in range(1, word.length + 1):
        bit = 1ULL << word.codes[place] % 64
        earlier = place - 1 if seen & bit else 0
        while earlier and word.codes[earlier] != word.codes[place]:
            earlier -= 1
        count += not earlier
        seen |= bit
    return count
