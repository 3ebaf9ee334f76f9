"""Layers and a loss."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from ..retrieval.quantised import QuantisedVectors
from ..tables.lexicon import Lexicon
from .running import shared_tensor


class Rows(nn.Module):
    """The lexicon's centred vectors. They move to a device with a network, but are not saved."""

    table: Tensor
    rows: Tensor
    mean: Tensor

    def __init__(self, lexicon: Lexicon) -> None:
        super().__init__()
        self.scale = lexicon.scale
        table = shared_tensor(lexicon.table.vectors)
        if table.dtype == torch.float64 and torch.backends.mps.is_available():
            table = table.float()  # MPS has no float64
        self.register_buffer("table", table, persistent=False)
        self.register_buffer("rows", shared_tensor(lexicon.rows), persistent=False)
        self.register_buffer("mean", shared_tensor(lexicon.mean), persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        """:returns: Shape ``(*ids.shape, width)``. An id of -1 gives some row: mask it."""
        return embedding(self.rows[ids], self.table).float().sub_(self.mean).div_(self.scale)


class QuantisedEmbedding(nn.Module):
    """Frozen vectors. They move to a device with a network, but are not saved."""

    codes: Tensor
    scales: Tensor

    def __init__(self, vectors: QuantisedVectors) -> None:
        super().__init__()
        self.register_buffer("codes", shared_tensor(vectors.codes), persistent=False)
        self.register_buffer("scales", shared_tensor(vectors.scales), persistent=False)

    def forward(self, ids: Tensor) -> Tensor:
        """:returns: Shape ``(*ids.shape, width)``."""
        return embedding(ids, self.codes).float().mul_(self.scales[ids, None])


class Dropout(nn.Module):
    """Dropout that draws from ``rng``, which the training loop replaces at every step."""

    rng: np.random.Generator | torch.Generator

    def __init__(self, probability: float) -> None:
        super().__init__()
        self.probability, self.rng = probability, np.random.default_rng(0)

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.probability):
            return values
        gain, size = 1 / (1 - self.probability), values.numel()
        if isinstance(self.rng, np.random.Generator):  # on a CPU, torch takes ten times as long
            draws = self.rng.bit_generator.random_raw(size // 4 + 1).view(np.uint16)[:size]
            mask = (draws >= round(self.probability * 2**16)) * np.float32(gain)
            return values * torch.from_numpy(mask).view(values.shape)
        kept = torch.empty_like(values).bernoulli_(1 - self.probability, generator=self.rng)
        return values * kept.mul_(gain)


def sinusoids(n_positions: int, width: int) -> Tensor:
    """The fixed position encoding of Vaswani et al. Shape ``(n_positions, width)``."""
    dimensions = np.arange(width)
    frequencies = 10_000 ** (-(dimensions - dimensions % 2) / width)
    angles = np.outer(np.arange(n_positions), frequencies) + dimensions % 2 * math.pi / 2
    return torch.from_numpy(np.sin(angles).astype(np.float32))


def cosine_loss(estimates: Tensor, targets: Tensor) -> Tensor:
    """One minus the mean cosine. Both have shape ``(n_words, width)``."""
    return 1 - torch.cosine_similarity(estimates.float(), targets).mean()
