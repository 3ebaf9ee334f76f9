"""Every hand-made rule of fusion, in the order in which they apply, a word at a time."""

import numpy as np

from libc.math cimport expf, log1pf, sqrtf
from libc.stdint cimport int64_t

from oov_vectors._util.native cimport add_scaled, centre, dot, multiply, norm, softmax
from oov_vectors.models.fusion.columns cimport (
    EDITS_PER_LETTER, ONE_EDIT, THEIR_FIRST_CAPITAL, THEIRS_IS_SUBSEQUENCE
)

from oov_vectors._util.arrays import unit
from oov_vectors.models.fusion.spelling import N_CANDIDATES, SpellingEstimates, TypoProbabilities
from oov_vectors.models.rules.settings import name_priors
from oov_vectors.queries import SUSPECT
from oov_vectors.text.splitting import is_capitalised

cdef float NEGLIGIBLE = 0.01, LIKELY = 0.1, CLEAR_COINCIDENCE = 0.5
cdef float DOUBTFUL = 0.15, SURE = 0.4  # expected cosines
cdef float MAX_TOPIC = 0.3
cdef double TOPIC_WEIGHT = 6, LIKELY_TYPO = 0.007
# By logistic regression on real misspellings and right words, beside the speller's log-odds.
cdef float LOGIT_WEIGHT = 0.32, LEAST_LOGIT = -8, COSINE_WEIGHT = 2.5, USUAL_COSINE = 0.2
cdef int MAX_EDITS = 3


def apply_priors(reading, features, queries, settings):
    """The network's odds, times those that it cannot learn from a table: a capital means a name."""
    cdef const float[:, ::1] logits = reading.typos
    cdef const float[:, :, ::1] relative_features = features.relative_features
    cdef const double[::1] by_case = name_priors(queries.words, settings.name_odds)
    cdef float typo_odds = settings.typo_odds * queries.correct_typos
    cdef float joined_odds = settings.joined_odds
    cdef int place, n_places = logits.shape[1] - 2
    grids = np.empty_like(logits), np.zeros((len(logits), n_places), np.float32)
    cdef float[:, ::1] odds = grids[0], coincidences = grids[1]
    cdef const float* relative
    cdef float total
    cdef Py_ssize_t n
    with nogil:
        for n in range(logits.shape[0]):
            softmax(&logits[n, 0], n_places + 2, &odds[n, 0])
            multiply(&odds[n, 0], typo_odds, n_places)
            odds[n, n_places] *= joined_odds
            _normalise(&odds[n, 0], n_places + 2)
            odds[n, n_places] *= by_case[n]
            for place in range(n_places):
                relative = &relative_features[n, place, 0]
                if odds[n, place] > LIKELY and relative[ONE_EDIT] and relative[THEIR_FIRST_CAPITAL]:
                    odds[n, place] *= sqrtf(by_case[n])  # a misspelt name, as of *Germany*
                else:
                    coincidences[n, place] = odds[n, place]
                    odds[n, place] *= by_case[n]
            total = _normalise(&odds[n, 0], n_places + 2)
            multiply(&coincidences[n, 0], 1 - by_case[n] / total, n_places)
    return TypoProbabilities(grids[0][:, :-2], grids[0][:, -2], grids[1])


def favour_topics(probabilities, relatives, topics, lexicon):
    """Sentences choose among the corrections, and do not change how likely a typo is."""
    typos = probabilities.typos.copy()
    words, places = np.nonzero(typos > 0.01)
    rows = unit(lexicon.centred(relatives[words, places]))
    typos[words, places] *= np.exp(TOPIC_WEIGHT * np.einsum("ij,ij->i", rows, unit(topics)[words]))
    typos *= probabilities.typos.sum(1, keepdims=True) / (typos.sum(1, keepdims=True) + 1e-30)
    return probabilities._replace(typos=typos)


