"""From what a model knows about an estimate to the cosine that it can be expected to have."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._util.arrays import Arrays, Floats, cosines, under_prefix, with_prefix
from ..training.splits import HeldOut
from .protocol import Model, estimate_all
from .queries import Estimates, Queries

_MIN_WORDS = 30
_WORDS_PER_KNOT = 150
_PENALTY = 3.0


@dataclass(frozen=True, eq=False)
class _Curve:
    """A linear score of the features, read through a rising line with a few knots."""

    weights: Floats
    scores: Floats
    cosines: Floats

    @classmethod
    def fit(cls, model: Model[Any], words: HeldOut) -> Self:
        from scipy.optimize import isotonic_regression

        estimates = estimate_all(model, words.queries)
        features, real = (
            _features(words.queries, estimates),
            cosines(estimates.vectors, words.targets),
        )
        spread = features.std(0) + 1e-3
        standard = (features - features.mean(0)) / spread
        gram = standard.T @ standard + _PENALTY * np.eye(len(spread))
        weights = np.linalg.solve(gram, standard.T @ real) / spread
        scores = features @ weights
        groups = np.array_split(np.argsort(scores), max(len(scores) // _WORDS_PER_KNOT, 3))
        knots = np.array([scores[group].mean() for group in groups])
        heights = isotonic_regression([real[group].mean() for group in groups]).x
        # Beyond the outer knots the linear score goes on alone, so that it still ranks words.
        return cls(
            weights,
            np.r_[knots[0] - 1, knots, knots[-1] + 1],
            np.r_[heights[0] - 1, heights, heights[-1] + 1],
        )

    def __call__(self, features: Floats) -> Floats:
        return np.asarray(np.interp(features @ self.weights, self.scores, self.cosines))


@dataclass(frozen=True, eq=False)
class Calibration:
    """One curve for words that come alone, and one for words with sentences."""

    alone: _Curve
    in_context: _Curve

    @classmethod
    def fit(cls, model: Model[Any], words: HeldOut) -> Self:
        alone = _Curve.fit(model, words.without_contexts())
        with_sentences = words.with_mixed_contexts()
        if model.reads_context and len(with_sentences) >= _MIN_WORDS:
            return cls(alone, _Curve.fit(model, with_sentences))
        return cls(alone, alone)

    def confidences(self, queries: Queries, estimates: Estimates) -> Floats:
        """The expected centred cosines; only a known word gets 1. Shape ``(n_words,)``."""
        features = _features(queries, estimates)
        expected, has_context = self.alone(features), queries.contexts.counts > 0
        if has_context.any():
            expected = np.where(has_context, self.in_context(features), expected)
        return np.asarray(expected.clip(0, 0.99) * estimates.informed, np.float32)

    def to_arrays(self) -> Arrays:
        curves = vars(self).items()
        return {k: v for name, curve in curves for k, v in with_prefix(name, vars(curve)).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(_Curve(**under_prefix(name, arrays)) for name in ("alone", "in_context")))


def _features(queries: Queries, estimates: Estimates) -> Floats:
    length = np.linalg.norm(estimates.vectors, axis=1)
    n_characters, n_sentences = queries.spellings.lengths, queries.contexts.counts
    general = [length, np.sqrt(length), 1 / (n_characters + 1), n_sentences / (n_sentences + 3)]
    return np.column_stack([*general, estimates.signals]).astype(np.float64)
