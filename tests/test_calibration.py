"""From a model's estimates to the cosines that they can be expected to have."""

import numpy as np

from oov_vectors.prediction.calibration import Calibration, Curve
from oov_vectors.queries import Estimates, Queries


def test_a_slight_change_in_a_nearly_constant_length_hardly_moves_the_confidence():
    """Most of fusion's estimates have the least length allowed, which a refit measures again."""
    rng, size = np.random.default_rng(0), 3000
    signals, surplus = rng.uniform(0.2, 0.7, size), 0.002 * rng.random(size)
    queries, real = Queries.of(["word"] * size), signals + 50 * surplus

    def estimates(least):
        return Estimates((least + surplus)[:, None], signals[:, None], np.ones(size, bool))

    curve = Curve.fit(queries, estimates(1.2), real)
    claimed = Calibration(curve, curve, np.zeros(2), {}).of_words(queries, estimates(1.22))
    assert np.abs(claimed - real).mean() < 0.04
