"""BoS: Zhao, Mudgal and Liang (2018), the mean of a vector for every 3- to 6-gram."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from torch import Tensor, nn

from oov_vectors._util.arrays import boundaries
from oov_vectors.models.subatt.subwords import drop_subwords
from oov_vectors.queries import Queries
from oov_vectors.retrieval.ngrams import Bags, NgramVocabulary

from .trained import TrainedBaseline


class Subwords(NamedTuple):
    """:param ngrams: Word after word. Shape ``(n_entries,)``.
    :param starts: Shape ``(n_words,)``.
    """

    ngrams: Any
    starts: Any

    @classmethod
    def of(cls, bags: Bags, dropout: float, rng: np.random.Generator | None) -> Self:
        if rng is not None and dropout:
            bags = drop_subwords(bags, dropout, rng)
        return cls(bags.ngrams, boundaries(bags.sizes)[:-1])


class SubwordMean(nn.Module):
    def __init__(self, n_ngrams: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.EmbeddingBag(n_ngrams, width, sparse=True)
        nn.init.zeros_(self.vectors.weight)

    def forward(self, subwords: Subwords) -> Tensor:
        return self.vectors(*subwords)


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
