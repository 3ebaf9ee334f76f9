"""Large tables of learnt vectors, at a quarter of their size."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._util.arrays import Arrays, Floats, Ints

_BLOCK = 16_384


@dataclass(frozen=True, eq=False)
class QuantisedVectors:
    """Vectors as bytes, with a scale for each.

    :param codes: int8, shape ``(n_vectors, width)``.
    :param scales: Shape ``(n_vectors,)``.
    """

    codes: Ints
    scales: Floats

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        codes, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
        for start in range(0, len(vectors), _BLOCK):
            part = slice(start, start + _BLOCK)
            scales[part] = np.abs(vectors[part]).max(1).clip(min=1e-12) / 127
            codes[part] = np.rint(vectors[part] / scales[part, None])
        return cls(codes, scales)

    def __getitem__(self, ids: Ints) -> Floats:
        """float32, shape ``(*ids.shape, width)``."""
        vectors = self.codes.take(ids, 0).astype(np.float32)
        vectors *= self.scales.take(ids)[..., None]
        return vectors

    def to_arrays(self) -> Arrays:
        return {"codes": self.codes, "scales": self.scales}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["codes"], arrays["scales"])
