"""From what a model knows about an estimate to the cosine that it can be expected to have."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._util.arrays import Arrays, Floats, cosines, norms, under_prefix, with_prefix
from ..queries import Estimates, HeldOut, Queries
from .protocol import Model, estimate_all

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
        heights = _isotonic([real[group].mean() for group in groups])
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
        expected = expected + estimates.reread * np.maximum(estimates.certainty - expected, 0)
        return np.asarray(expected.clip(0, 0.99) * estimates.informed, np.float32)

    def to_arrays(self) -> Arrays:
        curves = vars(self).items()
        return {k: v for name, curve in curves for k, v in with_prefix(name, vars(curve)).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(_Curve(**under_prefix(name, arrays)) for name in ("alone", "in_context")))


def _features(queries: Queries, estimates: Estimates) -> Floats:
    length = norms(estimates.vectors)[:, 0]
    n_characters, n_sentences = queries.spellings.lengths, queries.contexts.counts
    general = [length, np.sqrt(length), 1 / (n_characters + 1), n_sentences / (n_sentences + 3)]
    return np.column_stack([*general, estimates.signals]).astype(np.float64)


def _isotonic(values: list[float]) -> Floats:
    """The nearest rising sequence, by the max-min formula: a slim install has no SciPy."""
    n = len(values)
    means = [[np.mean(values[i : j + 1]) if i <= j else 0 for j in range(n)] for i in range(n)]
    return np.array([max(min(means[i][k:]) for i in range(k + 1)) for k in range(n)])
