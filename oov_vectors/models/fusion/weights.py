"""A trained network's weights, and the few layers that answering needs, on numpy alone."""

import numpy as np

from ..._util.arrays import Floats


class Weights(dict[str, Floats]):
    """Arrays under the names that torch's ``state_dict`` gives them."""

    def linear(self, name: str, inputs: Floats) -> Floats:
        """``nn.Linear``, over the last axis."""
        weight = self[f"{name}.weight"]
        rows = inputs.reshape(-1, weight.shape[1])  # one product, not one for each word
        outputs = rows @ weight.T
        if (bias := self.get(f"{name}.bias")) is not None:
            outputs += bias
        return outputs.reshape(*inputs.shape[:-1], len(weight))

    def mlp(self, name: str, inputs: Floats) -> Floats:
        """``nn.Sequential(nn.Linear, nn.ReLU, nn.Linear)``."""
        return self.linear(f"{name}.2", relu(self.linear(f"{name}.0", inputs)))


def relu(values: Floats) -> Floats:
    return np.asarray(np.maximum(values, 0))


def sigmoid(values: Floats) -> Floats:
    return np.asarray((1 + np.tanh(values / 2)) / 2)


def cat(parts: list[Floats]) -> Floats:
    """Join along the last axis, as float32."""
    return np.concatenate(parts, -1, dtype=np.float32)
