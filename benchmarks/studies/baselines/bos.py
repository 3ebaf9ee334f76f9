"""BoS: Zhao, Mudgal and Liang (2018), the mean of a vector for every 3- to 6-gram."""

from typing import ClassVar

import numpy as np
from torch import nn

from oov_vectors.queries import Queries
from oov_vectors.retrieval.ngrams import NgramVocabulary

from .subwords import SubwordMean, Subwords
from .trained import TrainedBaseline


class Bos(TrainedBaseline):
    name: ClassVar[str] = "bos"

    def build(self) -> nn.Module:
        self.vocabulary, _ = NgramVocabulary.learn(
            self.lexicon.forms, shortest=3, longest=6, min_count=1
        )
        return SubwordMean(len(self.vocabulary), self.lexicon.width)

    def inputs(self, queries: Queries, rng: np.random.Generator | None = None) -> Subwords:
        bags = self.vocabulary.bags(queries.forms)
        return Subwords.of(bags, self.settings.subword_dropout, rng)
