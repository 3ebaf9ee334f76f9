"""A model's quality on the test words: ``report.json``."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._util.arrays import Floats, cosines
from ..prediction.predictor import Predictor
from ..queries import HeldOut
from ..retrieval.nearest import Candidates, nearest
from ..tables.lexicon import Lexicon
from ..training.splits import TrainingData

_N_EXAMPLES = 8
_COMMON_WORDS = 100_000  # beyond them, most of a table's keys are misspellings and debris


def build_report(predictor: Predictor, words: TrainingData, *, compare: bool) -> dict[str, Any]:
    """Score the pass. Without ``compare``, nothing slow is added to its own figures."""
    model, lexicon, alone = predictor.model, words.lexicon, words.test.without_contexts()
    record = predictor.run(list(alone.queries.words), ignore_known=True)
    vectors, claimed = lexicon.directions(record.vectors), record.confidences
    real, answers = cosines(vectors, alone.targets), {model.name: vectors}
    # A typo's confidence is about the word that was meant, and its true row is the typo's.
    by_claim = np.array([n for n in np.argsort(claimed) if record.meant[n] < 0], int)
    table = lexicon.table
    report: dict[str, Any] = {
        "model": model.name,
        "table": {"keys": len(table), "rows": len(table.vectors), "width": table.width},
        "test_words": len(alone),
        "calibration": [
            {"claimed": _mean(claimed[group]), "real": _mean(real[group])}
            for group in np.array_split(by_claim, min(10, len(by_claim) // 5 or 1))
            if len(group)
        ],
    }
    if graph := model.word_graph(_word_to_draw(alone.queries.words, real)):
        report["graph"] = graph
    if compare:
        from . import baselines  # its baselines need torch

        answers["mean vector"] = np.zeros_like(vectors)
        for name, literal in baselines.baseline_answers(model.name, lexicon, alone).items():
            answers[name] = np.where(record.meant[:, None] < 0, literal, vectors)  # the same typos
        report["by_contexts"] = baselines.by_contexts(predictor, words)
        report["examples"] = _examples(lexicon, alone, vectors, claimed)
    scores = {name: _mean(cosines(v, alone.targets)) for name, v in answers.items()}
    not_beaten = [n for n in scores if n != model.name and scores[n] >= scores[model.name]]
    return report | {"cosine": scores, "not_beaten": not_beaten}


def _word_to_draw(words: Sequence[str], cosines: Floats) -> str:
    """One that went well, and is long enough to have several pieces."""
    is_suitable = [word.isalpha() and 8 <= len(word) <= 14 for word in words]
    return words[int(np.argmax(cosines + 2 * np.array(is_suitable)))]


def _examples(
    lexicon: Lexicon, words: HeldOut, vectors: Floats, claimed: Floats
) -> dict[str, list[dict[str, Any]]]:
    real = cosines(vectors, words.targets)
    order = np.argsort(real)
    # Evenly from the best and the worst fifth, since the very extremes are all of one kind.
    steps = np.unique(np.linspace(0, len(order) // 5, _N_EXAMPLES).astype(int))
    chosen = np.r_[order[::-1][steps], order[steps]]
    both = lexicon.uncentred(np.concatenate([vectors[chosen], words.targets[chosen]]))
    near = [
        [word.text for word in found]
        for found in nearest(both, [Candidates.known(lexicon, _COMMON_WORDS)], 4)
    ]
    examples = [
        {
            "word": words.queries.words[word],
            "cosine": round(float(real[word]), 4),
            "confidence": round(float(claimed[word]), 4),
            "neighbours": near[number],
            "true_neighbours": near[len(chosen) + number],
        }
        for number, word in enumerate(chosen)
    ]
    return {"good": examples[: len(steps)], "bad": examples[len(steps) :]}


def _mean(values: Floats) -> float:
    return round(float(values.mean()), 4)
