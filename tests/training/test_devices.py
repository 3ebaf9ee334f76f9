import numpy as np
import pytest
import torch
from toy import QUICK_SETTINGS

import oov_vectors
from oov_vectors.errors import SettingsError
from oov_vectors.models.networks import to_device
from oov_vectors.training.devices import choose_device
from oov_vectors.training.loop import Trainer

TRAINED = ["fusion", "grm", "subatt"]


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
        batch = stage.make_batch(np.arange(8), np.random.default_rng(0))
        inputs, targets = (to_device(part, meta) for part in batch)
        with OneDevice():
            loss = stage.loss(network(inputs), targets)
        loss.backward()
        assert {p.grad.device for p in network.parameters()} == {meta}


def test_mps_is_chosen_only_where_torch_has_all_its_operations(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch, "__version__", torch.torch_version.TorchVersion("2.10.0"))
    assert choose_device("auto").type == "mps"
    monkeypatch.setattr(torch, "__version__", torch.torch_version.TorchVersion("2.9.1"))
    assert choose_device("auto").type == "cpu"
    with pytest.raises(SettingsError, match=r"2\.10 or later"):
        choose_device("mps")


@pytest.mark.gpu
@pytest.mark.parametrize("name", TRAINED)
def test_a_model_fitted_on_a_gpu_works_on_a_cpu(toy, tmp_path, name):
    options = {"corpus": toy.corpus, "settings": QUICK_SETTINGS[name], "device": "cuda"}
    oov_vectors.fit(toy.table, model=name, **options).save(tmp_path)
    vectors = oov_vectors.load(tmp_path).impute(toy.unseen)
    assert toy.cosines(vectors, list(toy.unseen.values())).mean() > 0.65
