"""Text to numbered tokens, with spaCy asked only once for all the chunks of one *outline*.

A chunk is what stands between two spaces. Its outline has its ordinary words and numbers blanked
out, so that ``(well-known),`` and ``(long-term),`` are both ``(qqq-qqq),``.
"""

from cpython.array cimport array, resize_smart
from cpython.dict cimport PyDict_GetItem
from cpython.object cimport Py_SIZE, PyObject
from libc.stdint cimport uint32_t, uint64_t

from oov_vectors.text.marked cimport Text, code_at, part_of, scramble, text_of
from oov_vectors.text.word_index cimport WordTable


cdef extern from "Python.h":
    str PyUnicode_FromKindAndData(int kind, const void* data, Py_ssize_t length)
    bint Py_UNICODE_ISSPACE(uint32_t code)


cdef enum:
    MAX_LENGTH = 200
    MAX_REPEATS = 3  # no rule counts letters further
    MAX_OUTLINES = 200_000
    N_SEEN = 1 << 17


cdef class Outlines:
    """:param named: The words and numbers that some rule mentions, which are not blanked out.
    :param ask: From an outline to where its tokens end and the spans of its compounds; or to None
        if its chunks may differ.
    """

    cdef WordTable named
    cdef object ask
    cdef dict answers

    def __init__(self, WordTable named not None, ask):
        self.named, self.ask, self.answers = named, ask, {}

    def cut(self, str chunk not None):
        """The tokens, or None if the outline does not tell."""
        cdef int places[MAX_LENGTH + 1]
        cdef Text text = text_of(<PyObject*>chunk)
        cdef tuple answer = self.find(text, places)
        if answer is None:
            return None
        cdef int start = 0, end
        tokens = []
        for end in <tuple>answer[0]:
            tokens.append(chunk[start : places[end]])
            start = places[end]
        return tuple(tokens)

    cdef tuple find(self, Text chunk, int* places):
        """:param places: Gets the chunk's position for each of the outline's, and for its end."""
        if chunk.length > MAX_LENGTH:
            return None
        cdef uint32_t codes[MAX_LENGTH]
        cdef int length = _outline(chunk, self.named, codes, places)
        outline = PyUnicode_FromKindAndData(4, codes, length)
        cdef PyObject* known = PyDict_GetItem(self.answers, outline)
        if known:
            return <tuple>known
        if len(self.answers) >= MAX_OUTLINES:
            self.answers.clear()
        self.answers[outline] = answer = self.ask(outline)
        return answer


cdef int _outline(Text chunk, WordTable named, uint32_t* codes, int* places) noexcept:
    """:returns: Its length."""
    cdef int start = 0, stop, place, length = 0, n_repeats = 0
    cdef uint32_t code, kind
    cdef bint is_kept
    while start < chunk.length:
        kind, stop = _blank(code_at(chunk, start)) | 32, start + 1  # 32 makes a letter small
        while stop < chunk.length and _blank(code_at(chunk, stop)) | 32 == kind:
            stop += 1
        is_kept = kind == 32 or named.find(part_of(chunk, start, stop)) >= 0
        for place in range(start, stop):
            code = code_at(chunk, place) if is_kept else _blank(code_at(chunk, place))
            n_repeats = n_repeats + 1 if length and codes[length - 1] == code else 1
            if is_kept or code == c"7" or n_repeats <= MAX_REPEATS:
                codes[length], places[length] = code, place
                length += 1
        start = stop
    places[length] = chunk.length
    return length


cdef inline uint32_t _blank(uint32_t code) noexcept:
    """What stands for an ASCII letter or digit; 0 for anything else."""
    if c"a" <= code <= c"z":
        return c"q"
    if c"A" <= code <= c"Z":
        return c"Q"
    return c"7" if c"0" <= code <= c"9" else 0


cdef struct Seen:  # a chunk of raw text that has no compound
    uint64_t hash
    int first, n_tokens


