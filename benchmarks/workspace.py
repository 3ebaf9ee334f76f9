"""Where a run's inputs are, and where its tables, models and results go."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workspace:
    """:param source: The table that everything starts from.
    :param dev: Whether to use the tuning split instead of the test split.
    """

    source: str
    data: Path
    folder: Path
    dev: bool = False

    @property
    def corpus(self) -> Path:
        return self.data / "corpus"

    @property
    def results(self) -> Path:
        return self.folder / "results"

    def result(self, job: str) -> Path:
        return self.results / f"{job}.json"

    def table(self, name: str) -> Path:
        return self.folder / "tables" / f"{name}.kv"

    def contexts(self, name: str) -> Path:
        """What was drawn from the corpus for a table, or for the test words."""
        return self.folder / "contexts" / f"{name}.pickle"

    def model(self, name: str) -> Path:
        return self.folder / "models" / name

    def labelled(self, folder: str, split: str) -> Path | None:
        """A labelled data set's ``train``, ``dev`` or ``test`` file, if it has one."""
        if split == "test" and self.dev:
            split = "dev"
        return next((self.data / folder).glob(f"{split}.*"), None)
