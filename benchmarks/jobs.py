"""A unit of work that is run whole or not at all, and the JSON file of its result."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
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


class MissingResult(LookupError):
    pass


@dataclass(frozen=True)
class Results:
    folder: Path

    def __getitem__(self, job: str) -> Figures:
        try:
            return _read(self.folder / f"{job}.json")["figures"]
        except FileNotFoundError:
            raise MissingResult(job) from None

    def records(self) -> dict[str, dict[str, Any]]:
        """Each job's figures, with how they were measured."""
        return {
            path.relative_to(self.folder).with_suffix("").as_posix(): _read(path)
            for path in sorted(self.folder.rglob("*.json"))
        }


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