cdef class Scanner:
    """Gathers the fields of a ``Part``, with ``compounds`` as flat triples of start, end and id.

    :param sentence_ends: The tokens that end a sentence of raw text.
    :param compounds_in: From a chunk's tokens to the spans of its compounds.
    """

    cdef readonly dict words
    cdef readonly array ids
    cdef readonly list sentence_edges, compounds
    cdef object sentence_ends, compounds_in
    cdef bytearray are_ends  # for each word
    cdef Seen seen[N_SEEN]

    def __init__(self, sentence_ends, compounds_in):
        self.sentence_ends, self.compounds_in = sentence_ends, compounds_in
        self.words, self.are_ends, self.ids = {}, bytearray(), array("i")
        self.sentence_edges, self.compounds = [0], []

    def add_line(self, str line not None, tokeniser):
        """Raw text, whose last sentence ends with it."""
        cdef Outlines outlines = tokeniser.outlines
        cdef Text text = text_of(<PyObject*>line)
        cdef Py_ssize_t start = 0, stop, first, n_compounds
        cdef uint64_t hash
        cdef Seen* seen
        while start < text.length:
            stop, hash = start, 0
            while stop < text.length and not Py_UNICODE_ISSPACE(code_at(text, stop)):
                hash, stop = scramble(hash + code_at(text, stop), 1), stop + 1
            # Most chunks were seen lately. One in 2**64 of the others passes for such a one.
            seen = &self.seen[(hash >> 32) % N_SEEN]
            if stop > start and seen.hash == hash:
                for first in range(seen.first, seen.first + seen.n_tokens):
                    self._add_token(self.ids.data.as_ints[first], True)
            elif stop > start:
                first, n_compounds = Py_SIZE(self.ids), len(self.compounds)
                if outlines is None or not self._add_outlined(line, start, stop, outlines):
                    self._add_chunk(tokeniser[line[start:stop]], True)
                if len(self.compounds) == n_compounds:
                    seen[0] = Seen(hash, first, Py_SIZE(self.ids) - first)
            start = stop + 1
        self._end_sentence()

    def add_sentence(self, chunks):
        """:param chunks: Each one's tokens."""
        for tokens in chunks:
            self._add_chunk(tokens, False)
        self._end_sentence()

    cdef bint _add_outlined(
        self, str line, Py_ssize_t start, Py_ssize_t stop, Outlines outlines
    ) except -1:
        cdef int places[MAX_LENGTH + 1]
        cdef tuple answer = outlines.find(part_of(text_of(<PyObject*>line), start, stop), places)
        if answer is None:
            return False
        cdef tuple ends = answer[0]
        cdef int end, begin = 0
        cdef Py_ssize_t first = Py_SIZE(self.ids)
        for end in ends:
            self._add_token(self._id(line[start + begin : start + places[end]]), True)
            begin = places[end]
        for low, high in <list>answer[1]:
            begin, end = ends[low - 1] if low else 0, ends[high - 1]
            word = line[start + places[begin] : start + places[end]]
            self.compounds += (first + low, first + high, self._id(word))
        return True

    cdef _add_chunk(self, tuple tokens, bint is_raw):
        cdef Py_ssize_t first = Py_SIZE(self.ids)
        for token in tokens:
            self._add_token(self._id(token), is_raw)
        if len(tokens) > 1:
            for low, high in self.compounds_in(tokens):
                self.compounds += (first + low, first + high, self._id("".join(tokens[low:high])))

    cdef inline int _add_token(self, int id, bint is_raw) except -1:
        cdef Py_ssize_t n_before = Py_SIZE(self.ids)
        resize_smart(self.ids, n_before + 1)
        self.ids.data.as_ints[n_before] = id
        if is_raw and self.are_ends[id]:
            self._end_sentence()
        return 0

    cdef inline int _id(self, word) except -1:
        cdef PyObject* known = PyDict_GetItem(self.words, word)
        if known:
            return <object>known
        self.are_ends.append(word in self.sentence_ends)
        return self.words.setdefault(word, len(self.words))

    cdef _end_sentence(self):
        if self.sentence_edges[len(self.sentence_edges) - 1] != Py_SIZE(self.ids):
            self.sentence_edges.append(Py_SIZE(self.ids))
