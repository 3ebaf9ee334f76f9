"""The cheap methods that a fitted model has to beat. Each gives centred vectors."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from .._util.arrays import Floats, cosines
from .._util.rows import group_sums
from ..corpus.contexts import Contexts
from ..corpus.sampling import ContextSample
from ..models.ngram.model import NgramSettings
from ..models.ngram.train import solve
from ..prediction.predictor import Predictor
from ..queries import HeldOut, Queries
from ..tables.lexicon import Lexicon
from ..training.splits import TrainingData

_DISTANCES_AT_A_TIME = 200_000_000
_FAR = 100
_A_LA_CARTE_WORDS = 20_000
_WORDS_AT_A_TIME = 200
_CONTEXT_COUNTS = (0, 1, 2, 4, 8)
_MIN_WORDS_IN_CONTEXT = 10


def nearest_spelling(lexicon: Lexicon, queries: Queries) -> Floats:
    """The commonest of the other known words that are fewest edits away."""
    forms, step = queries.forms, max(_DISTANCES_AT_A_TIME // len(lexicon), 1)
    nearest = []
    for start in range(0, len(forms), step):
        distances = process.cdist(
            forms[start : start + step],
            lexicon.forms,
            scorer=Levenshtein.distance,
            score_cutoff=_FAR,
            dtype=np.uint8,
            workers=torch.get_num_threads(),
        )
        own_ids = queries.own_ids[start : start + step]
        distances[own_ids >= 0, own_ids[own_ids >= 0]] = _FAR
        nearest.append(distances.argmin(1))
    return lexicon.centred(np.concatenate(nearest))


def a_la_carte(lexicon: Lexicon, sample: ContextSample) -> Callable[[Queries], Floats]:
    """A linear map of the mean context vector (Khodak et al., 2018), commonest words left out."""
    n_ignored = min(100, len(lexicon) // 20)

    def features(contexts: Contexts) -> Floats:
        sentences, slots = np.nonzero(contexts.windows >= n_ignored)
        owners, n_words = contexts.owners[sentences], len(contexts.counts)
        sums = group_sums(lexicon.centred(contexts.windows[sentences, slots]), owners, n_words)
        sizes = np.bincount(owners, minlength=n_words).clip(1)
        return np.column_stack([sums / sizes[:, None], np.ones(n_words)])

    # Among the best attested words, the rarer are more like those that the table lacks.
    ids = np.lexsort((sample.counts, -sample.sizes))[:_A_LA_CARTE_WORDS]
    parts = np.array_split(ids := ids[sample.sizes[ids] > 0], len(ids) // _WORDS_AT_A_TIME + 1)
    inputs = np.concatenate([features(sample.contexts(part)) for part in parts])
    gram = inputs.T @ inputs + 1e-3 * np.eye(inputs.shape[1])
    transform = np.linalg.solve(gram, inputs.T @ lexicon.centred(ids))

    def estimate(queries: Queries) -> Floats:
        vectors = np.concatenate([features(b.contexts) for b in queries.batches()]) @ transform
        return np.asarray(vectors * (queries.contexts.counts > 0)[:, None], np.float32)

    return estimate


def baseline_answers(model_name: str, lexicon: Lexicon, words: HeldOut) -> dict[str, Floats]:
    answers = {"nearest spelling": nearest_spelling(lexicon, words.queries)}
    if model_name != "ngram":
        answers["n-grams"] = solve(lexicon, NgramSettings()).estimate_all(words.queries).vectors
    return answers


def by_contexts(predictor: Predictor, words: TrainingData) -> list[dict[str, Any]]:
    """The same words throughout: those with the most sentences that enough words have."""
    available = words.test.queries.contexts.counts
    counts = [n for n in _CONTEXT_COUNTS if (available >= n).sum() >= _MIN_WORDS_IN_CONTEXT]
    if words.sample is None or len(counts) < 2:
        return []
    from_context = a_la_carte(words.lexicon, words.sample)
    rows = []
    for count in counts:
        given = words.test.having_contexts(counts[-1], count)
        found = predictor.run(list(given.queries.words), given.queries.contexts, ignore_known=True)
        answers = {
            predictor.model.name: words.lexicon.directions(found.vectors),
            "à la carte": from_context(given.queries),
        }
        scores = {k: round(float(cosines(v, given.targets).mean()), 4) for k, v in answers.items()}
        rows.append({"contexts": count, "words": len(given), "cosine": scores})
    return rows
