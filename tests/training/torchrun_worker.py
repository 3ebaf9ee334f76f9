"""Runs the real command, and leaves a record of what this process trained on and ended with."""

import os
import sys
from pathlib import Path

import torch

from oov_vectors.training.loop import Trainer
from oov_vectors_cli import main

run = Trainer.run


def recorded_run(trainer, stage):
    seen, make_batch = [], stage.make_batch

    def recorded_batch(numbers, rng):
        seen.extend(numbers.tolist())
        return make_batch(numbers, rng)

    object.__setattr__(stage, "make_batch", recorded_batch)
    run(trainer, stage)
    record = {"seen": seen, "of": stage.n_examples, "weights": stage.network.state_dict()}
    torch.save(record, Path(f"{stage.name}-{os.environ['RANK']}.pt"))


Trainer.run = recorded_run
main(sys.argv[1:])
