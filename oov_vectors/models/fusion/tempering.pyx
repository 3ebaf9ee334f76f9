"""From the estimate with the least error to one that compares well with other vectors.

A cautious estimate lies close to the mean, frequency is most tables' direction of greatest variance
and the easiest to predict, and all words whose spelling says nothing get much the same guess. Each
of these makes unrelated estimates look alike.
"""

import numpy as np

from oov_vectors._util.native cimport add_scaled, dot, multiply, norm

from oov_vectors.text.splitting import is_capitalised

cdef float MAX_TOPIC = 0.3
cdef float DOUBTFUL = 0.15, SURE = 0.4  # expected cosines


def temper(estimates, analysis, queries, model):
    """Say less about how rare and obscure each word is, and more about what it means.

    A correction is left nearly as it is.

    :param estimates: Centred. Shape ``(n_words, width)``.
    """
    settings, lexicon = model.settings, model.lexicon
    tempered = np.array(estimates, np.float32, order="C")
    cdef float[:, ::1] vectors = tempered
    cdef int width = vectors.shape[1]
    cdef const float[:, ::1] fallbacks = model.fallbacks.reshape(2, width)
    cdef const float[:, ::1] bags = analysis.bags, topics = analysis.topics
    cdef const float[:] corrected = analysis.guesses.corrected, expected = analysis.guesses.expected
    cdef const float[::1] common = lexicon.common_direction
    cdef float bag_weight = settings.bag_weight, topic_weight = settings.topic_weight
    cdef float damping = settings.frequency_damping, stretch = settings.stretch
    cdef float min_length = settings.min_length * lexicon.typical_length
    cdef bytes capitals = bytes([is_capitalised(word) for word in queries.words])
    cdef bytes plain = bytes(
        [w.isalpha() and not n for w, n in zip(queries.words, queries.contexts.counts.tolist())]
    )
    cdef const unsigned char* has_capital = capitals
    cdef const unsigned char* is_plain = plain
    cdef bint has_topics = topics is not None
    cdef float estimated, doubt, length, gain
    cdef float* vector
    cdef Py_ssize_t n
    with nogil:
        for n in range(vectors.shape[0]):
            vector, estimated = &vectors[n, 0], 1 - corrected[n]
            doubt = estimated * min(max((SURE - expected[n]) / (SURE - DOUBTFUL), 0), 1)
            if is_plain[n]:
                _turn_towards(vector, &bags[n, 0], bag_weight, width)
            _damp(vector, &fallbacks[has_capital[n], 0], doubt, width)
            if has_topics:
                # A long one is a single rare neighbour, which the word should not become.
                length = max(norm(&topics[n, 0], width) / MAX_TOPIC, 1)
                add_scaled(vector, &topics[n, 0], topic_weight * doubt / length, width)
            _damp(vector, &common[0], damping * estimated, width)
            # In proportion, and never past a typical row's length.
            length = norm(vector, width) + <float>1e-6
            gain = min(1 + stretch * estimated, max(1 / length, 1))
            multiply(vector, max(gain, min_length * estimated / length), width)
    return tempered


cdef inline void _turn_towards(
    float* vector, const float* bag, float weight, int width
) noexcept nogil:
    """Keep the length, and lean on the sum of the word's pieces.

    The network weighs other relatives for every word. In the sum an ending adds the same to each,
    which keeps the offsets between words regular, as analogies need.
    """
    cdef float length = norm(vector, width)
    add_scaled(vector, bag, weight * length, width)
    multiply(vector, length / max(norm(vector, width), <float>1e-12), width)


cdef inline void _damp(
    float* vector, const float* direction, float share, int width
) noexcept nogil:
    add_scaled(vector, direction, -share * dot(vector, direction, width), width)
