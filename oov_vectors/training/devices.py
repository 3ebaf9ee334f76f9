"""Choosing a device, and how to train on it."""

import os
import re
from dataclasses import dataclass, field
from typing import Self

import torch

from ..errors import SettingsError

_FIRST_WITH_MPS = "2.10"  # earlier releases lack operations that the networks use
_NAME = re.compile(r"(auto|cpu|cuda|mps)(?:(?<=cuda):(\d+))?")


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
        usable = (k for k in ("cuda", "mps") if not _obstacle(k, distributed))
        kind = next(usable, "cpu")
    if obstacle := _obstacle(kind, distributed):
        raise SettingsError(obstacle)
    return torch.device(kind, _card(number)) if kind == "cuda" else torch.device(kind)


def _obstacle(kind: str, distributed: bool) -> str | None:
    if kind != "cpu" and not (torch.cuda if kind == "cuda" else torch.backends.mps).is_available():
        return (
            f"PyTorch {torch.__version__} finds no {kind.upper()} device on this machine. "
            "Use --device cpu, or install a build of PyTorch for your GPU."
        )
    if kind == "mps" and torch.__version__ < _FIRST_WITH_MPS:  # torch compares as versions
        return (
            f"Training on MPS needs PyTorch {_FIRST_WITH_MPS} or later, and this is "
            f"{torch.__version__}. Upgrade it, or use --device cpu."
        )
    if kind == "mps" and distributed:
        return "Processes cannot share gradients on MPS. Fit without torchrun, or use --device cpu."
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
