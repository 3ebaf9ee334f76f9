"""An imputer's scores on word similarity, analogies and Contextual Rare Words."""

import warnings
from collections.abc import Iterable, Sized
from typing import Any

import numpy as np
from scipy.stats import ConstantInputWarning, spearmanr

from .._util.arrays import Floats, cosines, unit
from ..imputer import Imputer
from ..results import Source
from .datasets import RareWords, RatedPair

CONTEXT_COUNTS = (0, 1, 2, 4, 8, 16, 32, 64, 128)
_QUESTIONS_AT_A_TIME = 2000
_N_SHUFFLES = 3


def score_similarity(
    imputer: Imputer, pairs: list[RatedPair], *, impute_all: bool
) -> dict[str, Any]:
    """Spearman's rank correlation between the pairs' cosines and their ratings."""
    words = [word for pair in pairs for word in pair[:2]]
    vectors = _vectors(imputer, words, impute_all)
    spearman = _correlation(cosines(vectors[::2], vectors[1::2]), pairs)
    return {**_sizes(imputer, pairs, words), "spearman": spearman}


def score_analogies(
    imputer: Imputer, questions: list[list[str]], *, impute_all: bool
) -> dict[str, Any]:
    """How often b - a + c is nearest to d among the file's own words, a, b and c left aside."""
    words, numbers = np.unique(np.char.lower(questions), return_inverse=True)
    vectors = unit(_vectors(imputer, words.tolist(), impute_all))
    n_right = 0
    for part in np.array_split(numbers.reshape(-1, 4), len(questions) // _QUESTIONS_AT_A_TIME + 1):
        a, b, c, d = part.T
        scores = (vectors[b] - vectors[a] + vectors[c]) @ vectors.T
        np.put_along_axis(scores, part[:, :3], -np.inf, 1)
        n_right += int((scores.argmax(1) == d).sum())
    accuracy = round(n_right / len(questions), 4)
    return {**_sizes(imputer, questions, words.tolist()), "accuracy": accuracy}


def score_rare_words(
    imputer: Imputer,
    data: RareWords,
    *,
    partners: Floats | None = None,
    counts: Iterable[int] = CONTEXT_COUNTS,
) -> dict[str, Any]:
    """The correlation by number of sentences, without a rare word's own row or the memory.

    :param partners: Vectors of the pairs' first words, in place of the imputer's.
    """
    words, without_memory = list(data.sentences), imputer.forget()
    positions = [words.index(pair.second) for pair in data.pairs]
    if partners is None:
        partners = imputer.impute(pair.first for pair in data.pairs)
    scores: dict[int, list[float]] = {count: [] for count in counts}
    for seed in range(_N_SHUFFLES):
        rng = np.random.default_rng(seed)
        shuffled = [
            [group[n] for n in rng.permutation(len(group))] for group in data.sentences.values()
        ]
        for count, found in scores.items():
            contexts = [group[:count] for group in shuffled]
            vectors = without_memory.predict(words, contexts, ignore_known=True).vectors
            found.append(_correlation(cosines(vectors[positions], partners), data.pairs))
    by_count = {str(count): round(float(np.mean(found)), 4) for count, found in scores.items()}
    return {**_sizes(imputer, data.pairs, words), "spearman_by_contexts": by_count}


def _vectors(imputer: Imputer, words: list[str], impute_all: bool) -> Floats:
    asked = imputer.forget() if impute_all else imputer
    return asked.predict(words, ignore_known=impute_all).vectors


def _correlation(similarities: Floats, pairs: list[RatedPair]) -> float:
    with warnings.catch_warnings(action="ignore", category=ConstantInputWarning):
        spearman = spearmanr(similarities, [pair.rating for pair in pairs]).statistic
    return round(float(np.nan_to_num(spearman)), 4)


def _sizes(imputer: Imputer, items: Sized, words: list[str]) -> dict[str, int]:
    sources = imputer.predict(set(words)).sources
    n_unknown = sources.count(Source.IMPUTED) + sources.count(Source.NONE)
    return {"items": len(items), "words": len(sources), "unknown": n_unknown}
