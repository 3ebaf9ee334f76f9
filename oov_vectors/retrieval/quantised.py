"""Large tables of learnt vectors, at a quarter of their size."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from .._util.arrays import Arrays, Floats
from ..models.dual import Dual, floats, like, look_up
from ..models.networks import shared_tensor

_BLOCK = 16_384


class QuantisedVectors(nn.Module):
    """Frozen vectors as bytes, with a scale for each. A network moves them, but does not save them.

    :param codes: int8, shape ``(n_vectors, width)``.
    :param scales: Shape ``(n_vectors,)``.
    """

    codes: Tensor
    scales: Tensor

    def __init__(self, codes: Tensor, scales: Tensor) -> None:
        super().__init__()
        self.register_buffer("codes", codes, persistent=False)
        self.register_buffer("scales", scales, persistent=False)

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        codes, scales = torch.empty(vectors.shape, dtype=torch.int8), torch.empty(len(vectors))
        for start in range(0, len(vectors), _BLOCK):
            part = slice(start, start + _BLOCK)
            block = torch.from_numpy(vectors[part])
            scales[part] = block.abs().amax(1).clamp(min=1e-12) / 127
            codes[part] = (block / scales[part, None]).round_()
        return cls(codes, scales)

    def forward(self, ids: Dual) -> Dual:
        """:returns: Shape ``(*ids.shape, width)``."""
        vectors = floats(look_up(self.codes, ids))
        vectors *= like(ids, self.scales)[ids, None]
        return vectors

    def to_arrays(self) -> Arrays:
        return {"codes": self.codes.cpu().numpy(), "scales": self.scales.cpu().numpy()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(shared_tensor(arrays["codes"]), shared_tensor(np.asarray(arrays["scales"])))
