import dataclasses
import functools
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import loky
import numpy as np
import pytest
import torch
from toy import QUICK_SETTINGS

import oov_vectors
from benchmarks.devices import fits
from oov_vectors._util.progress import Progress
from oov_vectors.errors import SettingsError
from oov_vectors.layers.blocks import Dropout
from oov_vectors.layers.running import to_device
from oov_vectors.training.devices import Backend, choose_device
from oov_vectors.training.loop import Trainer, training
from oov_vectors.training.stage import Schedule, Stage

TRAINED = ["fusion", "grm", "subatt"]
SMALL = fits.Size(n_stems=70, width=20, n_frequent=70)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """The device check's figures for one fit: in float32, or with the CPU in a GPU's part."""

    @functools.cache
    def measure(name, preset, device):
        return fits.measure(name, preset, SMALL, device, tmp_path_factory.mktemp(name))

    return measure


@pytest.mark.parametrize(
    ("name", "preset"), [*((name, "fast") for name in TRAINED), ("grm", "paper")]
)
def test_a_gpus_way_of_training_scores_as_float32_does(measured, name, preset):
    plain, mixed = (measured(name, preset, device) for device in (None, "cpu"))
    assert fits.agree(preset, plain, mixed), (plain, mixed)


def test_the_stand_in_trains_in_bfloat16_on_batches_from_threads():
    seen, network = set(), torch.nn.Sequential(torch.nn.Linear(2, 1), Dropout(0.5))
    network.register_forward_hook(lambda _, inputs, output: seen.add(output.dtype))

    def make_batch(numbers, rng):
        seen.add(threading.current_thread())
        return rng.normal(size=(4, 2)), np.zeros((4, 1))

    schedule = Schedule(epochs=1, batch_size=4, learning_rate=0.1)
    parts = {"make_batch": make_batch, "loss": torch.dist, "validate": float, "schedule": schedule}
    with fits.cpu_as_gpu():
        trainer = Trainer(backend=Backend.of(torch.device("cpu")))
    trainer.run(Stage(name="line", network=network, n_examples=40, **parts))
    assert torch.bfloat16 in seen
    assert not seen & {torch.float32, threading.current_thread()}


@pytest.mark.parametrize("name", TRAINED)
def test_the_device_check_fails_on_stale_weights(measured, monkeypatch, tmp_path, name):
    plain = measured(name, "fast", None)
    monkeypatch.setattr(Backend, "autocast", lambda _: torch.autocast("cpu", torch.bfloat16))
    assert not fits.agree("fast", plain, fits.measure(name, "fast", SMALL, "cpu", tmp_path))


