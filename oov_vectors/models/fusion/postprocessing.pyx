"""What is done to the networks' estimates, a word at a time."""

import numpy as np

from oov_vectors._util.native cimport add_scaled, dot, multiply, norm

from oov_vectors.text.splitting import is_capitalised

cdef float UNSURE = 0.15, SURE = 0.4  # expected cosines
cdef float MAX_TOPIC = 0.3
cdef float TOPIC_WEIGHT_BESIDE_NETWORK = 0.4  # which has read the topic too


def postprocess(estimates, reading, const float[:, ::1] topics, queries, model):
    """Say less about how rare and obscure each word is, and more about what it means.

    A cautious estimate lies close to the mean, frequency is most tables' direction of greatest
    variance and the easiest to predict, and all words whose spelling says nothing get much the same
    guess. Each makes unrelated estimates look alike.

    :param estimates: Centred. Shape ``(n_words, width)``, like ``topics``, which may be None.
    """
    settings, lexicon = model.settings, model.lexicon
    finished = np.array(estimates, np.float32, order="C")
    cdef float[:, ::1] vectors = finished
    cdef int width = vectors.shape[1]
    cdef const float[:, ::1] fallbacks = model.fallbacks.reshape(2, width)
    cdef const float[:, ::1] bags = reading.bags
    cdef const float[:] expected = reading.expected
    cdef const float[::1] common = lexicon.common_direction
    cdef float bag_weight = settings.bag_weight
    cdef float topic_weight = TOPIC_WEIGHT_BESIDE_NETWORK if model.context else 1
    cdef float damping = settings.frequency_damping, stretch = settings.stretch
    cdef float min_length = settings.min_length * lexicon.typical_length
    cdef bytes capitals = bytes([is_capitalised(word) for word in queries.words])
    cdef bytes plain = bytes(
        [w.isalpha() and not n for w, n in zip(queries.words, queries.contexts.counts.tolist())]
    )
    cdef const unsigned char* has_capital = capitals
    cdef const unsigned char* is_plain = plain
    cdef bint has_topics = topics is not None
    cdef float uncertainty, length, gain
    cdef float* vector
    cdef Py_ssize_t n
    with nogil:
        for n in range(vectors.shape[0]):
            vector = &vectors[n, 0]
            uncertainty = min(max((SURE - expected[n]) / (SURE - UNSURE), 0), 1)
            if is_plain[n]:
                _turn_towards(vector, &bags[n, 0], bag_weight, width)
            _damp(vector, &fallbacks[has_capital[n], 0], uncertainty, width)
            if has_topics:
                # A long one is a single rare neighbour, which the word should not become.
                length = max(norm(&topics[n, 0], width) / MAX_TOPIC, 1)
                add_scaled(vector, &topics[n, 0], topic_weight * uncertainty / length, width)
            _damp(vector, &common[0], damping, width)
            # In proportion, and never past a typical row's length.
            length = norm(vector, width) + <float>1e-6
            gain = min(1 + stretch, max(1 / length, 1))
            multiply(vector, max(gain, min_length / length), width)
    return finished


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
