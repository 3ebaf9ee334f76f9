"""Choosing a device, and moving batches to it."""

import os
from typing import TypeVar, cast

import numpy as np
import torch

from ..errors import SettingsError

_T = TypeVar("_T")


def choose_device(name: str) -> torch.device:
    """Resolve ``auto``, ``cpu``, ``cuda`` or ``mps``. Under torchrun each process gets its GPU."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(kind for kind, present in available.items() if present)
    if name not in available:
        raise SettingsError(f"There is no device {name!r}. Choose auto, cpu, cuda or mps.")
    if not available[name]:
        raise SettingsError(
            f"PyTorch {torch.__version__} finds no {name.upper()} device on this machine. "
            "Use --device cpu, or install a build of PyTorch for your GPU."
        )
    if name == "cuda":
        return torch.device(name, int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device(name)


def to_device(batch: _T, device: torch.device) -> _T:
    """Turn the arrays and tensors in nested named tuples into tensors on a device."""
    if isinstance(batch, tuple):
        return type(batch)(*(to_device(item, device) for item in batch))
    if isinstance(batch, np.ndarray):
        dtype = torch.float32 if batch.dtype.kind == "f" else None
        return cast(_T, torch.as_tensor(batch, dtype=dtype, device=device))
    return cast(_T, batch.to(device)) if isinstance(batch, torch.Tensor) else batch


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on GPUs that have it; with float32's range, it needs no loss scaling."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return torch.autocast("cpu", enabled=False)
