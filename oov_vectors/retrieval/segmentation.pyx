"""The likeliest way to cut a run of letters into a table's words, by Zipf's law."""

from collections import namedtuple

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport INFINITY, log

from oov_vectors.text.marked cimport held, part_of, text_at
from oov_vectors.text.word_index cimport LONGEST_PART

from oov_vectors.text.splitting import UNSPACED

cdef enum:
    FUNCTION_WORDS = 60
    MIN_PAIRED = 3

cdef double EVERYDAY = 0.01  # the commonest words of a table, as a share
cdef double WORD_COST = 2.5  # a word's probability is about a twelfth, divided by its rank
# A large table's rarest keys include words run together, which must lose to their parts.
cdef double TAIL = 20_000, TAIL_SLOPE = 2
# Letters and abbreviations rank far higher as keys than they deserve as parts.
cdef double ONE_LETTER_COST = 4, TWO_LETTER_COST = 2
cdef double UNKNOWN_COST = 10, UNKNOWN_LETTER_COST = 2.6, UNKNOWN_IDEOGRAPH_COST = 30

Segmentation = namedtuple("Segmentation", "parts ids cost")


def segment(form, WordTable words, Py_ssize_t hidden=-1):
    """Cut a folded form.

    :param hidden: The id of a word that may not be a part.
    """
    cdef tuple forms = held([form])
    cdef Py_ssize_t stop = len(form)
    cdef Step* steps = <Step*>PyMem_Malloc((stop + 1) * sizeof(Step))
    if not steps:
        raise MemoryError
    try:
        cut(text_at(forms, 0), is_unspaced(form), words, hidden, steps)
        parts, ids, cost = [], [], steps[stop].cost
        while stop:
            parts.append(form[steps[stop].start : stop])
            ids.append(steps[stop].word)
            stop = steps[stop].start
        return Segmentation(parts[::-1], ids[::-1], cost)
    finally:
        PyMem_Free(steps)


def cut_at_function_word(form, WordTable ids):
    """A function word and an everyday word, as in *notworking*; or else no parts."""
    cdef tuple forms = held([form])
    cdef Text text = text_at(forms, 0)
    cdef double everyday = EVERYDAY * len(ids.words)
    cdef Py_ssize_t joint, first, second
    for joint in range(MIN_PAIRED, text.length - MIN_PAIRED + 1):
        first = ids.find(part_of(text, 0, joint))
        if 0 <= first < everyday:
            second = ids.find(part_of(text, joint, text.length))
            if 0 <= second < everyday and min(first, second) < min(everyday / 10, FUNCTION_WORDS):
                return [form[:joint], form[joint:]]
    return []


cdef bint is_unspaced(form) except -1:
    return not form.isascii() and UNSPACED.search(form) is not None


cdef void cut(
    Text form, bint unspaced, WordTable ids, Py_ssize_t hidden, Step* steps
) noexcept nogil:
    """Viterbi's algorithm. It fills a step for each prefix, the empty one included."""
    cdef Step unknown = Step(INFINITY, 0, -1)
    cdef Py_ssize_t start, stop, word
    cdef double cost
    cdef Py_ssize_t endings[LONGEST_PART]
    ids.expect_parts(form)
    steps[0] = Step(0, 0, -1)
    for stop in range(1, form.length + 1):
        if steps[stop - 1].cost + UNKNOWN_COST < unknown.cost:
            unknown = Step(steps[stop - 1].cost + UNKNOWN_COST, stop - 1, -1)
        unknown.cost += UNKNOWN_IDEOGRAPH_COST if unspaced else UNKNOWN_LETTER_COST
        steps[stop] = unknown
        for start in range(stop - ids.find_endings(part_of(form, 0, stop), endings), stop):
            word = endings[stop - start - 1]
            if word < 0 or word == hidden:
                continue
            cost = steps[start].cost + _word_cost(word)
            if word > FUNCTION_WORDS and not unspaced and stop - start <= 2:
                cost += ONE_LETTER_COST if stop - start == 1 else TWO_LETTER_COST
            if cost < steps[stop].cost:
                steps[stop] = Step(cost, start, word)


cdef inline double _word_cost(Py_ssize_t rank) noexcept nogil:
    cdef double cost = WORD_COST + log(rank + 10)
    return cost + TAIL_SLOPE * log(rank / TAIL) if rank > TAIL else cost
