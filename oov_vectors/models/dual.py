"""Layers and operations that take a tensor or an array, and answer in kind.

An operation costs torch several times as much to start as it does numpy, and for a few words that
is most of the time. A network built from these has one definition, and can run on either.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

Dual: TypeAlias = Any
"""A tensor, or an array if the network is on the CPU and no gradient is needed."""


def is_array(values: Dual) -> bool:
    return isinstance(values, np.ndarray)


def library(values: Dual) -> Any:
    """numpy or torch, for a function that has the same name and meaning in both."""
    return np if is_array(values) else torch


def like(values: Dual, weights: Tensor) -> Dual:
    """The weights in the kind that ``values`` is, without a copy."""
    return weights.data.numpy() if is_array(values) else weights


def look_up(table: Tensor, ids: Dual) -> Dual:
    """A copy of the table's rows. Shape ``(*ids.shape, width)``."""
    return like(ids, table)[ids] if is_array(ids) else nn.functional.embedding(ids, table)


def floats(values: Dual) -> Dual:
    return values.astype(np.float32, copy=False) if is_array(values) else values.float()


def detached(values: Dual) -> Dual:
    return values if is_array(values) else values.detach()


def cat(parts: Sequence[Dual], axis: int) -> Dual:
    return np.concatenate(parts, axis) if is_array(parts[0]) else torch.cat(list(parts), axis)


def relu(values: Dual) -> Dual:
    return np.maximum(values, 0) if is_array(values) else values.relu()


def sigmoid(values: Dual) -> Dual:
    return (1 + np.tanh(values / 2)) / 2 if is_array(values) else values.sigmoid()


def softmax(values: Dual) -> Dual:
    """Over the last axis."""
    if not is_array(values):
        return values.softmax(-1)
    odds = np.exp(values - values.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def norms(vectors: Dual) -> Dual:
    """From shape ``(..., width)`` to ``(..., 1)``."""
    if is_array(vectors):
        return np.sqrt((vectors * vectors).sum(-1, keepdims=True))
    return torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)


class Linear(nn.Linear):
    def forward(self, input: Dual) -> Dual:
        if is_array(input):
            return input @ like(input, self.weight).T + like(input, self.bias)
        return super().forward(input)


class ReLU(nn.Module):
    def forward(self, input: Dual) -> Dual:
        return relu(input)


class EmbeddingSum(nn.Embedding):
    def forward(self, input: Dual) -> Dual:
        """From ids of shape ``(..., n_ids)`` to the sums of their rows, ``(..., width)``."""
        if is_array(input):
            return look_up(self.weight, input).sum(-2)
        sums = nn.functional.embedding_bag(input.flatten(0, -2), self.weight, mode="sum")
        return sums.unflatten(0, input.shape[:-1])
