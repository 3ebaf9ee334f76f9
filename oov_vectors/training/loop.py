"""The one training loop."""

import copy
import math
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .._util.concurrency import in_order, n_cores
from .._util.progress import Progress, duration
from ..errors import TrainingError, logger
from ..layers.blocks import Dropout
from ..layers.running import Initialising, to_device
from .checkpoints import Checkpoints, discard_checkpoints
from .devices import Backend, exclusive
from .failures import device_failures
from .process_group import ProcessGroup, join_process_group
from .stage import Optimiser, Stage

_CURVE_POINTS = 50
_TIMED_STEPS, _LONG_STAGE = 20, 3600


@dataclass
class _Record:
    """How far a stage has come. With the weights and the optimiser, it is all the state.

    :param untrained: The validation score before the first step.
    """

    untrained: float
    step: int = 0
    losses: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    finished: bool = False


@dataclass
class Trainer:
    """Runs stages. Every step is seeded by its number, so a resumed run repeats an unbroken one.

    :ivar history: Each stage's loss curve, validation scores before training and by epoch,
        and speed.
    """

    seed: int = 0
    backend: Backend = field(default_factory=Backend)
    progress: Progress = field(default_factory=Progress)
    checkpoints: Checkpoints | None = None
    group: ProcessGroup = field(default_factory=ProcessGroup)
    history: list[dict[str, Any]] = field(default_factory=list)

    def run(self, stage: Stage) -> None:
        """Train the stage's network, and leave it on the CPU with its best epoch's weights."""
        advice = f"Lower batch_size, now {stage.schedule.batch_size}, in a --config file"
        with device_failures(advice):
            record = self._train(stage)
        if max(record.scores) < record.untrained:
            logger.warning(
                "Training (%s) made the network worse: its validation score fell from %.3f to "
                "%.3f. Lower learning_rate in a --config file, or compare with --device cpu.",
                stage.name,
                record.untrained,
                max(record.scores),
            )
        stage.network.cpu().eval().load_state_dict(record.best_weights)

    def initialising(self, name: str) -> Initialising:
        """A context in which to build a stage's network, whose weights follow from the seed."""
        return Initialising(self.seed ^ zlib.crc32(name.encode()))

    def _train(self, stage: Stage) -> _Record:
        network = stage.network.to(self.backend.device).train()
        optimiser = Optimiser(stage)
        record = self._restore(stage, optimiser)
        shared = self.group.wrap(network, self.backend.device)
        first_step, began = record.step, time.monotonic()
        last_saved = began
        with self.progress.stage(f"Training ({stage.name})", stage.n_steps - first_step) as tick:
            for batch in () if record.finished else self._batches(stage, first_step):
                record.losses.append(self._backpropagate(stage, shared, batch, record.step))
                record.step += 1
                tick()
                if record.step - first_step == _TIMED_STEPS and not self.backend.is_accelerator:
                    _say_if_long(stage, (time.monotonic() - began) / _TIMED_STEPS)
                ends_epoch = stage.ends_epoch(record.step)
                if record.step % stage.schedule.accumulate and not ends_epoch:
                    continue
                optimiser.update(record.step - 1, record.scores)
                if ends_epoch:
                    self._close_epoch(stage, record)
                wait = self.checkpoints.seconds_between if self.checkpoints else math.inf
                if ends_epoch or time.monotonic() - last_saved >= wait:
                    self._save(stage, optimiser, record)
                    last_saved = time.monotonic()
                if record.finished:
                    break
        n_seen = (record.step - first_step) / stage.steps_per_epoch * stage.n_examples
        speed = round(n_seen / (time.monotonic() - began))
        parts = np.array_split(record.losses, min(record.step, _CURVE_POINTS))
        losses = [round(float(part.mean()), 4) for part in parts]
        untrained, *scores = (round(score, 4) for score in (record.untrained, *record.scores))
        curves = {"losses": losses, "untrained": untrained, "validation": scores}
        self.history.append({"stage": stage.name, **curves, "words_per_second": speed})
        return record

    def _backpropagate(self, stage: Stage, network: nn.Module, batch: Any, step: int) -> float:
        rng: Any = self._rng(stage, 2, step, self.group.rank)
        if self.backend.is_accelerator:
            rng = torch.Generator(self.backend.device).manual_seed(int(rng.integers(2**63)))
        for module in network.modules():
            if isinstance(module, Dropout):
                module.rng = rng
        inputs, targets = (to_device(part, self.backend.device) for part in batch)
        with self.backend.autocast():
            outputs = network(inputs)
        loss = stage.loss(outputs, targets)
        loss.backward()
        if not math.isfinite(value := float(self.group.mean(loss.detach().clone()))):
            raise TrainingError(
                f"The loss became {value} at step {step + 1}. Lower learning_rate, now "
                f"{stage.schedule.learning_rate}, in a --config file."
            )
        return value

    def _validate(self, stage: Stage) -> float:
        self.group.share_statistics(stage.network)
        stage.network.eval()
        score = self.group.leaders(stage.validate())
        stage.network.train()
        return score

    def _close_epoch(self, stage: Stage, record: _Record) -> None:
        score = self._validate(stage)
        if not record.scores or score > max(record.scores):
            record.best_weights = copy.deepcopy(stage.network.state_dict())
        record.scores.append(score)
        since_best = len(record.scores) - 1 - int(np.argmax(record.scores))
        patience = stage.schedule.patience or math.inf
        record.finished = record.step == stage.n_steps or since_best >= patience

    def _batches(self, stage: Stage, first_step: int) -> Iterator[Any]:
        jobs = self._batch_jobs(stage, first_step)
        if not self.backend.is_accelerator:  # the cores are busy with the network already
            yield from (job() for job in jobs)
            return
        with ThreadPoolExecutor(n_threads := n_cores()) as pool:
            yield from in_order(map(pool.submit, jobs), lambda: n_threads)

    def _batch_jobs(self, stage: Stage, first_step: int) -> Iterator[Callable[[], Any]]:
        n_batches, rank = stage.steps_per_epoch, self.group.rank
        for epoch in range(first_step // n_batches, stage.schedule.epochs):
            order = self._rng(stage, 0, epoch).permutation(stage.n_examples)
            for step, examples in enumerate(np.array_split(order, n_batches), epoch * n_batches):
                if step >= first_step:
                    enough = np.resize(examples, max(len(examples), self.group.size))
                    share = enough[rank :: self.group.size]
                    yield partial(stage.make_batch, share, self._rng(stage, 1, step, rank))

    def _rng(self, stage: Stage, *place: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(stage.name.encode()), *place])

    def _save(self, stage: Stage, optimiser: Optimiser, record: _Record) -> None:
        if self.checkpoints and self.group.rank == 0:
            state: dict[str, Any] = {"record": vars(record)}
            if not record.finished:
                state |= {"weights": stage.network.state_dict(), "optimiser": optimiser.state()}
            self.checkpoints.save(stage.name, state)

    def _restore(self, stage: Stage, optimiser: Optimiser) -> _Record:
        state = self.checkpoints and self.group.rank == 0 and self.checkpoints.load(stage.name)
        if not (state := self.group.leaders(state)):
            return _Record(self._validate(stage))
        record = _Record(**state["record"])
        if not record.finished:
            stage.network.load_state_dict(state["weights"])
            optimiser.restore(state["optimiser"])
        self.progress.say(f"Resuming ({stage.name}) after step {record.step:,}")
        return record


