"""KVQ-FH: Sasaki, Suzuki and Inui (2019), attention over hashed n-grams in one small table."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from oov_vectors._util.arrays import Ints
from oov_vectors.queries import Queries
from oov_vectors.retrieval.ngrams import NgramVocabulary
from oov_vectors.text.spellings import Spellings, scramble

from .trained import TrainedBaseline

_MAX_NGRAMS = 1_000_000
_SHORTEST, _LONGEST = 3, 30
_RAREST_COUNT = 100  # a table has no counts, so Zipf's law gives them from the ranks


class _Inputs(NamedTuple):
    """:param rows: The distinct rows of the shared table that are used.
    :param roles: Each n-gram's key, value and query among ``rows``. Shape ``(3, n_ngrams)``.
    :param words: Each n-gram's word. Shape ``(n_ngrams,)``.
    :param sizes: N-grams per word. Shape ``(n_words,)``.
    """

    rows: Any
    roles: Any
    words: Any
    sizes: Any


class _Targets(NamedTuple):
    vectors: Any
    weights: Any


class _Network(nn.Module):
    def __init__(self, n_rows: int, width: int) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(n_rows, width, mode="sum", sparse=True)
        nn.init.normal_(self.table.weight, std=0.01)

    def forward(self, inputs: _Inputs) -> Tensor:
        def sum_by_word(states: Tensor) -> Tensor:
            sums = states.new_zeros(len(inputs.sizes), states.shape[1])
            return sums.index_add(0, inputs.words, states)

        rows = self.table(inputs.rows[:, None])
        keys, values, queries = (rows.index_select(0, role) for role in inputs.roles)
        scores = (sum_by_word(queries) * rows.shape[1] ** 0.5).index_select(0, inputs.words) * keys
        weights = scores.clamp(-30, 30).exp()  # a softmax over n-grams, in each dimension
        return sum_by_word(weights * values) / sum_by_word(weights).clamp(min=1e-20)


class KvqFh(TrainedBaseline):
    name: ClassVar[str] = "kvq-fh"

    def build(self) -> nn.Module:
        every, bags = NgramVocabulary.learn(
            Spellings(self.lexicon.forms), shortest=_SHORTEST, longest=_LONGEST, min_count=1
        )
        commonest = np.argsort(-np.bincount(bags.ngrams), kind="stable")[:_MAX_NGRAMS]
        self.vocabulary = NgramVocabulary(np.sort(every.hashes[commonest]), _SHORTEST, _LONGEST)
        self.n_rows = min(100_000, 10 * len(self.lexicon))
        return _Network(self.n_rows, self.lexicon.width)

    def inputs(self, queries: Queries, rng: np.random.Generator | None = None) -> _Inputs:
        bags = self.vocabulary.bags(queries.spellings)
        hashes = self.vocabulary.hashes[bags.ngrams]
        hashed = np.concatenate([scramble(hashes, salt) >> np.uint64(1) for salt in (1, 2, 3)])
        rows, roles = np.unique(hashed.astype(int) % self.n_rows, return_inverse=True)
        return _Inputs(rows, roles.reshape(3, -1), bags.words, bags.sizes)

    def make_batch(self, ids: Ints, rng: np.random.Generator) -> tuple[_Inputs, _Targets]:
        inputs, vectors = super().make_batch(ids, rng)
        counts = _RAREST_COUNT * len(self.lexicon) / (ids + 1)
        return inputs, _Targets(vectors, np.log(counts, dtype=np.float32))

    def loss(self, outputs: Tensor, targets: _Targets) -> Tensor:
        distances = (normalize(outputs) - normalize(targets.vectors)).square().sum(1)
        return torch.mean(targets.weights * distances)
