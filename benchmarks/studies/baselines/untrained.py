"""What people do without a model."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from oov_vectors._util.arrays import Floats
from oov_vectors.models.protocol import Model
from oov_vectors.queries import Estimates, Queries
from oov_vectors.settings import Settings
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.training.loop import Trainer
from oov_vectors.training.splits import TrainingData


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
