"""Large tables of derived vectors: the means of groups of words, and bytes to keep them in."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._util.arrays import Arrays, Floats, Ints
from .._util.rows import group_sums
from ..tables.lexicon import Lexicon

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


def group_means(lexicon: Lexicon, groups: Ints, words: Ints, n_groups: int) -> Floats:
    """Centred means, of shape ``(n_groups, width)``; zeros for an empty group.

    :param groups: With ``words``, the distinct pairs of a group and a member.
    """
    sizes = np.bincount(groups, minlength=n_groups)
    shares = (1 / sizes[groups]).astype(np.float32)
    means = group_sums(lexicon.table.vectors, groups, n_groups, shares, lexicon.rows[words])
    means -= lexicon.mean
    means *= (sizes[:, None] > 0) / np.float32(lexicon.scale)
    return means
