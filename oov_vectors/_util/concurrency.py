"""How much work to have under way."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .packages import is_installed

TASKS_PER_WORKER = 2


def n_cores() -> int:
    """This process's share of those that its container and its torchrun job may use."""
    if not is_installed("loky"):
        return 1
    from loky import cpu_count

    return max(int(cpu_count()) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)


def in_order(futures: Iterable[Any], count_workers: Callable[[], int]) -> Iterator[Any]:
    """Their results. Futures are drawn only as needed to keep the workers busy, who may change."""
    waiting = deque[Any]()
    for future in futures:
        waiting.append(future)
        while len(waiting) > TASKS_PER_WORKER * max(count_workers(), 1):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()
