"""Words as compiled loops read them. Saved models hold these hashes."""

from cpython.object cimport PyObject
from libc.stdint cimport uint32_t, uint64_t

from oov_vectors._util.native cimport prefetch, prefetch_all


cdef extern from "Python.h" nogil:
    # A string never changes, so it can be read without the GIL while a tuple holds it.
    int PyUnicode_KIND(PyObject* string)
    void* PyUnicode_DATA(PyObject* string)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject* string)
    uint32_t PyUnicode_READ(int kind, const void* data, Py_ssize_t position)
    PyObject* PyTuple_GET_ITEM(PyObject* items, Py_ssize_t position)
    PyObject** PySequence_Fast_ITEMS(PyObject* items)


cdef enum:
    MAX_LENGTH = 48
    TAIL = 16
    BEGIN = 0x110000
    END = 0x110001


cdef struct Text:
    int bytes_each
    const char* data
    Py_ssize_t length


cdef struct Marked:  # a clipped word between its marks, so that its letters are 1 to ``length``
    int length
    uint32_t codes[MAX_LENGTH + 2]


cdef inline tuple held(words):
    """The words, in a form that :func:`text_at` may read."""
    cdef tuple items = tuple(words)
    for word in items:
        if not isinstance(word, str):
            raise TypeError(f"{word!r} is not a string")
    return items


cdef inline Text text_of(PyObject* word) noexcept nogil:
    return Text(PyUnicode_KIND(word), <const char*>PyUnicode_DATA(word), PyUnicode_GET_LENGTH(word))


cdef inline Text text_at(tuple words, Py_ssize_t position) noexcept nogil:
    return text_of(PyTuple_GET_ITEM(<PyObject*>words, position))


cdef inline void expect_item(tuple words, Py_ssize_t position) noexcept nogil:
    """Start to fetch what :func:`expect_text` will read."""
    prefetch(PySequence_Fast_ITEMS(<PyObject*>words) + position)


cdef inline void expect_text(tuple words, Py_ssize_t position) noexcept nogil:
    """Start to fetch what :func:`text_at` will read."""
    prefetch_all(PyTuple_GET_ITEM(<PyObject*>words, position), 64)


cdef inline uint32_t code_at(Text text, Py_ssize_t position) noexcept nogil:
    return PyUnicode_READ(text.bytes_each, text.data, position)


cdef inline Text part_of(Text text, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    return Text(text.bytes_each, text.data + start * text.bytes_each, stop - start)


cdef inline void mark(Text text, Marked* word) noexcept nogil:
    cdef Py_ssize_t position, cut = max(text.length - MAX_LENGTH, 0)
    word.length = text.length - cut
    for position in range(word.length):
        word.codes[position + 1] = code_at(text, position + cut * (position >= MAX_LENGTH - TAIL))
    word.codes[0], word.codes[word.length + 1] = BEGIN, END


cdef inline Text stretch(const Marked* word, int start, int stop) noexcept nogil:
    return Text(4, <const char*>(word.codes + start), stop - start)


cdef inline uint64_t hash_before(uint32_t code, uint64_t rest) noexcept nogil:
    """The hash of a character followed by a text, given that text's."""
    return code + 1 + 0x9E3779B97F4A7C15ULL * rest


cdef inline uint64_t hash_of(Text text) noexcept nogil:
    cdef uint64_t total = 0
    cdef Py_ssize_t position
    for position in reversed(range(text.length)):
        total = hash_before(code_at(text, position), total)
    return total


cdef inline uint64_t scramble(uint64_t value, uint64_t salt) noexcept nogil:
    value = (value + salt * 0x9E3779B97F4A7C15ULL) * 0xF1DE83E19937733DULL
    return (value ^ value >> 32) * 0x9E3779B97F4A7C15ULL


cdef inline bint is_syllable(uint32_t code) noexcept nogil:
    """True of Chinese, Japanese and Korean characters, one or two of which make a word."""
    return 0x3040 <= code < 0xD7B0 or 0x20000 <= code < 0x40000
