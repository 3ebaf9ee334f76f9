"""``forms.fold`` for a whole table, which every process does as it starts."""

from cpython.object cimport PyObject

from oov_vectors.text.marked cimport Text, code_at, held, text_of

from oov_vectors.text.forms import fold


def fold_all(words):
    """Most are folded already, and sharing their strings saves both time and memory."""
    return [word if _is_folded(text_of(<PyObject*>word)) else fold(word) for word in held(words)]


cdef inline bint _is_folded(Text text) noexcept:
    cdef Py_ssize_t position
    for position in range(text.length):
        if code_at(text, position) >= 128 or c"A" <= code_at(text, position) <= c"Z":
            return False
    return True