def sharpen(probabilities):
    """Halfway between a word and its misspellings lies junk, so square the odds to pick a side."""
    cdef const float[:, :] typos = probabilities.typos
    cdef const float[:] joined = probabilities.joined
    cdef int place, n_places = typos.shape[1]
    grid = np.empty((len(typos), n_places + 2), np.float32)
    cdef float[:, ::1] shares = grid
    cdef float rest
    cdef Py_ssize_t n
    with nogil:
        for n in range(typos.shape[0]):
            rest = 1 - joined[n]
            for place in range(n_places):
                shares[n, place] = typos[n, place] * typos[n, place]
                rest -= typos[n, place]
            rest = max(rest, 0)
            shares[n, n_places], shares[n, n_places + 1] = joined[n] * joined[n], rest * rest
            _normalise(&shares[n, 0], n_places + 2)
            for place in range(n_places + 1):
                shares[n, place] *= shares[n, place] >= NEGLIGIBLE
    return TypoProbabilities(grid[:, :-2], grid[:, -2], probabilities.coincidences)


def mix_in_corrections(reading, shares, relatives, lexicon):
    """Move each estimate to the word that it misspells, or away from one that it only resembles.

    :returns: The estimates, and the final weights, shaped like ``reading.weights``.
    """
    grids = reading.vectors.copy(), np.zeros(len(relatives), np.float32), reading.weights.copy()
    cdef float[:, ::1] vectors = grids[0], weights = grids[2]
    cdef float[::1] corrected = grids[1], row = np.empty(lexicon.width, np.float32)
    cdef const float[:, :] typos = shares.typos, coincidences = shares.coincidences
    cdef const float[::1] mean = lexicon.mean, common = lexicon.common_direction
    cdef const float[:, ::1] table
    cdef const int64_t[:, ::1] rows
    table, rows = lexicon.float32_rows(relatives)
    cdef int place, n_places = rows.shape[1], width = row.shape[0]
    cdef float share, factor = 1 / lexicon.scale
    cdef float* vector
    cdef Py_ssize_t n
    with nogil:
        for n in range(rows.shape[0]):
            vector = &vectors[n, 0]
            for place in range(n_places):
                corrected[n] += typos[n, place]
            corrected[n] = min(corrected[n], 1)  # past which rounding would make weights negative
            multiply(vector, 1 - corrected[n], width)
            multiply(&weights[n, 0], 1 - corrected[n], weights.shape[1])
            for place in range(n_places):
                if coincidences[n, place] > LIKELY:
                    centre(&row[0], &table[rows[n, place], 0], &mean[0], factor, width)
                    add_scaled(&row[0], &common[0], -dot(&row[0], &common[0], width), width)
                    multiply(&row[0], 1 / max(norm(&row[0], width), <float>1e-12), width)
                    share = min(coincidences[n, place] / CLEAR_COINCIDENCE, 1)
                    add_scaled(vector, &row[0], -share * max(dot(vector, &row[0], width), 0), width)
            for place in range(n_places):
                if typos[n, place]:
                    centre(&row[0], &table[rows[n, place], 0], &mean[0], factor, width)
                    add_scaled(vector, &row[0], typos[n, place], width)
                    weights[n, place] += typos[n, place]
    best = np.argsort(-grids[2][:, :n_places], 1, kind="stable")[:, :N_CANDIDATES]
    cells = np.arange(len(best))[:, None], best
    candidates = relatives[cells], grids[2][cells]
    return SpellingEstimates(grids[0], reading.expected, grids[1], *candidates), grids[2]


def postprocess(estimates, analysis, queries, model):
    """Say less about how rare and obscure each word is, and more about what it means.

    A cautious estimate lies close to the mean, frequency is most tables' direction of greatest
    variance and the easiest to predict, and all words whose spelling says nothing get much the same
    guess. Each makes unrelated estimates look alike. A correction is left nearly as it is.

    :param estimates: Centred. Shape ``(n_words, width)``.
    """
    settings, lexicon = model.settings, model.lexicon
    finished = np.array(estimates, np.float32, order="C")
    cdef float[:, ::1] vectors = finished
    cdef int width = vectors.shape[1]
    cdef const float[:, ::1] fallbacks = model.fallbacks.reshape(2, width)
    cdef const float[:, ::1] bags = analysis.reading.bags, topics = analysis.topics
    cdef const float[:] corrected = analysis.spelt.corrected, expected = analysis.spelt.expected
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
    return finished


