"""Choosing a device, and how to train on it."""

import os
import re
import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Self

import torch

from ..errors import SettingsError, logger
from .failures import summary

_FIRST_WITH_MPS = "2.10"  # earlier releases lack operations that the networks use
_NAME = re.compile(r"(auto|cpu|cuda|mps)(?:(?<=cuda):(\d+))?")
_GPUS: dict[str, Any] = {"cuda": torch.cuda, "mps": torch.backends.mps}
_MPS_TURN = threading.RLock()


@dataclass(frozen=True)
class Backend:
    """A device, and all that training does differently there. A CPU can take a GPU's part.

    :param is_accelerator: Whether threads prepare the batches, gradients are dense, and torch
        draws the dropout masks.
    :param bfloat16: Whether to train in mixed precision. With float32's range, it needs no scaling.
    """

    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    is_accelerator: bool = False
    bfloat16: bool = False

    @classmethod
    def of(cls, device: torch.device) -> Self:
        if device.type != "cuda":
            return cls(device, device.type != "cpu")
        with torch.cuda.device(device):
            return cls(device, True, torch.cuda.is_bf16_supported(including_emulation=False))

    def autocast(self) -> torch.autocast:
        # torch keeps cached copies of the weights until the outermost autocast closes, and even a
        # disabled one counts. Under one, every step would see the first step's weights.
        dtype = torch.bfloat16 if self.bfloat16 else None
        return torch.autocast(self.device.type, dtype, self.bfloat16, cache_enabled=False)


def choose_device(name: str | torch.device, *, distributed: bool = False) -> torch.device:
    """Resolve ``auto``, ``cpu``, ``cuda``, ``cuda:N`` or ``mps``."""
    if not (match := _NAME.fullmatch(str(name))):
        raise SettingsError(f"There is no device {name!r}. Choose auto, cpu, cuda, cuda:N or mps.")
    kind, number = match.groups()
    if kind == "auto":
        kind = next((gpu for gpu in _GPUS if _GPUS[gpu].is_available()), "cpu")
    if kind == "cpu":
        return torch.device(kind)
    if not (obstacle := _obstacle(kind, distributed)):
        try:  # torch also calls a device available that it has no kernels or no memory for
            device = torch.device(f"cuda:{_card(number)}" if kind == "cuda" else kind)
            with exclusive(device):
                ones = torch.ones(2, 2, dtype=torch.float32, device=device)
                (ones @ ones).sum().item()
            return device
        except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
            obstacle = (
                f"PyTorch {torch.__version__} cannot use the {kind.upper()} device "
                f"({summary(error)}). Check that it is free, and that this build supports it"
            )
    # The other processes of a job may have cards that work, and would wait for this one.
    if name != "auto" or (distributed and kind == "cuda"):
        raise SettingsError(f"{obstacle}, or use --device cpu.")
    logger.warning("Using the CPU. %s.", obstacle)
    return torch.device("cpu")


def exclusive(device: torch.device) -> AbstractContextManager[object]:
    """Wait for other threads to leave MPS, where two at once can abort the process."""
    return _MPS_TURN if device.type == "mps" else nullcontext()


def _obstacle(kind: str, distributed: bool) -> str | None:
    version = torch.__version__
    if not _GPUS[kind].is_available():
        return f"PyTorch {version} finds no {kind.upper()} device. Install a build for your GPU"
    if kind == "mps" and version < _FIRST_WITH_MPS:  # torch compares as versions
        return f"MPS needs PyTorch {_FIRST_WITH_MPS} or later, and this is {version}. Upgrade it"
    if kind == "mps" and distributed:
        return "Processes cannot share gradients on MPS. Fit without torchrun"
    return None


def _card(named: str | None) -> int:
    """The one that is named, or that the caller has made current, or that is this process's."""
    rank, n_cards = int(os.environ.get("LOCAL_RANK", 0)), torch.cuda.device_count()
    card = int(named) if named else torch.cuda.current_device() or rank
    if card >= n_cards:
        remedy = "Choose one of those." if named else "Start at most one process for each card."
        asked = f"cuda:{card}" if named else f"LOCAL_RANK {rank}"
        raise SettingsError(
            f"There is no card for {asked}: PyTorch finds {n_cards}, numbered from 0. {remedy}"
        )
    return card
