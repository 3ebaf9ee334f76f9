"""The cheap methods that a fitted model has to beat. Each gives centred vectors."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import torch
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from .._util.arrays import Floats, boundaries, cosines
from ..corpus.contexts import Contexts
from ..corpus.sampling import ContextSample
from ..layers.blocks import Rows
from ..models.ngram.model import NgramSettings
from ..models.ngram.train import solve
from ..models.protocol import Model, estimate_all
from ..queries import HeldOut, Queries
from ..tables.lexicon import Lexicon
from ..training.splits import Split

Method: TypeAlias = Callable[[Queries], Floats]

_DISTANCES_AT_A_TIME = 200_000_000
_FAR = 100
_A_LA_CARTE_WORDS = 20_000
_WORDS_AT_A_TIME = 200
_CONTEXT_COUNTS = (0, 1, 2, 4, 8)
_MIN_WORDS_IN_CONTEXT = 10


def mean_vector(lexicon: Lexicon) -> Method:
    return lambda queries: np.zeros((len(queries), lexicon.width), np.float32)


def nearest_spelling(lexicon: Lexicon) -> Method:
    """The commonest of the other known words that are fewest edits away."""

    def estimate(queries: Queries) -> Floats:
        forms, step = queries.spellings.words, max(_DISTANCES_AT_A_TIME // len(lexicon), 1)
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

    return estimate


def ngrams(lexicon: Lexicon) -> Method:
    model = solve(lexicon, NgramSettings())
    return lambda queries: estimate_all(model, queries).vectors


def a_la_carte(lexicon: Lexicon, sample: ContextSample) -> Method:
    """A linear map of the mean context vector (Khodak et al., 2018), commonest words left out."""
    rows, n_ignored = Rows(lexicon), min(100, len(lexicon) // 20)

    def features(contexts: Contexts) -> torch.Tensor:
        sentences, slots = np.nonzero(contexts.windows >= n_ignored)
        vectors = rows(torch.from_numpy(contexts.windows[sentences, slots]))
        sizes = np.bincount(contexts.owners[sentences], minlength=len(contexts.counts))
        starts = torch.from_numpy(boundaries(sizes)[:-1])
        means = torch.nn.functional.embedding_bag(torch.arange(len(vectors)), vectors, starts)
        return torch.nn.functional.pad(means, (0, 1), value=1.0)

    # Among the best attested words, the rarer are more like those that the table lacks.
    ids = np.lexsort((sample.counts, -sample.sizes))[:_A_LA_CARTE_WORDS]
    parts = np.array_split(ids := ids[sample.sizes[ids] > 0], len(ids) // _WORDS_AT_A_TIME + 1)
    inputs = torch.cat([features(sample.contexts(part)) for part in parts]).double()
    gram = inputs.T @ inputs + 1e-3 * torch.eye(inputs.shape[1], dtype=inputs.dtype)
    targets = torch.from_numpy(lexicon.centred(ids)).double()
    transform = torch.linalg.solve(gram, inputs.T @ targets).float()

    def estimate(queries: Queries) -> Floats:
        vectors = torch.cat([features(batch.contexts) for batch in queries.batches()]) @ transform
        return np.asarray(vectors.numpy() * (queries.contexts.counts > 0)[:, None], np.float32)

    return estimate


def baseline_answers(model_name: str, lexicon: Lexicon, words: HeldOut) -> dict[str, Floats]:
    cheap = {"mean vector": mean_vector, "nearest spelling": nearest_spelling}
    if model_name != "ngram":
        cheap["n-grams"] = ngrams
    return {name: build(lexicon)(words.queries) for name, build in cheap.items()}


def by_contexts(model: Model[Any], words: Split) -> list[dict[str, Any]]:
    """The same words throughout: those with the most sentences that enough words have."""
    available = words.test.queries.contexts.counts
    counts = [n for n in _CONTEXT_COUNTS if (available >= n).sum() >= _MIN_WORDS_IN_CONTEXT]
    if words.sample is None or len(counts) < 2:
        return []
    from_context = a_la_carte(words.lexicon, words.sample)
    rows = []
    for count in counts:
        given = words.test.having_contexts(counts[-1], count)
        scores = {
            model.name: round(given.score(model.estimate), 4),
            "à la carte": round(
                float(cosines(from_context(given.queries), given.targets).mean()), 4
            ),
        }
        rows.append({"contexts": count, "words": len(given), "cosine": scores})
    return rows
