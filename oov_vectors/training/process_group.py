"""The processes that torchrun starts to train one model together."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from inspect import signature
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from ..errors import SettingsError

_T = TypeVar("_T")


@dataclass(frozen=True)
class ProcessGroup:
    """This process's place among those that train. Alone, every method does nothing."""

    rank: int = 0
    size: int = 1

    def wrap(self, network: nn.Module, device: torch.device) -> nn.Module:
        """Average the network's gradients over the group."""
        if self.size == 1:
            return network
        # The table is a buffer, and may be read-only: no process may write another's over it.
        buffers: dict[str, Any] = {"broadcast_buffers": False}
        if "forward_sync_buffers" in signature(DistributedDataParallel).parameters:  # torch 2.13
            buffers = {"forward_sync_buffers": False, "init_sync": False}
            for parameter in network.parameters():
                dist.broadcast(parameter.data, 0)
        return DistributedDataParallel(
            network,
            device_ids=[device] if device.type == "cuda" else None,
            find_unused_parameters=True,  # a batch may lack sentences or n-grams
            **buffers,
        )

    def leaders(self, value: _T) -> _T:
        """The first process's value."""
        box = [value]
        if self.size > 1:
            dist.broadcast_object_list(box)
        return box[0]

    def mean(self, value: torch.Tensor) -> torch.Tensor:
        if self.size > 1:
            dist.all_reduce(value)
        return value / self.size

    def share_statistics(self, network: nn.Module) -> None:
        """Give everyone the first process's batch-norm statistics, which gradients do not carry."""
        for module in network.modules():
            if self.size > 1 and isinstance(module, nn.BatchNorm1d):
                for buffer in module.buffers():
                    dist.broadcast(buffer, 0)


@contextmanager
def join_process_group(device: torch.device) -> Iterator[ProcessGroup]:
    """Use the caller's process group, or else connect to the others that torchrun started."""
    is_ours = not dist.is_initialized()
    if is_ours and "RANK" not in os.environ:
        raise SettingsError("A distributed fit needs other processes. Start it with torchrun.")
    if is_ours:
        backend = "nccl" if device.type == "cuda" else "gloo"
        dist.init_process_group(backend, timeout=timedelta(hours=2))
    try:
        yield ProcessGroup(dist.get_rank(), dist.get_world_size())
    finally:
        if is_ours:
            dist.destroy_process_group()
