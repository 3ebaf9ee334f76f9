"""The one training loop."""

import copy
import math
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import TrainingError
from ..progress import Progress
from .checkpoints import Checkpoints
from .devices import mixed_precision, to_device
from .lesson import Lesson
from .optimiser import Optimiser
from .team import Team

_BATCHES_AHEAD = 4
_CURVE_POINTS = 50


@dataclass
class _Record:
    """How far a lesson has come. With the weights and the optimiser, it is all the state."""

    step: int = 0
    losses: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    finished: bool = False


@dataclass
class Trainer:
    """Runs lessons. Every step is seeded by its number, so a resumed run repeats an unbroken one.

    :ivar history: Each lesson's loss curve, validation scores by epoch, and speed.
    """

    seed: int = 0
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    progress: Progress = field(default_factory=Progress)
    checkpoints: Checkpoints | None = None
    team: Team = field(default_factory=Team)
    history: list[dict[str, Any]] = field(default_factory=list)

    def run(self, lesson: Lesson) -> None:
        """Train the lesson's network, and leave it on the CPU with its best epoch's weights."""
        try:
            record = self._train(lesson)
        except torch.OutOfMemoryError as error:
            raise TrainingError(
                f"The {self.device.type} device ran out of memory. Lower batch_size, now "
                f"{lesson.schedule.batch_size}, in a --config file, or use --device cpu."
            ) from error
        lesson.network.cpu().eval().load_state_dict(record.best_weights)

    def seed_weights(self, name: str) -> None:
        """Make the next network start alike, whether earlier lessons were run or restored."""
        torch.manual_seed(self.seed ^ zlib.crc32(name.encode()))

    def forecast(self, lesson: Lesson, n_trials: int = 2) -> float:
        """Seconds that the lesson would take, from a few steps that change no weight."""
        network = lesson.network.to(self.device).train()
        began = time.monotonic()
        for step, batch in zip(range(n_trials), self._batches(lesson, 0), strict=False):
            self._backpropagate(lesson, network, batch, step)
        network.zero_grad()
        return (time.monotonic() - began) / n_trials * lesson.n_steps

    def _train(self, lesson: Lesson) -> _Record:
        network = lesson.network.to(self.device).train()
        optimiser = Optimiser(lesson)
        record = self._restore(lesson, optimiser)
        shared = self.team.wrap(network, self.device)
        first_step, began = record.step, time.monotonic()
        last_saved = began
        with self.progress.stage(f"Training ({lesson.name})", lesson.n_steps - first_step) as tick:
            for batch in () if record.finished else self._batches(lesson, first_step):
                record.losses.append(self._backpropagate(lesson, shared, batch, record.step))
                record.step += 1
                tick()
                ends_epoch = lesson.ends_epoch(record.step)
                if record.step % lesson.schedule.accumulate and not ends_epoch:
                    continue
                optimiser.update(record.step - 1, record.scores)
                if ends_epoch:
                    self._close_epoch(lesson, record)
                wait = self.checkpoints.seconds_between if self.checkpoints else math.inf
                if ends_epoch or time.monotonic() - last_saved >= wait:
                    self._save(lesson, optimiser, record)
                    last_saved = time.monotonic()
                if record.finished:
                    break
        n_seen = (record.step - first_step) / lesson.steps_per_epoch * lesson.n_examples
        speed = round(n_seen / (time.monotonic() - began))
        parts = np.array_split(record.losses, min(record.step, _CURVE_POINTS))
        losses = [round(float(part.mean()), 4) for part in parts]
        curves = {"losses": losses, "validation": [round(score, 4) for score in record.scores]}
        self.history.append({"stage": lesson.name, **curves, "words_per_second": speed})
        return record

    def _backpropagate(self, lesson: Lesson, network: nn.Module, batch: Any, step: int) -> float:
        torch.manual_seed(int(self._rng(lesson, 2, step, self.team.rank).integers(2**63)))
        inputs, targets = (to_device(part, self.device) for part in batch)
        with mixed_precision(self.device):
            outputs = network(inputs)
        loss = lesson.loss(outputs, targets)
        loss.backward()
        if not math.isfinite(value := float(self.team.mean(loss.detach().clone()))):
            raise TrainingError(
                f"The loss became {value} at step {step + 1}. Lower learning_rate, now "
                f"{lesson.schedule.learning_rate}, in a --config file."
            )
        return value

    def _close_epoch(self, lesson: Lesson, record: _Record) -> None:
        self.team.share_statistics(lesson.network)
        lesson.network.eval()
        score = self.team.leaders(lesson.validate())
        lesson.network.train()
        if not record.scores or score > max(record.scores):
            record.best_weights = copy.deepcopy(lesson.network.state_dict())
        record.scores.append(score)
        since_best = len(record.scores) - 1 - int(np.argmax(record.scores))
        patience = lesson.schedule.patience or math.inf
        record.finished = record.step == lesson.n_steps or since_best >= patience

    def _batches(self, lesson: Lesson, first_step: int) -> Iterator[Any]:
        jobs = self._batch_jobs(lesson, first_step)
        if self.device.type == "cpu":  # the cores are busy with the network already
            yield from (job() for job in jobs)
            return
        with ThreadPoolExecutor(2) as pool:
            ahead = deque[Any]()
            for job in jobs:
                ahead.append(pool.submit(job))
                if len(ahead) > _BATCHES_AHEAD:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)

    def _batch_jobs(self, lesson: Lesson, first_step: int) -> Iterator[Callable[[], Any]]:
        n_batches, rank = lesson.steps_per_epoch, self.team.rank
        for epoch in range(first_step // n_batches, lesson.schedule.epochs):
            order = self._rng(lesson, 0, epoch).permutation(lesson.n_examples)
            for step, examples in enumerate(np.array_split(order, n_batches), epoch * n_batches):
                if step >= first_step:
                    enough = np.resize(examples, max(len(examples), self.team.size))
                    share = enough[rank :: self.team.size]
                    yield partial(lesson.make_batch, share, self._rng(lesson, 1, step, rank))

    def _rng(self, lesson: Lesson, *place: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(lesson.name.encode()), *place])

    def _save(self, lesson: Lesson, optimiser: Optimiser, record: _Record) -> None:
        if self.checkpoints and self.team.rank == 0:
            state: dict[str, Any] = {"record": vars(record)}
            if not record.finished:
                state |= {"weights": lesson.network.state_dict(), "optimiser": optimiser.state()}
            self.checkpoints.save(lesson.name, state)

    def _restore(self, lesson: Lesson, optimiser: Optimiser) -> _Record:
        state = self.checkpoints and self.team.rank == 0 and self.checkpoints.load(lesson.name)
        if not (state := self.team.leaders(state)):
            return _Record()
        record = _Record(**state["record"])
        if not record.finished:
            lesson.network.load_state_dict(state["weights"])
            optimiser.restore(state["optimiser"])
        self.progress.say(f"Resuming ({lesson.name}) after step {record.step:,}")
        return record
