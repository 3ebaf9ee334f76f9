"""Ridge regression from bags of n-grams to word vectors."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from .._util.arrays import Floats, Ints, boundaries
from ..retrieval.ngrams import Bags
from ..tables.lexicon import Lexicon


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


def solve_ridge(
    bags: Bags, n_ngrams: int, lexicon: Lexicon, *, penalty: float, iterations: int
) -> Floats:
    """N-gram vectors whose weighted sums come near the lexicon's. Shape ``(n_ngrams, width)``."""
    solution = np.zeros((n_ngrams, lexicon.width), np.float32)
    if not len(bags.words):
        return solution
    weights = bags.weights
    features = SparseMatrix(bags.words, bags.ngrams, weights, len(bags.sizes))
    transposed = SparseMatrix(bags.ngrams, bags.words, weights, n_ngrams)
    diagonal = torch.from_numpy(np.bincount(bags.ngrams, weights**2, n_ngrams) + penalty).float()
    for block, columns in lexicon.centred_columns():
        solution[:, block] = _conjugate_gradients(
            lambda x: (transposed @ (features @ x)).add_(x, alpha=penalty),
            transposed @ torch.from_numpy(columns),
            diagonal[:, None],
            iterations,
        )
    return solution


def _conjugate_gradients(
    multiply: Callable[[Tensor], Tensor], residual: Tensor, diagonal: Tensor, iterations: int
) -> Tensor:
    """Solve ``multiply(x) = residual``, as one system, preconditioned by its diagonal."""

    def dot(left: Tensor, right: Tensor) -> float:
        return float(left.ravel() @ right.ravel())

    solution, direction = torch.zeros_like(residual), residual / diagonal
    scaled = torch.empty_like(residual)
    size = dot(residual, direction)
    for _ in range(iterations):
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