def _say_if_long(stage: Stage, seconds_per_step: float) -> None:
    if (seconds := seconds_per_step * stage.n_steps) > _LONG_STAGE:
        message = "On this CPU, training (%s) takes about %s. Use a GPU, or lighter settings."
        logger.warning(message, stage.name, duration(seconds))


@contextmanager
def training(
    seed: int,
    device: torch.device,
    progress: Progress,
    checkpoints: Checkpoints | None,
    *,
    distributed: bool,
) -> Iterator[Trainer]:
    """A trainer for one fit, whatever the caller has done to gradients and precision."""
    joining = join_process_group(device) if distributed else nullcontext(ProcessGroup())
    # Naming a default device slows every call, so it is done only to undo the caller's.
    on_cpu = nullcontext() if torch.get_default_device().type == "cpu" else torch.device("cpu")
    with (
        exclusive(device),
        torch.inference_mode(False),
        torch.autocast("cpu", enabled=False),
        torch.autocast(device.type, enabled=False),
        torch.cuda.device(device if device.type == "cuda" else -1),
        on_cpu,
        joining as group,
    ):
        if checkpoints and not checkpoints.resume and group.rank == 0:
            discard_checkpoints(checkpoints.folder)
        yield Trainer(seed, Backend.of(device), progress, checkpoints, group)
