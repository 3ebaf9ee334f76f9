"""What a model hands to the training loop, and the arithmetic of its schedule and scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor, nn

from .._util.arrays import Floats, Ints
from ..settings import Decay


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
    """One stage of training.

    :param name: What is learnt, in a word.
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
