"""A device's failures, which torch and CuPy tell from bugs only by their words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import TrainingError

_NO_MEMORY = re.compile("out ?of ?memory|alloc_failed|invalid buffer size|CPUAllocator", re.I)
_FAULT = re.compile("(CUDA|cuDNN|HIP) error|AcceleratorError")


@contextmanager
def device_failures(to_save_memory: str) -> Iterator[None]:
    """Turn them into errors that name a remedy."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if _NO_MEMORY.search(repr(error)):
            message = f"The device ran out of memory. {to_save_memory}, or use another --device."
        elif _FAULT.search(repr(error)):
            message = f"The device failed ({summary(error)}). Try again, or use --device cpu."
        else:
            raise
        raise TrainingError(message) from error


def summary(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")
