import dataclasses
import math
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from toy import QUICK_SETTINGS

import oov_vectors
from benchmarks.devices.fits import cpu_as_gpu
from oov_vectors.errors import TrainingError
from oov_vectors.layers.blocks import Dropout
from oov_vectors.training.checkpoints import Checkpoints
from oov_vectors.training.loop import Trainer
from oov_vectors.training.stage import Optimiser, Schedule, Stage


def make_stage(interrupt_at=None, **schedule):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.BatchNorm1d(3), Dropout(0.5), torch.nn.Linear(3, 1))
    calls = iter(range(1000))

    def make_batch(numbers, rng):
        if next(calls) == interrupt_at:
            raise KeyboardInterrupt
        inputs = rng.normal(size=(len(numbers), 3)) + numbers[:, None] / 40
        return inputs, inputs.sum(1, keepdims=True)

    return Stage(
        name="line",
        network=network,
        n_examples=40,
        make_batch=make_batch,
        loss=torch.nn.functional.mse_loss,
        validate=lambda: -((network[2].weight - 1) ** 2).sum().item(),
        schedule=Schedule(**{"epochs": 4, "batch_size": 8, "learning_rate": 0.05} | schedule),
    )


@pytest.mark.parametrize("step", [0, 3, 5, 13])
@pytest.mark.parametrize("accumulate", [1, 2])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, step, accumulate):
    checkpoints = Checkpoints(tmp_path, "run", resume=True, seconds_between=0)
    with pytest.raises(KeyboardInterrupt):
        Trainer(checkpoints=checkpoints).run(make_stage(step, accumulate=accumulate))
    # Had it started afresh, this run would reach its own interruption.
    resumed = make_stage(22 - step, accumulate=accumulate)
    Trainer(checkpoints=checkpoints).run(resumed)
    Trainer().run(unbroken := make_stage(accumulate=accumulate))
    torch.testing.assert_close(
        resumed.network.state_dict(), unbroken.network.state_dict(), atol=0, rtol=0
    )


@pytest.mark.parametrize(
    ("name", "n_epochs_done"), [("fusion", 1), ("fusion", 3), ("subatt", 3), ("grm", 1)]
)
def test_a_resumed_fit_equals_an_unbroken_one(toy, tmp_path, monkeypatch, name, n_epochs_done):
    extra = {"fusion": {"context_epochs": 2}, "subatt": {"pretraining": "cosine"}, "grm": {}}[name]
    settings = QUICK_SETTINGS[name] | {"epochs": 2} | extra
    options = {"model": name, "corpus": toy.corpus[:400], "settings": settings, "compare": False}
    save, saves = Checkpoints.save, iter(range(1, 100))

    def save_then_interrupt(*arguments):
        save(*arguments)
        if next(saves) == n_epochs_done:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoints, "save", save_then_interrupt)
    with pytest.raises(KeyboardInterrupt):
        oov_vectors.fit(toy.table, checkpoints=tmp_path, **options)
    with pytest.raises(TrainingError, match="another table, corpus, seed or settings"):
        oov_vectors.fit(toy.table, checkpoints=tmp_path, resume=True, seed=1, **options)
    resumed = oov_vectors.fit(toy.table, checkpoints=tmp_path, resume=True, **options)
    questions = ["zap", *list(toy.unseen)[:2]], [toy.corpus[:2], [], toy.corpus[:1]]
    unbroken = oov_vectors.fit(toy.table, **options)
    np.testing.assert_array_equal(resumed.impute(*questions), unbroken.impute(*questions))


@pytest.mark.parametrize("was_sparse", [True, False])
def test_a_checkpoint_resumes_on_a_device_with_the_other_kind_of_adam(
    toy, tmp_path, monkeypatch, was_sparse
):
    settings = QUICK_SETTINGS["subatt"] | {
        "epochs": 2,
        "pretraining": "cosine",
        "min_occurrences": 12,
    }
    options = {"model": "subatt", "corpus": toy.corpus, "settings": settings, "compare": False}
    save = Checkpoints.save
    first, second = (nullcontext, cpu_as_gpu) if was_sparse else (cpu_as_gpu, nullcontext)

    def save_then_interrupt(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoints, "save", save_then_interrupt)
    with first(), pytest.raises(KeyboardInterrupt):
        oov_vectors.fit(toy.table, checkpoints=tmp_path, **options)
    monkeypatch.setattr(Checkpoints, "save", save)
    with second():
        resumed = oov_vectors.fit(toy.table, checkpoints=tmp_path, resume=True, **options)
    before, after = resumed.report["training"][0]["validation"]
    assert after > before


def test_training_stops_early_and_keeps_the_best_epoch():
    stage, scores, weights = make_stage(epochs=9, patience=2), iter([0, 1, 3, 2, 2]), []

    def validate():
        weights.append(stage.network[2].weight.clone())
        return next(scores)

    Trainer().run(dataclasses.replace(stage, validate=validate))
    assert len(weights) == 5
    assert torch.equal(stage.network[2].weight, weights[2])


@pytest.mark.parametrize(("scores", "is_worse"), [([2, 1, 1.5], True), ([2, 3, 1], False)])
def test_a_run_that_ends_below_its_start_says_so(caplog, scores, is_worse):
    Trainer().run(dataclasses.replace(make_stage(epochs=2), validate=iter(scores).__next__))
    assert ("worse: its validation score fell from 2.000 to 1.500" in caplog.text) == is_worse


def test_the_rate_halves_on_a_plateau():
    def first_move(scores):
        stage = make_stage(decay="plateau")
        bias = stage.network[2].bias
        before, bias.grad = bias.item(), torch.ones(1)
        Optimiser(stage).update(0, scores)
        return before - bias.item()

    assert first_move([0.5] * 5) == pytest.approx(0.05)
    assert first_move([0.5] * 6) == pytest.approx(0.025)


def test_a_non_finite_loss_stops_training():
    with pytest.raises(TrainingError, match=r"loss became (inf|nan).*Lower learning_rate"):
        Trainer().run(make_stage(learning_rate=1e30))


AcceleratorError = getattr(torch, "AcceleratorError", RuntimeError)  # from torch 2.8
NO_MEMORY = "ran out of memory. Lower batch_size, now 8"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.OutOfMemoryError(), NO_MEMORY),
        (AcceleratorError("CUDA error: out of memory"), NO_MEMORY),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling"), NO_MEMORY),
        (RuntimeError("MPS backend out of memory (MPS allocated: 8.9 GB)"), NO_MEMORY),
        (RuntimeError("Invalid buffer size: 12.00 GB"), NO_MEMORY),
        (AcceleratorError("CUDA error: the launch timed out\nFor"), r"timed out\).*--device cpu"),
    ],
)
def test_a_devices_failure_names_the_remedy(error, message):
    def fail(*_):
        raise error

    with pytest.raises(TrainingError, match=message):
        Trainer().run(dataclasses.replace(make_stage(), loss=fail))


def test_a_full_main_memory_names_the_remedy_and_a_bug_stays_a_bug():
    with pytest.raises(TrainingError, match=NO_MEMORY):
        Trainer().run(dataclasses.replace(make_stage(), loss=lambda *_: torch.empty(2**58)))
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        Trainer().run(dataclasses.replace(make_stage(), loss=torch.mm))


@pytest.mark.parametrize(("limit", "is_long"), [(0, True), (math.inf, False)])
def test_a_long_stage_is_announced(caplog, monkeypatch, limit, is_long):
    monkeypatch.setattr("oov_vectors.training.loop._LONG_STAGE", limit)
    Trainer().run(make_stage())
    assert ("training (line) takes about" in caplog.text) == is_long
