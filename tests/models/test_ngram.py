import numpy as np
import pytest

from oov_vectors.errors import SettingsError
from oov_vectors.models.ngram.model import NgramSettings
from oov_vectors.models.ngram.train import solve
from oov_vectors.queries import Queries
from oov_vectors.tables.lexicon import Lexicon


def test_estimates_equal_a_dense_ridge_regression(toy, monkeypatch):
    monkeypatch.setattr("oov_vectors.training.ridge._ITERATIONS", 30)
    lexicon = Lexicon.of(toy.table)
    lexicon = lexicon.subset(np.arange(len(lexicon)) % 3 == 0)
    words = [*lexicon.forms, *list(toy.unseen)[:10]]
    bags = [{f"<{w}>"[i : i + n] for n in (3, 4) for i in range(len(w) + 3 - n)} for w in words]
    ngrams = sorted(set().union(*bags))
    features = np.array([[ngram in bag for ngram in ngrams] for bag in bags], float)
    features = features[:, features[:-10].sum(0) >= 2]
    features /= np.maximum(features.sum(1, keepdims=True), 1) ** 0.5
    seen, targets = features[:-10], lexicon.centred(np.arange(len(lexicon)))
    weights = np.linalg.solve(seen.T @ seen + np.eye(seen.shape[1]), seen.T @ targets)

    model = solve(lexicon, NgramSettings(longest=4))
    estimates = model.estimate(Queries.of(words[-10:])).vectors
    np.testing.assert_allclose(estimates, features[-10:] @ weights, atol=2e-3)


def test_an_empty_range_of_lengths_is_refused(toy):
    with pytest.raises(SettingsError, match="shortest, 5, is above longest"):
        solve(Lexicon.of(toy.table), NgramSettings(shortest=5, longest=4))
