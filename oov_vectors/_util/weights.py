"""A small network's weights, for answering without torch."""

from pathlib import Path
from typing import Self

import numpy as np

from .arrays import Floats


class Weights(dict[str, Floats]):
    """Arrays under the names that torch's ``state_dict`` gives them."""

    @classmethod
    def read(cls, path: Path) -> Self:
        from safetensors.numpy import load_file

        return cls({name: array.astype(np.float32) for name, array in load_file(path).items()})

    def linear(self, name: str, inputs: Floats) -> Floats:
        """``nn.Linear``, over the last axis."""
        weight = self[f"{name}.weight"]
        rows = inputs.reshape(-1, weight.shape[1])  # one product, not one for each word
        outputs = rows @ weight.T
        if (bias := self.get(f"{name}.bias")) is not None:
            outputs += bias
        return outputs.reshape(*inputs.shape[:-1], len(weight))


def relu(values: Floats) -> Floats:
    return np.asarray(np.maximum(values, 0))
