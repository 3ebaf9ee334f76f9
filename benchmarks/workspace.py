"""Where a run's inputs are, and where its tables, models and results go."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PIPELINES = {
    "en-lg": "en_core_web_lg",
    "en-md": "en_core_web_md",
    "de-lg": "de_core_news_lg",
    "es-md": "es_core_news_md",
    "ru-lg": "ru_core_news_lg",
}


@dataclass(frozen=True)
class Workspace:
    """:param pipelines: The name or the folder of each of ``PIPELINES``.
    :param dev: Whether to use the tuning split instead of the test split.
    """

    pipelines: Mapping[str, str]
    data: Path
    folder: Path
    dev: bool = False

    @property
    def source(self) -> str:
        """The pipeline whose table everything starts from."""
        return self.pipelines["en-lg"]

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

    def keep(self, name: str, made: object) -> None:
        """For later jobs."""
        (self.folder / f"{name}.pickle").write_bytes(pickle.dumps(made))

    def kept(self, name: str) -> Any:
        return pickle.loads((self.folder / f"{name}.pickle").read_bytes())

    def model(self, name: str) -> Path:
        return self.folder / "models" / name

    def documents(self, field: str) -> Path:
        return self.data / "domains" / field / "documents.jsonl.gz"

    def labelled(self, folder: str, split: str) -> Path | None:
        """A labelled data set's ``train``, ``dev`` or ``test`` file, if it has one."""
        if split == "test" and self.dev:
            split = "dev"
        return next((self.data / folder).glob(f"{split}.*"), None)
