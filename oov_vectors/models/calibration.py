"""From what a model knows about an estimate to the cosine that it can be expected to have."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._util.arrays import Arrays, Floats, cosines, norms, under_prefix, with_prefix
from ..queries import Estimates, HeldOut, Queries
from ..tables.lexicon import Lexicon
from ..text.characters import is_alphabetic
from .protocol import Model, estimate_all

_MIN_WORDS = 30
_WORDS_PER_KNOT = 150
_PENALTY = 3.0
_JOINT = re.compile("[-_]")
_SAMPLED_KEYS, _MAX_COMPOUNDS = 20_000, 400
_UNMEASURED_PHRASE = 0.6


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


@dataclass(frozen=True, eq=False)
class PhraseCalibration:
    """What a phrase's confidence as one word says of it as several.

    A table holds the truth about some phrases, as keys such as *high-pressure*.

    :param line: Its slope and intercept, or None if the table has too few such keys.
    :param usual: The mean cosine of a phrase of known words.
    """

    line: Floats | None
    usual: float = _UNMEASURED_PHRASE

    @classmethod
    def fit(cls, model: Model[Any], calibration: Calibration, lexicon: Lexicon) -> Self:
        sample = range(0, len(lexicon), len(lexicon) // _SAMPLED_KEYS + 1)
        compounds = {
            key: " ".join(parts)
            for key in sample
            if len(parts := _JOINT.split(lexicon.forms[key])) > 1
            and all(is_alphabetic(part) and part in lexicon.ids for part in parts)
        }
        if len(compounds) < _MIN_WORDS:
            return cls(None)
        keys = np.array(list(compounds)[:: len(compounds) // _MAX_COMPOUNDS + 1])
        queries = Queries.of([compounds[key] for key in keys.tolist()], keys)
        estimates = estimate_all(model, queries)
        real = cosines(estimates.vectors, lexicon.centred(keys))
        as_words = calibration.confidences(queries, estimates)
        return cls(np.linalg.lstsq(np.vander(as_words, 2), real, rcond=None)[0], float(real.mean()))

    def confidences(self, as_words: Floats, estimates: Estimates) -> Floats:
        if self.line is None:
            as_phrases = np.maximum(as_words, _UNMEASURED_PHRASE)
        else:
            as_phrases = np.polyval(self.line, as_words).clip(0, 0.99)
        return np.asarray(as_words + estimates.composed * (as_phrases - as_words), np.float32)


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
