from libc.stdint cimport int32_t

from oov_vectors.text.marked cimport Marked

cpdef enum:
    MAX_EDITS = 3
    TAGS_PER_EDIT = 5
    TAG_BITS = 15


cdef struct Edits:
    int count
    int n_mild  # doublings, swaps and changes of a vowel or an accent, inside the word
    int n_forbidden  # nobody types an apostrophe by accident, or means a word with a symbol in it


cdef Edits tag_edits(const Marked* word, const Marked* typo, int32_t* tags) noexcept nogil
