"""Building, restoring and running a network on arrays."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from .._util.arrays import Arrays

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
        return type(outputs)(*(o if o is None else o.cpu().numpy() for o in outputs))

    if os.getpid() == _FIRST_PROCESS:
        return run()
    # OpenMP's workers do not survive a fork, and the thread that had them would wait for ever.
    # A new thread starts workers of its own.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run).result()
