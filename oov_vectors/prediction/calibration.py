"""From what a model knows about an estimate to the cosine that it can be expected to have."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._util.arrays import Arrays, Floats, nested, norms, under_prefix
from ..queries import Estimates, Queries

MAX_CONFIDENCE = 0.99  # only a row of the table gets 1
_WORDS_PER_KNOT = 150
_PENALTY = 1e-3  # for each word


@dataclass(frozen=True, eq=False)
class Curve:
    """A linear score of the features, read through a rising line with a few knots."""

    weights: Floats
    scores: Floats
    cosines: Floats

    @classmethod
    def fit(cls, queries: Queries, estimates: Estimates, real: Floats) -> Self:
        """:param real: Each estimate's cosine with the true vector."""
        features = _features(queries, estimates)
        # Not standardised: a length that hardly varies would get a weight that a refit upsets.
        centred = features - features.mean(0)
        gram = centred.T @ centred + _PENALTY * len(real) * np.eye(centred.shape[1])
        weights = np.linalg.solve(gram, centred.T @ real)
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
    """One curve for words that come alone, and one for words with sentences.

    :param phrases: The slope and intercept of a line, from a phrase's confidence as one word to
        its confidence as several.
    :param spelling: What the spelling decision has measured on the table.
    """

    alone: Curve
    in_context: Curve
    phrases: Floats
    spelling: Arrays

    def of_words(self, queries: Queries, estimates: Estimates) -> Floats:
        """The expected centred cosines. Shape ``(n_words,)``."""
        features = _features(queries, estimates)
        expected = self.alone(features)
        if len(queries.contexts.windows):
            expected = np.where(queries.contexts.counts > 0, self.in_context(features), expected)
        return np.asarray(expected.clip(0, MAX_CONFIDENCE) * estimates.informed)

    def of_phrases(self, as_words: Floats, shares: Floats) -> Floats:
        """:param shares: Of each vector, that comes from known words. Shape ``(n_phrases,)``."""
        as_phrases = np.polyval(self.phrases, as_words).clip(0, MAX_CONFIDENCE)
        return np.asarray(as_words + shares * (as_phrases - as_words))

    def to_arrays(self) -> Arrays:
        curves = nested(alone=vars(self.alone), in_context=vars(self.in_context))
        return curves | nested(spelling=self.spelling, phrases=self.phrases)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        alone, in_context = (Curve(**under_prefix(n, arrays)) for n in ("alone", "in_context"))
        return cls(alone, in_context, arrays["phrases"], under_prefix("spelling", arrays))


def _features(queries: Queries, estimates: Estimates) -> Floats:
    length = norms(estimates.vectors)[:, 0]
    n_characters, n_sentences = queries.lengths, queries.contexts.counts
    general = [length, np.sqrt(length), 1 / (n_characters + 1), n_sentences / (n_sentences + 3)]
    return np.array([*general, *estimates.signals.T], np.float64).T


def _isotonic(values: list[float]) -> Floats:
    """The nearest rising sequence, by the max-min formula: a slim install has no SciPy."""
    n = len(values)
    means = [[np.mean(values[i : j + 1]) if i <= j else 0 for j in range(n)] for i in range(n)]
    return np.array([max(min(means[i][k:]) for i in range(k + 1)) for k in range(n)])