class OneDevice(torch.overrides.TorchFunctionMode):
    """Fails where CUDA would; meta tensors by themselves put up with some CPU arguments."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        leaves = torch.utils._pytree.tree_leaves((args, kwargs))
        devices = {leaf.device.type for leaf in leaves if torch.is_tensor(leaf) and leaf.dim()}
        assert len(devices) < 2, function
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize("name", TRAINED)
def test_no_tensor_stays_behind_on_the_cpu(toy, monkeypatch, name):
    stages, run = [], Trainer.run
    monkeypatch.setattr(
        Trainer, "run", lambda self, stage: run(self, stage) or stages.append(stage)
    )
    settings = (
        QUICK_SETTINGS[name] | {"epochs": 1} | ({"context_epochs": 1} if name == "fusion" else {})
    )
    oov_vectors.fit(toy.table, model=name, corpus=toy.corpus, settings=settings, compare=False)
    assert stages
    meta = torch.device("meta")
    for stage in stages:
        network = stage.network.to(meta).train()
        for module in network.modules():
            if isinstance(module, Dropout):
                module.rng = torch.Generator()
        batch = stage.make_batch(np.arange(8), np.random.default_rng(0))
        inputs, targets = (to_device(part, meta) for part in batch)
        with OneDevice():
            loss = stage.loss(network(inputs), targets)
        loss.backward()
        assert {p.grad.device for p in network.parameters()} == {meta}


@pytest.mark.parametrize("name", TRAINED)
def test_every_core_makes_batches_and_their_number_changes_nothing(toy, monkeypatch, name):
    settings, run, answers = QUICK_SETTINGS[name] | {"epochs": 2}, Trainer.run, []

    def run_with_all_threads_busy(trainer, stage):
        together, calls = threading.Barrier(n_cores, timeout=20), itertools.count()

        def make_batch(*arguments):
            if next(calls) < n_cores <= stage.n_steps:
                together.wait()
                met.append(stage.name)
            return stage.make_batch(*arguments)

        run(trainer, dataclasses.replace(stage, make_batch=make_batch))

    monkeypatch.setattr(Trainer, "run", run_with_all_threads_busy)
    monkeypatch.setattr(Backend, "of", lambda device: Backend(device, is_accelerator=True))
    for n_cores in (1, 4):
        met = []
        monkeypatch.setattr(loky, "cpu_count", lambda n=n_cores: n)
        options = {"corpus": toy.corpus[:300], "settings": settings, "compare": False}
        answers.append(oov_vectors.fit(toy.table, model=name, **options).impute(toy.unseen))
        assert len(met) >= n_cores
    np.testing.assert_array_equal(*answers)


def test_mps_is_chosen_only_where_torch_has_all_its_operations(gpu, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch, "__version__", torch.torch_version.TorchVersion("2.10.0"))
    assert choose_device("auto").type == "mps"
    assert choose_device("auto", distributed=True).type == "cpu"
    with pytest.raises(SettingsError, match="without torchrun"):
        choose_device("mps", distributed=True)
    monkeypatch.setattr(torch, "__version__", torch.torch_version.TorchVersion("2.9.1"))
    assert choose_device("auto").type == "cpu"
    with pytest.raises(SettingsError, match=r"2\.10 or later"):
        choose_device("mps")


@pytest.fixture
def three_cards(gpu, monkeypatch):
    state = SimpleNamespace(current=0)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: state.current)
    return state


@pytest.mark.parametrize(
    ("name", "current", "rank", "card"),
    [
        ("auto", 0, 0, 0),
        ("cuda:1", 2, 0, 1),
        (torch.device("cuda", 0), 2, 7, 0),
        ("cuda", 2, 0, 2),
        ("auto", 2, 1, 2),
        ("cuda", 0, 1, 1),
    ],
)
def test_the_card_is_the_named_one_or_the_callers_or_the_ranks(
    three_cards, monkeypatch, name, current, rank, card
):
    three_cards.current = current
    monkeypatch.setenv("LOCAL_RANK", str(rank))
    assert choose_device(name) == torch.device("cuda", card)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("cuda:3", "cuda:3.*finds 3"), ("auto", "LOCAL_RANK 4.*one process"), ("cpu:1", "no device")],
)
def test_a_card_that_is_not_there_is_refused(three_cards, monkeypatch, name, cause):
    monkeypatch.setenv("LOCAL_RANK", "4")
    with pytest.raises(SettingsError, match=cause):
        choose_device(name)


@pytest.mark.parametrize(
    ("kind", "error"),
    [
        ("cuda", RuntimeError("CUDA error: no kernel image is available\nFor debugging")),
        ("cuda", torch.cuda.DeferredCudaCallError("CUDA call failed lazily at initialization")),
        ("mps", RuntimeError("MPS backend out of memory (MPS allocated: 0 bytes)")),
    ],
)
def test_a_device_is_tried_before_the_corpus_is_read(
    gpu, three_cards, toy, monkeypatch, caplog, kind, error
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: kind == "cuda")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: kind == "mps")
    monkeypatch.setattr(torch, "__version__", torch.torch_version.TorchVersion("2.10.0"))
    gpu.error, corpus, cause = error, iter(toy.corpus), str(error).splitlines()[0]
    with pytest.raises(SettingsError, match=f"cannot use the {kind.upper()}.*--device cpu"):
        oov_vectors.fit(toy.table, corpus=corpus, device=kind)
    assert next(corpus) == toy.corpus[0]
    assert choose_device("auto") == torch.device("cpu")
    [notice] = caplog.messages
    assert notice.startswith("Using the CPU")
    assert f"({cause})" in notice


def test_no_process_of_a_job_leaves_cuda_alone(gpu, three_cards):
    gpu.error = RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable")
    with pytest.raises(SettingsError, match="busy"):
        choose_device("auto", distributed=True)


def test_fits_in_threads_take_turns_on_mps():
    def meet(device, together):
        with training(0, torch.device(device), Progress(), None, distributed=False):
            return together.wait()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(meet, ["cpu"] * 2, [threading.Barrier(2, timeout=20)] * 2)) == {0, 1}
        with pytest.raises(threading.BrokenBarrierError):
            list(pool.map(meet, ["mps"] * 2, [threading.Barrier(2, timeout=0.3)] * 2))


@pytest.mark.gpu
@pytest.mark.parametrize("name", TRAINED)
def test_a_model_fitted_on_a_gpu_works_on_a_cpu(toy, tmp_path, name):
    options = {"corpus": toy.corpus, "settings": QUICK_SETTINGS[name], "device": "cuda"}
    oov_vectors.fit(toy.table, model=name, **options).save(tmp_path)
    vectors = oov_vectors.load(tmp_path).impute(toy.unseen)
    assert toy.cosines(vectors, list(toy.unseen.values())).mean() > 0.65
