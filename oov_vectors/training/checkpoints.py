"""Training state on disk, from which an interrupted fit goes on."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import OutputError, TrainingError
from ..io.atomic import staged

_SUFFIX = ".checkpoint"


@dataclass(frozen=True)
class Checkpoints:
    """One file for each stage of one fit.

    :param run: A digest of the fit's data and settings, which a checkpoint must match.
    :param resume: Whether to read the checkpoints that are there.
    """

    folder: Path
    run: str
    resume: bool = False
    seconds_between: float = 60

    def save(self, stage: str, state: dict[str, Any]) -> None:
        import torch  # here, since the command looks for checkpoints even where torch is lacking

        with staged(self._path(stage)) as draft:
            try:
                torch.save({"run": self.run, **state}, draft)
            except RuntimeError as error:  # torch's word for a full disk
                raise OutputError(
                    f"Cannot write a checkpoint in {self.folder}. Free some space, and resume."
                ) from error

    def load(self, stage: str) -> dict[str, Any] | None:
        import torch

        path = self._path(stage)
        if not (self.resume and path.exists()):
            return None
        try:
            state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
            raise TrainingError(f"{path} is damaged. Delete it, and fit again.") from error
        if state.pop("run") != self.run:
            raise TrainingError(
                f"{path} comes from a fit with another table, corpus, seed or settings, or "
                "from another version. "
                f"Repeat that command with --resume, or delete {self.folder} to start afresh."
            )
        return state

    def _path(self, stage: str) -> Path:
        return self.folder / f"{stage}{_SUFFIX}"


def has_checkpoints(folder: Path) -> bool:
    return any(folder.glob(f"*{_SUFFIX}"))


def discard_checkpoints(folder: Path) -> None:
    """Remove a fit's checkpoints, and their folder if it holds nothing else."""
    for path in folder.glob(f"*{_SUFFIX}"):
        path.unlink()
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
