"""The published results: a JSON file for each job."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .jobs import Figures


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
