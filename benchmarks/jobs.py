"""A unit of work that is run whole or not at all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from .workspace import Workspace

Figures: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """:param name: Also the path of its result.
    :param needs: The jobs whose files it reads.
    :param alone: Whether it measures wall time, so that nothing else may run beside it.
    """

    name: str
    run: Callable[[Workspace], Figures]
    needs: tuple[str, ...] = ()
    seed: int = 0
    alone: bool = False
