"""A model beside the cheap baselines, on the test words."""

from typing import Any

import numpy as np

from .._util.arrays import Floats, cosines
from ..models.protocol import Model
from ..queries import HeldOut
from ..tables.lexicon import Lexicon
from ..training.splits import Split
from . import baselines
from .kinds import KINDS, Kinds

_CONTEXT_COUNTS = (0, 1, 2, 4, 8)
_MIN_WORDS_IN_CONTEXT = 10


def baseline_answers(model_name: str, lexicon: Lexicon, words: HeldOut) -> dict[str, Floats]:
    cheap = {"mean vector": baselines.mean_vector, "nearest spelling": baselines.nearest_spelling}
    if model_name != "ngram":
        cheap["n-grams"] = baselines.ngrams
    return {name: build(lexicon)(words.queries) for name, build in cheap.items()}


def by_kind(lexicon: Lexicon, words: HeldOut, answers: dict[str, Floats]) -> list[dict[str, Any]]:
    kinds = np.array(list(map(Kinds(lexicon).of, words.queries.spellings.words)))
    scores = {name: cosines(vectors, words.targets) for name, vectors in answers.items()}
    return [
        {
            "kind": kind,
            "words": int(chosen.sum()),
            "cosine": {
                name: round(float(values[chosen].mean()), 4) for name, values in scores.items()
            },
        }
        for kind in KINDS
        if (chosen := kinds == kind).any()
    ]


def by_contexts(model: Model[Any], words: Split) -> list[dict[str, Any]]:
    """The same words throughout: those with the most sentences that enough words have."""
    available = words.test.queries.contexts.counts
    counts = [n for n in _CONTEXT_COUNTS if (available >= n).sum() >= _MIN_WORDS_IN_CONTEXT]
    if words.sample is None or len(counts) < 2:
        return []
    a_la_carte = baselines.a_la_carte(words.lexicon, words.sample)
    rows = []
    for count in counts:
        given = words.test.having_contexts(counts[-1], count)
        scores = {
            model.name: round(given.score(model.estimate), 4),
            "à la carte": round(float(cosines(a_la_carte(given.queries), given.targets).mean()), 4),
        }
        rows.append({"contexts": count, "words": len(given), "cosine": scores})
    return rows
