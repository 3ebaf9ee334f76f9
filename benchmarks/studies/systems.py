"""Fits one of our models or a baseline, for its epochs or for a set time, without a report."""

import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from oov_vectors import Imputer
from oov_vectors.corpus.sampling import ContextSample
from oov_vectors.memory.state import Memory
from oov_vectors.models import model_class, recipe_for
from oov_vectors.models.protocol import Model
from oov_vectors.prediction.calibrating import calibrated
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.ranking import zipf_frequencies
from oov_vectors.tables.read import read_table
from oov_vectors.training.loop import Trainer
from oov_vectors.training.splits import TrainingData, split
from oov_vectors.training.stage import Stage

from ..jobs import Figures
from ..workspace import Workspace
from .baselines import BASELINES

_SHARES = {"spelling": 0.5}  # fusion leaves the other half to its second stage


@dataclass(frozen=True, kw_only=True)
class _TimedStage(Stage):
    """Its length is forecast anew at each step, so the rate reaches zero when time runs out.

    :param count_steps: How many have been taken.
    """

    deadline: float
    count_steps: Callable[[], int]
    began: float = field(default_factory=lambda: time.process_time())

    @property
    def n_steps(self) -> int:
        n_done, spent = max(self.count_steps(), 1), max(time.process_time() - self.began, 1e-6)
        return max(round(n_done * (self.deadline - self.began) / spent), n_done)

    def ends_epoch(self, step: int) -> bool:
        return super().ends_epoch(step) or step == self.n_steps


@dataclass(kw_only=True)
class TimedTrainer(Trainer):
    """:param seconds: Of CPU time from now, so that what precedes a stage counts too."""

    seconds: float
    began: float = field(default_factory=lambda: time.process_time())

    def run(self, stage: Stage) -> None:
        n_taken = 0

        def make_batch(*arguments: Any) -> tuple[Any, Any]:
            nonlocal n_taken
            n_taken += 1
            return stage.make_batch(*arguments)

        endless = replace(stage.schedule, epochs=sys.maxsize, patience=None)
        parts = vars(stage) | {"make_batch": make_batch, "schedule": endless}
        deadline = self.began + self.seconds * _SHARES.get(stage.name, 1)
        super().run(_TimedStage(**parts, deadline=deadline, count_steps=lambda: n_taken))


def system_class(name: str) -> type[Model[Any]]:
    return BASELINES.get(name) or model_class(name)


def load_table(
    table: str, workspace: Workspace, *, with_contexts: bool
) -> tuple[Lexicon, ContextSample | None]:
    sample = workspace.kept(table) if with_contexts else None
    return Lexicon.of(read_table(workspace.table(table))), sample


def train(
    name: str,
    changes: Mapping[str, Any],
    lexicon: Lexicon,
    sample: ContextSample | None,
    seconds: float | None = None,
    *,
    preset: str = "fast",
    seed: int = 0,
    fit: Callable[[TrainingData, Any, Trainer], Model[Any]] | None = None,
) -> tuple[Imputer, Figures]:
    """:param seconds: CPU time to train for, whatever the settings' epochs.
    :param fit: In place of the system's own.
    :returns: The imputer, and how its training went.
    """
    kind, data = system_class(name), split(lexicon, sample, seed=0)
    trainer = Trainer(seed) if seconds is None else TimedTrainer(seed, seconds=seconds)
    torch.manual_seed(trainer.seed)  # the baselines draw from torch's own generator
    recipe = BASELINES.get(name) or recipe_for(name)
    began = time.process_time()
    # Methods are compared as published, so only fusion has typos and phrases read for it.
    literal = {} if name == "fusion" else {"typo_odds": 0, "split_words": False}
    settings = kind.settings_class.of(preset, {**literal, **changes})
    model = (fit or recipe.fit)(data, settings, trainer)
    figures = {
        "settings": dict(changes),
        "cpu_seconds": time.process_time() - began,
        "validation": {stage["stage"]: stage["validation"] for stage in trainer.history},
    }
    listed = zipf_frequencies(lexicon.forms, "en")
    calibration = calibrated(model, data.lexicon, data.validation, "en", listed).calibration
    return Imputer(
        lexicon, recipe.refit(model, lexicon), calibration, "en", memory=Memory.empty(lexicon.width)
    ), figures
