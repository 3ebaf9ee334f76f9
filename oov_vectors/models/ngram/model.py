"""The n-gram model."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import torch

from ..._util.arrays import Arrays, Floats, boundaries
from ...results import Weighted
from ...retrieval.ngrams import Bags, NgramVocabulary
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from ...text.spellings import Spellings
from ...training.loop import Trainer
from ...training.ridge import bag_weights, solve_ridge
from ...training.splits import TrainingData
from ..protocol import Model
from ..queries import Estimates, Evidence, Queries
from ..settings import Settings
from .settings import NgramSettings


@dataclass(eq=False)
class Ngram(Model[NgramSettings]):
    """Ridge regression from a word's character n-grams to its vector."""

    name: ClassVar[str] = "ngram"
    settings_class: ClassVar[type[Settings]] = NgramSettings
    reads_context: ClassVar[bool] = False

    settings: NgramSettings
    vocabulary: NgramVocabulary
    vectors: QuantisedVectors

    @classmethod
    def fit(cls, data: TrainingData, settings: NgramSettings, trainer: Trainer) -> Self:
        with trainer.progress.stage("Fitting n-grams"):
            return cls.solve(data.lexicon, settings)

    @classmethod
    def solve(cls, lexicon: Lexicon, settings: NgramSettings) -> Self:
        vocabulary, bags = NgramVocabulary.learn(
            Spellings(lexicon.forms),
            shortest=settings.shortest,
            longest=settings.longest,
            min_count=settings.min_count,
        )
        vectors = solve_ridge(
            bags, len(vocabulary), lexicon, penalty=settings.penalty, iterations=settings.iterations
        )
        return cls(settings, vocabulary, QuantisedVectors.of(vectors))

    def refit(self, lexicon: Lexicon) -> Self:
        return self.solve(lexicon, self.settings)

    def estimate(self, queries: Queries) -> Estimates:
        bags = self.vocabulary.bags(queries.spellings)
        vectors = torch.nn.functional.embedding_bag(
            torch.arange(len(bags.ngrams)),
            self.vectors(torch.from_numpy(bags.ngrams)),
            torch.from_numpy(boundaries(bags.sizes)[:-1]),
            mode="sum",
            per_sample_weights=torch.from_numpy(bag_weights(bags)),
        )
        return Estimates(vectors.numpy(), coverage_signals(queries, bags), bags.sizes > 0)

    def explain(self, query: Queries) -> Evidence:
        ngrams = self.vocabulary.bags(query.spellings).ngrams
        texts = self.vocabulary.texts(query.spellings)
        lengths = self.vectors(torch.from_numpy(ngrams)).norm(dim=1)
        shares = (lengths / lengths.sum().clamp(min=1e-12)).tolist()
        return Evidence(pieces=[Weighted(texts[n], w) for n, w in zip(ngrams, shares, strict=True)])

    def to_arrays(self) -> Arrays:
        return {"hashes": self.vocabulary.hashes, **self.vectors.to_arrays()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: NgramSettings, lexicon: Lexicon) -> Self:
        vocabulary = NgramVocabulary(arrays["hashes"], settings.shortest, settings.longest)
        return cls(settings, vocabulary, QuantisedVectors.from_arrays(arrays))


def coverage_signals(queries: Queries, bags: Bags) -> Floats:
    """How much of each word its known n-grams cover. Shape ``(n_words, 2)``."""
    return np.stack([np.log1p(bags.sizes), bags.sizes / (queries.spellings.lengths + 1)], 1)
