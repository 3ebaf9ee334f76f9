"""Choosing a device, and moving batches to it."""

import os

import torch

from ..errors import SettingsError

_FIRST_WITH_MPS = "2.10"  # earlier releases lack operations that the networks use


def choose_device(name: str) -> torch.device:
    """Resolve ``auto``, ``cpu``, ``cuda`` or ``mps``. Under torchrun each process gets its GPU."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if available["mps"] and torch.__version__ < _FIRST_WITH_MPS:  # torch compares as versions
        if name == "mps":
            raise SettingsError(
                f"Training on MPS needs PyTorch {_FIRST_WITH_MPS} or later, and this is "
                f"{torch.__version__}. Upgrade it, or use --device cpu."
            )
        available["mps"] = False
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


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 on GPUs that have it; with float32's range, it needs no loss scaling."""
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return torch.autocast("cpu", enabled=False)