def suspects(analysis, queries, lexicon):
    """What the network says for each relative being the word that was meant.

    It has learnt made-up typos. And a misspelling's letters mostly point to its word's meaning,
    where those of a word that only resembles another, as *intronic* does *intrinsic*, do not.
    """
    relatives = analysis.features.relatives
    found = np.zeros(relatives.shape, SUSPECT)
    found["id"] = relatives
    cdef float[:, :] odds = found["odds"]
    cdef const float[:, ::1] logits = analysis.reading.typos, vectors = analysis.reading.vectors
    cdef const float[:, :, ::1] described = analysis.features.relative_features
    cdef const int64_t[::1] lengths = np.asarray(queries.spellings.lengths, np.int64)
    cdef const float[::1] mean = lexicon.mean
    cdef float[::1] row = np.empty(lexicon.width, np.float32)
    cdef const float[:, ::1] table
    cdef const int64_t[:, ::1] rows
    table, rows = lexicon.float32_rows(relatives)
    cdef int place, n_places = rows.shape[1], width = row.shape[0]
    cdef float no_typo, length, cosine, edits
    cdef Py_ssize_t n
    with nogil:
        for n in range(rows.shape[0]):
            no_typo = _log_sum(logits[n, n_places], logits[n, n_places + 1])
            length = norm(&vectors[n, 0], width)
            for place in range(n_places):
                edits = described[n, place, <int>EDITS_PER_LETTER] * lengths[n]
                if edits > MAX_EDITS + 0.5 and not described[n, place, <int>THEIRS_IS_SUBSEQUENCE]:
                    continue  # it is neither a slip nor stretched, so its row needs no reading
                centre(&row[0], &table[rows[n, place], 0], &mean[0], 1, width)
                cosine = dot(&vectors[n, 0], &row[0], width)
                cosine /= max(length * norm(&row[0], width), <float>1e-12)
                odds[n, place] = LOGIT_WEIGHT * max(logits[n, place] - no_typo, LEAST_LOGIT)
                odds[n, place] += COSINE_WEIGHT * (cosine - USUAL_COSINE)
    return found


def early_corrections(analysis, queries, lexicon):
    """Each word's one suspect, by the rule of formats 1 and 2.

    To correct a word takes less evidence than to give up its own meaning, if it is a slip.
    A slip reuses its word's letters, all but one. Jargon only happens to lie near a word.
    """
    typos, relatives = analysis.probabilities.typos, analysis.features.relatives
    totals = typos.sum(1)
    likeliest = relatives[np.arange(len(relatives)), typos.argmax(1)]
    meant = np.where(totals > 0.5, likeliest, -1)
    for n in ((totals > LIKELY_TYPO) & (meant < 0)).nonzero()[0].tolist():
        differing = set(queries.spellings.words[n]) ^ set(lexicon.forms[likeliest[n]])
        if len(differing) <= 1 and not is_capitalised(queries.words[n]):
            meant[n] = likeliest[n]
    meant[[n for n, phrase in analysis.phrases.items() if phrase.probability > 0.5]] = -1
    found = np.zeros((len(meant), 1), SUSPECT)
    found["id"][:, 0] = meant
    return found


cdef inline float _log_sum(float one, float other) noexcept nogil:
    return max(one, other) + log1pf(expf(min(one, other) - max(one, other)))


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


cdef inline float _normalise(float* odds, int count) noexcept nogil:
    """If all are zero, the last wins. :returns: What they summed to."""
    cdef int place
    cdef float total = 0
    odds[count - 1] += <float>1e-30
    for place in range(count):
        total += odds[place]
    multiply(odds, 1 / total, count)
    return total
