"""``SpellingNetwork``'s two rounds of attention, a word at a time.

A word's vectors then stay in the CPU's cache, and are read from memory only once. An *item* is one
of its relatives or pieces. Rows are padded with zeros to a multiple of ``LANES``.
"""

import numpy as np

cimport cython
from libc.math cimport expf, sqrtf
from libc.stdint cimport int8_t, int64_t
from libc.string cimport memcpy, memset

from oov_vectors._util.native cimport (
    LANES, add_scaled, dequantise, dot_rows, multiply, multiply_add, norm, prefetch, prefetch_all,
    relu, softmax,
)
from oov_vectors._util.rows cimport CentredRows
from oov_vectors.models.fusion.columns cimport TAGS_PER_RELATIVE

from oov_vectors.models.fusion.columns import N_RELATIVE_FEATURES, N_SPLIT_FEATURES, N_TAGS
from oov_vectors.retrieval.piece_search import PIECE_FEATURES

cdef enum:
    N_MIXES = 3


cdef inline int _padded(int width) noexcept nogil:
    return (width + LANES - 1) // LANES * LANES


def _aligned_zeros(count):
    """A load that straddles two cache lines costs double."""
    cdef float[::1] memory = np.zeros(count + LANES, np.float32)
    return memory.base[(-<size_t>&memory[0] // sizeof(float)) % LANES :][:count]


def _pad(values):
    padded = _aligned_zeros(len(values) * _padded(values.shape[1])).reshape(len(values), -1)
    padded[:, : values.shape[1]] = values
    return padded


@cython.final
cdef class _Linear:
    """The sizes are checked, since nothing checks the reads of the loops."""

    cdef const float[:, ::1] weight, bias
    cdef int n_inputs, stride

    def __init__(self, weights, name, n_inputs, n_outputs):
        self.weight = _pad(weights[f"{name}.weight"].reshape(n_outputs, n_inputs).T)
        self.bias = _pad(weights[f"{name}.bias"].reshape(1, n_outputs))
        self.n_inputs, self.stride = n_inputs, _padded(n_outputs)

    cdef void set(self, const float* inputs, int stride, int n_rows, float* outputs) noexcept nogil:
        multiply_add(
            n_rows, self.n_inputs, inputs, stride, &self.weight[0, 0], &self.bias[0, 0], outputs,
            self.stride,
        )


@cython.final
cdef class _Scorer:
    """A linear layer with few outputs, times a constant."""

    cdef const float[:, ::1] weight
    cdef const float[::1] bias

    def __init__(self, weights, name, n_inputs, n_outputs, factor):
        self.weight = _pad(factor * weights[f"{name}.weight"].reshape(n_outputs, n_inputs))
        self.bias = factor * weights[f"{name}.bias"].reshape(n_outputs)

    cdef void score(self, int output, const float* inputs, int n_rows, float* out) noexcept nogil:
        cdef int row
        dot_rows(n_rows, inputs, &self.weight[output, 0], self.weight.shape[1], out)
        for row in range(n_rows):
            out[row] += self.bias[output]


cdef struct Word:  # the working memory for one word
    int n_relatives, n_items
    float* vectors  # (n_items, width)
    float* lengths  # (n_items,)
    float* states  # (n_items, state)
    float* evidence  # (n_items, n_evidence)
    float* spare  # (n_items, 2 * state)
    float* attention  # (n_heads, n_items)
    float* heads  # (n_heads, width)
    float* looked_at  # (n_heads, state)
    float* about  # (3, state): of the whole word, of its segmentation, and their sum
    float* gates  # (N_MIXES * n_heads,)


@cython.final
cdef class Attention:
    cdef CentredRows rows
    cdef const float[::1] scales
    cdef const int8_t[:, ::1] codes
    cdef const float[:, ::1] tags, sketch
    cdef int width, state, n_heads, n_evidence, n_summary
    cdef _Linear describe_relative, describe_piece, describe_split, summarise, reconsider
    cdef _Linear weigh_agreement, gate_in, gate_out, joined_in
    cdef _Scorer first_scores, second_scores, joined_out

    def __init__(self, weights, rows, means):
        self.rows, self.width, self.scales = rows, rows.width, means.scales
        self.codes = means.codes.reshape(len(means.scales), self.width)
        self.n_heads, self.state = n_heads, state = weights["first_scores.weight"].shape
        self.tags = weights["tags.weight"].reshape(N_TAGS, state)
        self.sketch = _pad(weights["sketch"].reshape(-1, self.width))
        self.n_evidence = 2 * n_heads + len(self.sketch) + 1
        self.n_summary = n_heads * (state + 1)
        self.describe_relative = _Linear(weights, "describe_relative", N_RELATIVE_FEATURES, state)
        self.describe_piece = _Linear(weights, "describe_piece", len(PIECE_FEATURES), state)
        self.describe_split = _Linear(weights, "describe_split", N_SPLIT_FEATURES, state)
        self.first_scores = _Scorer(weights, "first_scores", state, n_heads, 1)
        self.second_scores = _Scorer(weights, "second_scores", state, n_heads, 2)
        self.summarise = _Linear(weights, "summarise", self.n_summary, state)
        self.reconsider = _Linear(weights, "reconsider", state, state)
        self.weigh_agreement = _Linear(weights, "weigh_agreement", self.n_evidence, state)
        self.gate_in = _Linear(weights, "gate.0", self.n_summary, 2 * state)
        self.gate_out = _Linear(weights, "gate.2", 2 * state, N_MIXES * n_heads)
        self.joined_in = _Linear(weights, "joined_score.0", 2 * state, state)
        self.joined_out = _Scorer(weights, "joined_score.2", state, 1, 3)

    def attend(self, features):
        """The arguments of :func:`read`."""
        cdef const int64_t[:, ::1] relatives = features.relatives, pieces = features.pieces
        cdef const int64_t[:, :, ::1] tags = features.relative_tags
        cdef const float[:, :, ::1] relative_features = features.relative_features
        cdef const float[:, :, ::1] piece_features = features.piece_features
        cdef const float[:, ::1] split_features = features.split_features
        cdef const float[:, ::1] own_shares = features.own_shares, own_rows
        if features.own_ids is not None:
            own_rows = self.rows[features.own_ids]

        cdef int n_words = relatives.shape[0], n_places = relatives.shape[1]
        cdef int max_items = n_places + pieces.shape[1]
        cdef int n_mixed = N_MIXES * self.width
        grids = (
            np.zeros((n_words, n_mixed + self.n_summary), np.float32),
            np.zeros((n_words, max_items), np.float32),
            np.empty(n_words, np.float32),
            np.zeros((n_words, self.width), np.float32),
        )
        cdef float[:, ::1] findings = grids[0], shares = grids[1], bags = grids[3]
        cdef float[::1] joined = grids[2]
        cdef float* summary
        cdef Word word
        memory = self._allocate(&word, max_items)
        cdef Py_ssize_t n, after, place
        with nogil:
            for n in range(n_words):
                word.n_relatives = _count_present(&relatives[n, 0], n_places)
                word.n_items = word.n_relatives + _count_present(&pieces[n, 0], pieces.shape[1])
                self._describe(
                    &word, &relative_features[n, 0, 0], &piece_features[n, 0, 0], &tags[n, 0, 0]
                )
                for place in range(word.n_relatives):
                    self.rows.load(relatives[n, place], self._vector(&word, place))
                self._load_pieces(
                    &word, &pieces[n, 0], &own_shares[n, 0],
                    &own_rows[n, 0] if own_shares[n, 0] else NULL,
                )
                self._measure(&word, &bags[n, 0])
                summary = &findings[n, n_mixed]
                self._attend(&word, self.first_scores, summary)
                after = min(n + 1, n_words - 1)
                for place in range(word.n_items):
                    self._weigh_up(&word, place, word.evidence + place * self.n_evidence)
                    # Meanwhile, the next word's vectors come from memory.
                    if place < n_places:
                        self._expect_relative(relatives[after, place], &tags[after, place, 0])
                    elif pieces[after, place - n_places] >= 0:
                        self._expect_piece(pieces[after, place - n_places])
                self._reconsider(&word, summary, &split_features[n, 0])
                self._attend(&word, self.second_scores, summary)
                self._mix(&word, summary, &findings[n, 0])
                self._share_out(&word, &shares[n, 0], n_places)
                joined[n] = self._score_joined(&word)
        del memory
        return grids

    cdef _allocate(self, Word* word, int n_items):
        """:returns: What owns the memory."""
        cdef int width = _padded(self.width), state = _padded(self.state), number
        cdef float** buffers[10]
        buffers = [
            &word.vectors, &word.heads, &word.states, &word.looked_at, &word.about,
            &word.gates, &word.spare, &word.evidence, &word.attention, &word.lengths,
        ]
        sizes = (
            n_items * width, self.n_heads * width, n_items * state, self.n_heads * state, 3 * state,
            self.gate_out.stride, n_items * 2 * state,
            n_items * self.n_evidence, self.n_heads * n_items, n_items,
        )
        cdef float[::1] memory = _aligned_zeros(sum(sizes))
        cdef float* start = &memory[0]
        for number in range(len(sizes)):
            buffers[number][0] = start
            start += <Py_ssize_t>sizes[number]
        return memory

    cdef inline void _expect_relative(self, int64_t relative, const int64_t* tags) noexcept nogil:
        cdef int number
        self.rows.expect(relative)
        for number in range(TAGS_PER_RELATIVE):
            prefetch_all(&self.tags[tags[number], 0], self.state * sizeof(float))

    cdef inline void _expect_piece(self, int64_t piece) noexcept nogil:
        prefetch(&self.scales[piece])
        prefetch_all(&self.codes[piece, 0], self.width)

    cdef void _describe(
        self, Word* word, const float* of_relatives, const float* of_pieces, const int64_t* tags
    ) noexcept nogil:
        """The first states."""
        cdef int number, state = _padded(self.state), n_pieces = word.n_items - word.n_relatives
        cdef float* piece_states = word.states + word.n_relatives * state
        self.describe_relative.set(
            of_relatives, self.describe_relative.n_inputs, word.n_relatives, word.states
        )
        self.describe_piece.set(of_pieces, self.describe_piece.n_inputs, n_pieces, piece_states)
        for number in range(word.n_relatives * TAGS_PER_RELATIVE):
            add_scaled(
                word.states + number // TAGS_PER_RELATIVE * state, &self.tags[tags[number], 0], 1,
                self.state,
            )
        relu(word.states, word.n_items * state)

    cdef void _load_pieces(
        self, Word* word, const int64_t* pieces, const float* own_shares, const float* own_row
    ) noexcept nogil:
        """The pieces' means, without the word itself."""
        cdef int place
        cdef float rest
        cdef float* vector
        for place in range(word.n_items - word.n_relatives):
            vector, rest = self._vector(word, word.n_relatives + place), 1 - own_shares[place]
            dequantise(
                vector, &self.codes[pieces[place], 0], self.scales[pieces[place]] / rest, self.width
            )
            if own_row:
                add_scaled(vector, own_row, -own_shares[place] / rest, self.width)

    cdef void _measure(self, Word* word, float* bag) noexcept nogil:
        """Each item's length, and the direction of the sum of the pieces' directions."""
        cdef int item
        cdef float length
        for item in range(word.n_items):
            length = self._norm(self._vector(word, item))
            word.lengths[item] = length + <float>1e-3
            if item >= word.n_relatives:
                add_scaled(bag, self._vector(word, item), 1 / (length + <float>1e-6), self.width)
        multiply(bag, 1 / max(norm(bag, self.width), <float>1e-12), self.width)

    cdef void _attend(self, Word* word, _Scorer scorer, float* summary) noexcept nogil:
        """Attention, each head's mean vector, and a summary of what the heads looked at."""
        cdef int head, n_heads = self.n_heads, n_items = word.n_items
        cdef float* attention = word.attention
        cdef int width = _padded(self.width), state = _padded(self.state)
        for head in range(n_heads):
            scorer.score(head, word.states, n_items, word.spare)
            softmax(word.spare, n_items, attention + head * n_items)
        memset(word.heads, 0, self.n_heads * width * sizeof(float))
        memset(word.looked_at, 0, self.n_heads * state * sizeof(float))
        multiply_add(n_heads, n_items, attention, n_items, word.vectors, NULL, word.heads, width)
        multiply_add(n_heads, n_items, attention, n_items, word.states, NULL, word.looked_at, state)
        for head in range(self.n_heads):
            memcpy(summary, word.looked_at + head * state, self.state * sizeof(float))
            summary[self.state] = 3 * self._norm(word.heads + head * width)
            summary += self.state + 1

    cdef void _reconsider(
        self, Word* word, const float* summary, const float* split_features
    ) noexcept nogil:
        """New states, from how well each item agrees with the heads, and from the whole word."""
        cdef int item, state = _padded(self.state), n_values = word.n_items * state
        cdef float* offset = word.about + 2 * state
        self.summarise.set(summary, 0, 1, word.about)
        self.describe_split.set(split_features, 0, 1, word.about + self.state)
        memcpy(offset, &self.reconsider.bias[0, 0], state * sizeof(float))
        add_scaled(offset, word.about, 1, self.state)
        add_scaled(offset, word.about + self.state, 1, self.state)
        multiply_add(
            word.n_items, self.state, word.states, state, &self.reconsider.weight[0, 0], offset,
            word.spare, state,
        )
        self.weigh_agreement.set(word.evidence, self.n_evidence, word.n_items, word.states)
        add_scaled(word.states, word.spare, 1, n_values)
        relu(word.states, n_values)

    cdef inline void _weigh_up(self, Word* word, int item, float* evidence) noexcept nogil:
        """An item agrees with a head by what the *others* put there."""
        cdef int head, axis, width = _padded(self.width), n_axes = self.sketch.shape[0]
        cdef const float* vector = self._vector(word, item)
        cdef float share, length = word.lengths[item]
        dot_rows(self.n_heads, word.heads, vector, width, evidence)
        dot_rows(n_axes, &self.sketch[0, 0], vector, width, evidence + 2 * self.n_heads)
        for head in range(self.n_heads):
            share = word.attention[head * word.n_items + item]
            evidence[head] = 4 * (evidence[head] / length - share * length)
            evidence[self.n_heads + head] = 3 * share
        for axis in range(n_axes):
            evidence[2 * self.n_heads + axis] /= length
        evidence[self.n_evidence - 1] = 2 * length

    cdef void _mix(self, Word* word, const float* summary, float* mixes) noexcept nogil:
        """Gated sums of the heads. All but the first are scaled for the hidden layer."""
        cdef int gate
        self.gate_in.set(summary, 0, 1, word.spare)
        relu(word.spare, self.gate_in.stride)
        self.gate_out.set(word.spare, 0, 1, word.gates)
        for gate in range(N_MIXES * self.n_heads):
            word.gates[gate] = 1 / (1 + expf(-word.gates[gate]))
            add_scaled(
                mixes + gate // self.n_heads * self.width,
                word.heads + gate % self.n_heads * _padded(self.width),
                word.gates[gate],
                self.width,
            )
        multiply(mixes + self.width, sqrtf(self.width) / 2, (N_MIXES - 1) * self.width)

    cdef void _share_out(self, Word* word, float* shares, int n_places) noexcept nogil:
        """Each item's share in the first mix. The pieces' come after all the relatives' places."""
        cdef int head
        cdef float total = 0, weight
        cdef const float* attention
        for head in range(self.n_heads):
            total += word.gates[head]
        for head in range(self.n_heads):
            attention, weight = word.attention + head * word.n_items, word.gates[head] / total
            add_scaled(shares, attention, weight, word.n_relatives)
            add_scaled(
                shares + n_places, attention + word.n_relatives, weight,
                word.n_items - word.n_relatives,
            )

    cdef float _score_joined(self, Word* word) noexcept nogil:
        cdef float score
        self.joined_in.set(word.about, 0, 1, word.spare)
        relu(word.spare, self.state)
        self.joined_out.score(0, word.spare, 1, &score)
        return score

    cdef inline float* _vector(self, Word* word, int item) noexcept nogil:
        return word.vectors + item * _padded(self.width)

    cdef inline float _norm(self, const float* vector) noexcept nogil:
        return norm(vector, _padded(self.width))


cdef inline int _count_present(const int64_t* ids, int n_places) noexcept nogil:
    cdef int count = 0
    while count < n_places and ids[count] >= 0:
        count += 1
    return count
