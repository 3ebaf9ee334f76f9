"""What the models' torch networks share. None of it reads or changes torch's global state."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding
from torch.overrides import TorchFunctionMode

from .._util.arrays import Arrays
from ..retrieval.quantised import QuantisedVectors
from ..tables.lexicon import Lexicon

_T = TypeVar("_T")
_Network = TypeVar("_Network", bound=nn.Module)

_FIRST_PROCESS = os.getpid()
_FACTORIES = {torch.empty, torch.zeros, torch.ones, torch.randn}
_DRAWS = {torch.randn, Tensor.uniform_, Tensor.normal_}
_DRAWS |= {nn.init.uniform_, nn.init.normal_, nn.init.kaiming_uniform_}


class Initialising(TorchFunctionMode):
    """Networks built under this are float32, on the CPU, and drawn from a generator of their own.

    torch's layers take none as an argument. A mode reaches them, and holds in one thread only.
    """

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._generator = torch.Generator().manual_seed(seed)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        options = dict(kwargs or {})
        if func in _DRAWS:
            options["generator"] = self._generator
        if func in _FACTORIES:
            options |= {"dtype": options.get("dtype") or torch.float32, "device": "cpu"}
        return func(*args, **options)


def restored(build: Callable[[], _Network], weights: Arrays) -> _Network:
    """A network with saved weights."""
    with Initialising(seed=0):
        network = build()
    network.load_state_dict({name: shared_tensor(array) for name, array in weights.items()})
    return network.eval()


def weights_of(network: nn.Module) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def shared_tensor(array: NDArray[Any]) -> Tensor:
    """A tensor on the array's own memory, which may be read-only: never write to it."""
    # torch warns of read-only arrays, and the filter that would silence it is the whole process's.
    interface = {**array.__array_interface__, "data": (array.ctypes.data, False)}
    return torch.from_numpy(np.asarray(SimpleNamespace(__array_interface__=interface, owner=array)))


def to_device(batch: _T, device: torch.device) -> _T:
    """Turn the arrays and tensors in nested named tuples into tensors on a device."""
    if isinstance(batch, tuple):
        return type(batch)(*(to_device(item, device) for item in batch))
    if isinstance(batch, np.ndarray):
        dtype = torch.float32 if batch.dtype.kind == "f" else None
        return cast(_T, torch.as_tensor(batch, dtype=dtype, device=device))
    return cast(_T, batch.to(device)) if isinstance(batch, Tensor) else batch


def infer(network: nn.Module, batch: Any, method: Callable[[Any], Any] | None = None) -> Any:
    """Run a network, or one of its methods, and return its named tuple of outputs as arrays."""

    def run() -> Any:
        with torch.inference_mode(), torch.autocast("cpu", enabled=False):
            outputs = (method or network)(to_device(batch, next(network.parameters()).device))
        return type(outputs)(*(output.cpu().numpy() for output in outputs))

    if os.getpid() == _FIRST_PROCESS:
        return run()
    # OpenMP's workers do not survive a fork, and the thread that had them would wait for ever.
    # A new thread starts workers of its own.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run).result()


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
