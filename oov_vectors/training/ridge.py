"""Ridge regression from bags of n-grams to word vectors."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from .._util.arrays import Floats, Ints, boundaries
from ..retrieval.ngrams import NgramVocabulary
from ..retrieval.quantised import QuantisedVectors
from ..tables.lexicon import Lexicon
from ..text.spellings import Spellings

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

    def __matmul__(self, dense: Tensor) -> Tensor:
        return torch.nn.functional.embedding_bag(
            self._columns, dense, self._starts, mode="sum", per_sample_weights=self._values
        )


def ridge_ngrams(
    lexicon: Lexicon, shortest: int, longest: int, *, min_count: int, gain: float = 1
) -> tuple[NgramVocabulary, QuantisedVectors]:
    """The lexicon's n-grams, with vectors whose weighted sums come near ``gain`` times its own."""
    vocabulary, bags = NgramVocabulary.learn(
        Spellings(lexicon.forms), shortest=shortest, longest=longest, min_count=min_count
    )
    n_ngrams = len(vocabulary)
    solution = np.zeros((n_ngrams, lexicon.width), np.float32)
    weights = bags.weights
    features = SparseMatrix(bags.words, bags.ngrams, weights, len(bags.sizes))
    transposed = SparseMatrix(bags.ngrams, bags.words, weights, n_ngrams)
    diagonal = torch.from_numpy(np.bincount(bags.ngrams, weights**2, n_ngrams) + _PENALTY).float()
    for block, columns in lexicon.centred_columns() if n_ngrams else ():
        solution[:, block] = _conjugate_gradients(
            lambda x: (transposed @ (features @ x)).add_(x, alpha=_PENALTY),
            transposed @ torch.from_numpy(columns),
            diagonal[:, None],
        )
    solution *= gain
    return vocabulary, QuantisedVectors.of(solution)


def _conjugate_gradients(
    multiply: Callable[[Tensor], Tensor], residual: Tensor, diagonal: Tensor
) -> Tensor:
    """Solve ``multiply(x) = residual``, as one system, preconditioned by its diagonal."""

    def dot(left: Tensor, right: Tensor) -> float:
        return float(left.ravel() @ right.ravel())

    solution, direction = torch.zeros_like(residual), residual / diagonal
    scaled = torch.empty_like(residual)
    size = dot(residual, direction)
    for _ in range(_ITERATIONS):
        if size <= 0:
            break
        image = multiply(direction)
        step = size / dot(direction, image)
        solution.add_(direction, alpha=step)
        residual.sub_(image, alpha=step)
        torch.div(residual, diagonal, out=scaled)
        size, previous = dot(residual, scaled), size
        torch.add(scaled, direction, alpha=size / previous, out=direction)
    return solution
