"""The words that a spelling could be a slip for, and how unlikely each slip is."""

from string import printable

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from oov_vectors.retrieval.keys cimport MAX_KEYS, Key, Kind, list_keys
from oov_vectors.retrieval.likeness cimport Pattern, count_edits, prepare
from oov_vectors.retrieval.postings cimport MAX_LIST, Postings
from oov_vectors.text.marked cimport MAX_LENGTH, Marked, expect_text, held, mark, text_at

from oov_vectors.text.characters import is_letter, is_vowel, without_marks

cdef enum:
    LONG_WORD = 7  # which may be three edits from its source, and not two
    SHORTEST = 3
    MAX_MET = 512
    N_CODES = 0x10000
    SAMPLE_SIZE = 3000

cdef enum:
    CONSONANT, VOWEL, APOSTROPHE, SYMBOL

# An edit's cost is what it takes from the log-odds of a typo.
cdef float UNDOUBLE = 0.5, DROP_VOWEL = 1.7, DROP = 2
cdef float DOUBLE = 2, ADD_VOWEL = 2.7, ADD = 3
cdef float ACCENT = 1, SWAP = 1.8, FAR_SWAP = 2.5, REPLACE_VOWEL = 3, REPLACE = 3.5
cdef float NEW_LETTER = 1  # a slip mostly reuses the word's own
# At either end of a word, a difference is more often grammar or an affix than a mistake.
cdef float FIRST = 3, LAST = 3.5, ADDED_FIRST = 4, LAST_BUT_ONE = 0.7
cdef float NEVER = 100  # nobody types an apostrophe by accident, or means a word with a symbol in it


cdef class Slips:
    """:param forms: The words that may be meant, folded and commonest first.
    :param deletions: As ``index_deletions`` makes of them.
    """

    cdef tuple forms
    cdef Postings deletions
    cdef uint8_t[::1] kinds
    cdef uint32_t[::1] bases

    def __init__(self, tuple forms, Postings deletions):
        self.forms, self.deletions = forms, deletions
        self.kinds, self.bases = np.zeros(N_CODES, np.uint8), np.arange(N_CODES, dtype=np.uint32)
        for c in {*printable, "’", *"".join(forms[:: len(forms) // SAMPLE_SIZE + 1])}:
            kind = is_vowel(c) if is_letter(c) else APOSTROPHE if c in "'’" else SYMBOL
            self.kinds[ord(c) % N_CODES] = kind
            self.bases[ord(c) % N_CODES] = ord((without_marks(c) or c)[0])

    def find(self, form, int64_t limit, float max_cost):
        """By id, the words that the form may be a slip for, each with its slip's log-odds.

        :param limit: The id from which words are left out.
        """
        if not SHORTEST <= len(form) <= MAX_LENGTH:
            return {}
        cdef tuple words = held([form])
        cdef Pattern query
        cdef Marked source
        cdef int32_t met[MAX_MET]
        cdef int32_t word
        cdef float cost
        prepare(text_at(words, 0), &query)
        cdef int max_edits = 2 + (query.word.length >= LONG_WORD)
        cdef int n_met = self._meet(&query.word, limit, met)
        odds = {}
        for word in met[:n_met]:
            mark(text_at(self.forms, word), &source)
            if 0 < count_edits(&query, &source) <= max_edits:
                cost = self._cost(&source, &query.word)
                if cost <= max_cost:
                    odds[word] = -cost
        return odds

    cdef int _meet(self, const Marked* query, int64_t limit, int32_t* met) noexcept nogil:
        """List the words that meet the query when both lose a letter or two, and count them."""
        cdef Key keys[MAX_KEYS]
        cdef int32_t hits[MAX_LIST]
        cdef int32_t word
        cdef int key, place, n_hits, count = 0, n_keys = list_keys(query, Kind.TWO_DELETIONS, keys)
        self.deletions.expect(keys, n_keys)
        for key in range(n_keys):
            n_hits = self.deletions.look_up(keys[key].hash, hits)
            for word in hits[:n_hits]:
                place = 0
                while place < count and met[place] != word:
                    place += 1
                if place == count < MAX_MET and word < limit:
                    expect_text(self.forms, word)
                    met[count] = word
                    count += 1
        return count

    cdef float _cost(self, Marked* word, Marked* typo) noexcept nogil:
        """Of the cheapest edits that turn the word into the typo."""
        cdef float costs[MAX_LENGTH + 1][MAX_LENGTH + 1]
        cdef float added[MAX_LENGTH + 1]
        cdef float unfamiliar[MAX_LENGTH + 1]
        cdef uint32_t* meant = word.codes
        cdef uint32_t* typed = typo.codes
        cdef float best, dropped, swap
        cdef int i, j
        costs[0][0] = 0
        for j in range(1, typo.length + 1):
            unfamiliar[j] = NEW_LETTER
            for i in range(1, word.length + 1):
                unfamiliar[j] *= meant[i] != typed[j]
            added[j] = unfamiliar[j] + self._unpaired(typo, j, DOUBLE, ADD_VOWEL, ADD)
            added[j] += NEVER * (self._kind(typed[j]) == APOSTROPHE)
            costs[0][j] = costs[0][j - 1] + added[j]
        for i in range(1, word.length + 1):
            dropped = self._unpaired(word, i, UNDOUBLE, DROP_VOWEL, DROP)
            costs[i][0] = costs[i - 1][0] + dropped
            for j in range(1, typo.length + 1):
                best = costs[i - 1][j - 1]
                if meant[i] != typed[j]:
                    best += self._replaced(word, i, typed[j], unfamiliar[j])
                    if meant[i] == typed[j - 1] and meant[i - 1] == typed[j]:
                        best = min(best, costs[i - 2][j - 2] + SWAP + FIRST * (i == 2))
                    elif min(i, j) > 2 and _is_mirrored(meant + i - 2, typed + j - 2):
                        best = min(best, costs[i - 3][j - 3] + FAR_SWAP + FIRST * (i == 3))
                costs[i][j] = min(best, costs[i - 1][j] + dropped, costs[i][j - 1] + added[j])
        return costs[word.length][typo.length]

    cdef inline float _unpaired(
        self, Marked* word, int place, float twin, float vowel, float other
    ) noexcept nogil:
        """Of a letter that only one of the two spellings has."""
        cdef int kind = self._kind(word.codes[place])
        if kind == SYMBOL:
            return NEVER
        if word.codes[place] == word.codes[place - 1]:
            return twin
        cdef float cost = vowel if kind == VOWEL else other
        cost += ADDED_FIRST * (place == 1) + LAST * (place == word.length)
        return cost + LAST_BUT_ONE * (place == word.length - 1)

    cdef inline float _replaced(
        self, Marked* word, int place, uint32_t typed, float unfamiliar
    ) noexcept nogil:
        cdef uint32_t meant = word.codes[place]
        cdef float last = LAST * (place == word.length), edges = last + FIRST * (place == 1)
        if self._kind(meant) == SYMBOL or self._kind(typed) == APOSTROPHE:
            return NEVER
        if self.bases[meant % N_CODES] == self.bases[typed % N_CODES]:
            return ACCENT + last
        if self._kind(meant) == self._kind(typed) == VOWEL:
            return REPLACE_VOWEL + edges
        return REPLACE + unfamiliar + edges

    cdef inline int _kind(self, uint32_t code) noexcept nogil:
        return self.kinds[code % N_CODES]


cdef inline bint _is_mirrored(const uint32_t* one, const uint32_t* other) noexcept nogil:
    return one[0] == other[2] and one[1] == other[1] and one[2] == other[0]
