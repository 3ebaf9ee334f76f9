"""What the models' networks share."""

import math
import os
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .._util.arrays import Arrays
from ..tables.lexicon import Lexicon
from ..training.devices import to_device
from .dual import Dual, floats, like, look_up

_Network = TypeVar("_Network", bound=nn.Module)

if hasattr(os, "register_at_fork"):
    # OpenMP's threads do not survive a fork, and a child that waits for them hangs.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def shared_tensor(array: NDArray[Any]) -> Tensor:
    """A tensor on the array's own memory, which may be read-only: never write to it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        return torch.from_numpy(array)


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

    def forward(self, ids: Dual) -> Dual:
        """:returns: Shape ``(*ids.shape, width)``. An id of -1 gives some row: mask it."""
        vectors = floats(look_up(self.table, like(ids, self.rows)[ids]))
        vectors -= like(ids, self.mean)
        vectors /= self.scale
        return vectors


class Dropout(nn.Dropout):
    """Dropout whose masks cost a tenth as much on a CPU, where torch draws each bit singly."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.device.type == "cpu"):
            return super().forward(input)
        rng = np.random.default_rng(int(torch.randint(2**62, ())))
        draws = rng.bit_generator.random_raw(input.numel() // 4 + 1).view(np.uint16)[
            : input.numel()
        ]
        mask = (draws >= round(self.p * 2**16)) * np.float32(1 / (1 - self.p))
        return input * torch.from_numpy(mask).view(input.shape)


def infer(network: nn.Module, batch: Any) -> Any:
    """Run a network wherever it is, and return its named tuple of outputs as arrays."""
    with torch.inference_mode():
        outputs = network(to_device(batch, next(network.parameters()).device))
    return type(outputs)(*(output.cpu().numpy() for output in outputs))


def weights_of(network: nn.Module) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def restored(build: Callable[[], _Network], weights: Arrays) -> _Network:
    """A network with saved weights, built without disturbing the caller's random numbers."""
    with torch.random.fork_rng(devices=[]):
        network = build()
    network.load_state_dict({name: shared_tensor(array) for name, array in weights.items()})
    return network.eval()


def sinusoids(n_positions: int, width: int) -> Tensor:
    """The fixed position encoding of Vaswani et al. Shape ``(n_positions, width)``."""
    dimensions = torch.arange(width)
    frequencies = 10_000 ** (-(dimensions - dimensions % 2) / width)
    return torch.sin(
        torch.arange(n_positions)[:, None] * frequencies + dimensions % 2 * math.pi / 2
    )


def cosine_loss(estimates: Tensor, targets: Tensor) -> Tensor:
    """One minus the mean cosine. Both have shape ``(n_words, width)``."""
    return 1 - torch.cosine_similarity(estimates.float(), targets).mean()
