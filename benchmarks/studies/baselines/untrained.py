"""The baselines with no network: zeros, and à la carte (Khodak et al., 2018)."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from oov_vectors._util.arrays import Floats
from oov_vectors.corpus.contexts import OFFSETS, Contexts
from oov_vectors.models.protocol import Model
from oov_vectors.queries import Estimates, Queries
from oov_vectors.settings import Settings
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.training.loop import Trainer
from oov_vectors.training.splits import TrainingData

_REACH = 10
_MIN_CONTEXTS = 8


def plain_estimates(vectors: Floats) -> Estimates:
    """Estimates without signals. A centred vector of zeros means that there is no answer."""
    return Estimates(vectors, np.empty((len(vectors), 0)), vectors.any(1))


@dataclass(eq=False)
class Zeros(Model[Settings]):
    """Never answers, which leaves the imputer's look-up of case variants."""

    name: ClassVar[str] = "zeros"
    settings_class: ClassVar[type[Settings]] = Settings
    reads_context: ClassVar[bool] = False

    settings: Settings
    lexicon: Lexicon

    @classmethod
    def fit(cls, data: TrainingData, settings: Settings, trainer: Trainer) -> Self:
        return cls(settings, data.lexicon)

    def refit(self, lexicon: Lexicon) -> Self:
        return replace(self, lexicon=lexicon)

    def estimate(self, queries: Queries) -> Estimates:
        return plain_estimates(np.zeros((len(queries), self.lexicon.width), np.float32))


@dataclass(eq=False)
class ALaCarte(Model[Settings]):
    """A linear ``transform`` of the sum of the neighbours' vectors. Shape ``(width, width)``."""

    name: ClassVar[str] = "a-la-carte"
    settings_class: ClassVar[type[Settings]] = Settings
    reads_context: ClassVar[bool] = True
    needs_corpus: ClassVar[bool] = True

    settings: Settings
    lexicon: Lexicon
    transform: Floats

    @classmethod
    def fit(cls, data: TrainingData, settings: Settings, trainer: Trainer) -> Self:
        lexicon, sample = data.lexicon, data.sample
        ids = np.flatnonzero(sample.sizes >= _MIN_CONTEXTS)
        sums = _mean_sums(lexicon, sample.contexts(ids))
        return cls(settings, lexicon, np.linalg.lstsq(sums, lexicon.centred(ids), rcond=None)[0])

    def refit(self, lexicon: Lexicon) -> Self:
        return replace(self, lexicon=lexicon)

    def estimate(self, queries: Queries) -> Estimates:
        return plain_estimates(_mean_sums(self.lexicon, queries.contexts) @ self.transform)


def _mean_sums(lexicon: Lexicon, contexts: Contexts) -> Floats:
    """The sum of a window's vectors, averaged over each word's. Shape ``(n_words, width)``."""
    sentences, slots = np.nonzero((contexts.windows >= 0) & (np.abs(OFFSETS) <= _REACH))
    owners = contexts.owners[sentences]
    ids, columns = np.unique(contexts.windows[sentences, slots], return_inverse=True)
    shares = (1 / contexts.counts[owners]).astype(np.float32)
    weights = csr_array((shares, (owners, columns)), (len(contexts.counts), len(ids)))
    return weights @ lexicon.centred(ids)
