"""Ridge regression from bags of n-grams to word vectors."""

from functools import partial

import numpy as np
import torch
from scipy.sparse.linalg import LinearOperator, cg
from torch.nn.functional import embedding_bag

from .._util.arrays import Floats, Ints, boundaries
from ..retrieval.ngrams import NgramVocabulary
from ..retrieval.quantised import QuantisedVectors
from ..tables.lexicon import Lexicon

_PENALTY = 1.0
_ITERATIONS = 8


class SparseMatrix:
    """A sparse matrix whose product runs on torch's embedding-bag kernel, the fastest at hand."""

    def __init__(self, rows: Ints, columns: Ints, values: Floats, n_rows: int) -> None:
        order = np.sort(rows.astype(np.int64) << 32 | np.arange(len(rows))) & 0xFFFFFFFF
        self._columns = torch.from_numpy(columns[order].astype(np.int32))
        self._values = torch.from_numpy(values[order].astype(np.float32))
        starts = boundaries(np.bincount(rows, minlength=n_rows))[:-1]
        self._starts = torch.from_numpy(starts.astype(np.int32))

    def __matmul__(self, dense: Floats) -> Floats:
        arguments = self._columns, torch.from_numpy(dense), self._starts
        return embedding_bag(*arguments, mode="sum", per_sample_weights=self._values).numpy()


def ridge_ngrams(
    lexicon: Lexicon, shortest: int, longest: int, *, min_count: int, gain: float = 1
) -> tuple[NgramVocabulary, QuantisedVectors]:
    """The lexicon's n-grams, with vectors whose weighted sums come near ``gain`` times its own."""
    vocabulary, bags = NgramVocabulary.learn(
        lexicon.forms, shortest=shortest, longest=longest, min_count=min_count
    )
    n_ngrams = len(vocabulary)
    solution = np.zeros((n_ngrams, lexicon.width), np.float32)
    weights = bags.weights
    features = SparseMatrix(bags.words, bags.ngrams, weights, len(bags.sizes))
    transposed = SparseMatrix(bags.ngrams, bags.words, weights, n_ngrams)
    inverse = 1 / (np.bincount(bags.ngrams, weights**2, n_ngrams) + _PENALTY).astype(np.float32)

    def multiply(flat: Floats) -> Floats:
        vectors = flat.reshape(n_ngrams, -1)
        return transposed @ (features @ vectors) + _PENALTY * vectors

    for block, columns in lexicon.centred_columns() if n_ngrams else ():
        # A block of columns is solved as one system, preconditioned by its diagonal.
        targets = (transposed @ columns).ravel()
        operator = partial(LinearOperator, (len(targets),) * 2, dtype=np.float32)
        scaling = operator(lambda flat: flat.reshape(n_ngrams, -1) * inverse[:, None])
        found, _ = cg(operator(multiply), targets, M=scaling, maxiter=_ITERATIONS)
        solution[:, block] = found.reshape(n_ngrams, -1) * gain
    return vocabulary, QuantisedVectors.of(solution)
