"""A stage of training: what a model hands to the loop, and Adam on its schedule."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .._util.arrays import Floats, Ints
from ..settings import Decay

_WARM_UP = 0.03
_PLATEAU_PATIENCE = 4
_PLATEAU_THRESHOLD = 1e-3


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How long and how fast to learn, with Adam.

    :param batch_size: Examples per step, shared among all processes.
    :param decay: ``linear`` warms the rate up and runs it down to zero; ``plateau`` halves it
        when validation has not gained for five epochs.
    :param patience: Stop after this many epochs without a better validation score.
    :param accumulate: Batches whose gradients are summed for one update.
    """

    epochs: int
    batch_size: int
    learning_rate: float
    decay: Decay = "linear"
    patience: int | None = None
    accumulate: int = 1
    weight_decay: float = 0.0
    epsilon: float = 1e-8


@dataclass(frozen=True, kw_only=True)
class Stage:
    """:param name: What is learnt, in a word.
    :param make_batch: From example numbers to the network's input and the targets. It takes all
        its randomness from the generator, which is what lets a fit resume exactly.
    :param loss: Of the network's output and the targets.
    :param validate: The network's present score on held-out words; higher is better.
    """

    name: str
    network: nn.Module
    n_examples: int
    make_batch: Callable[[Ints, np.random.Generator], tuple[Any, Any]]
    loss: Callable[[Any, Any], Tensor]
    validate: Callable[[], float]
    schedule: Schedule

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self.n_examples / self.schedule.batch_size)

    @property
    def n_steps(self) -> int:
        return self.schedule.epochs * self.steps_per_epoch

    def ends_epoch(self, step: int) -> bool:
        return step % self.steps_per_epoch == 0


def epochs_for(n_examples: int, *, budget: int, at_most: int) -> int:
    """Enough epochs to see about ``budget`` examples, so that a small table gets more passes."""
    return min(max(round(budget / n_examples), 1), at_most)


def fitting_scale(outputs: Floats, targets: Floats) -> float:
    """Midway between the scale with the least error and that of a typical centred row.

    At the former, estimates lie so near the table's mean that they all have the same neighbours.
    """
    power = max(float((outputs**2).sum(1).mean()), 1e-12)
    least_squares = max(float((outputs * targets).sum(1).mean()) / power, 0)
    return math.sqrt(least_squares / math.sqrt(power))


class Optimiser:
    """Updates a stage's network. The rate follows from the step and the scores so far."""

    def __init__(self, stage: Stage) -> None:
        self._stage, schedule = stage, stage.schedule
        modules = stage.network.modules()
        sparse = [m.weight for m in modules if isinstance(m, nn.EmbeddingBag) and m.sparse]
        dense = [p for p in stage.network.parameters() if all(p is not s for s in sparse)]
        self._parts: list[torch.optim.Optimizer] = []
        if sparse:
            self._parts.append(torch.optim.SparseAdam(sparse, eps=schedule.epsilon))
        if dense:
            self._parts.append(
                torch.optim.AdamW(
                    dense, eps=schedule.epsilon, weight_decay=schedule.weight_decay, fused=True
                )
            )

    def update(self, step: int, scores: list[float]) -> None:
        rate = self._stage.schedule.learning_rate * self._rate_factor(step, scores)
        for part in self._parts:
            part.param_groups[0]["lr"] = rate
            part.step()
            part.zero_grad()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, state: list[dict[str, Any]]) -> None:
        """Only the moments are read, since another device may have had the other kind of Adam."""
        moments = (
            saved["state"].get(number)
            for saved in state
            for number in saved["param_groups"][0]["params"]
        )
        for part in self._parts:
            groups = part.state_dict()["param_groups"]
            ours = zip(groups[0]["params"], moments, strict=False)
            restored = {n: saved | {"step": int(saved["step"])} for n, saved in ours if saved}
            part.load_state_dict({"state": restored, "param_groups": groups})

    def _rate_factor(self, step: int, scores: list[float]) -> float:
        match self._stage.schedule.decay:
            case "constant":
                return 1.0
            case "linear":
                done = (step + 0.5) / self._stage.n_steps
                return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            case "plateau":
                return 0.5 ** _count_plateaus(scores)


def _count_plateaus(scores: list[float]) -> int:
    best, waited, plateaus = float("-inf"), 0, 0
    for score in scores:
        best, waited = (score, 0) if score > best + _PLATEAU_THRESHOLD else (best, waited + 1)
        if waited > _PLATEAU_PATIENCE:
            waited, plateaus = 0, plateaus + 1
    return plateaus
