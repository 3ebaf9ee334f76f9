"""Training for a set time instead of a set number of epochs."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from oov_vectors.training.loop import Trainer
from oov_vectors.training.stage import Stage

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
