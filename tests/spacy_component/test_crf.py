import itertools

import numpy as np
import pytest
from scipy.special import logsumexp
from spacy.training import iob_to_biluo
from spacy.training.iob_utils import biluo_to_iob

from oov_vectors_spacy.taggers import crf
from oov_vectors_spacy.taggers.recognizer import legal_transitions

TAGS = ["O", *(f"{part}-{label}" for label in "XY" for part in "BILU")]
GOLD = [["B-X", "I-X", "L-X"], ["U-Y"], ["O", None, "L-Y", None], ["O", "U-X"]]


@pytest.fixture(params=[0, 1])
def problem(request):
    rng = np.random.default_rng(request.param)
    emissions = [3 * rng.normal(size=(len(tags), len(TAGS))) for tags in GOLD]
    transitions = np.where(legal_transitions(TAGS), rng.normal(size=(10, 10)), -np.inf)
    gold = [np.array([[tag in (None, t) for t in TAGS] for tag in tags]) for tags in GOLD]
    return emissions, transitions, gold


def path_scores(emissions, transitions):
    return {
        path: sum(emissions[place, tag] for place, tag in enumerate(path))
        + sum(transitions[pair] for pair in itertools.pairwise([-1, *path, -1]))
        for path in itertools.product(range(len(TAGS)), repeat=len(emissions))
    }


def test_loss_equals_enumeration(problem):
    emissions, transitions, gold = problem
    expected = 0
    for scores, allowed in zip(emissions, gold, strict=True):
        paths = path_scores(scores, transitions)
        correct = [score for path, score in paths.items() if allowed[range(len(path)), path].all()]
        expected += logsumexp(list(paths.values())) - logsumexp(correct)
    assert crf.negative_log_likelihood(*problem).value == pytest.approx(expected)


def test_best_paths_equal_enumeration(problem):
    emissions, transitions, _ = problem
    for scores, found in zip(emissions, crf.best_paths(emissions, transitions), strict=True):
        paths = path_scores(scores, transitions)
        assert tuple(found) == max(paths, key=paths.get)


def test_gradients_match_finite_differences(problem):
    emissions, transitions, _ = problem
    loss, step = crf.negative_log_likelihood(*problem), 1e-6
    gradients = [*loss.d_emissions, loss.d_transitions]
    for array, gradient in zip([*emissions, transitions], gradients, strict=True):
        for index in np.ndindex(array.shape):
            array[index] += step
            slope = (crf.negative_log_likelihood(*problem).value - loss.value) / step
            array[index] -= step
            assert gradient[index] == pytest.approx(slope, abs=1e-4)


def test_exactly_the_well_formed_sequences_are_legal():
    transitions = np.where(legal_transitions(TAGS), 0, -np.inf)
    for path, score in path_scores(np.zeros((3, len(TAGS))), transitions).items():
        tags = [TAGS[tag] for tag in path]
        assert np.isfinite(score) == (iob_to_biluo(biluo_to_iob(tags)) == tags)


def test_a_long_sequence_with_large_scores_stays_finite(problem):
    emissions = 30 * np.random.default_rng(0).normal(size=(3000, len(TAGS)))
    all_outside = np.tile(np.array(TAGS) == "O", (3000, 1))
    loss = crf.negative_log_likelihood([emissions], problem[1], [all_outside])
    assert 0 < loss.value < np.inf
    np.testing.assert_allclose(loss.d_emissions[0].sum(1), 0, atol=1e-6)
