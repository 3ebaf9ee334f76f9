"""The program that calls us keeps its global state, and its own settings do not break us."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from toy import QUICK_SETTINGS

import oov_vectors
from oov_vectors.errors import SettingsError
from oov_vectors.models import REGISTRY

SHORT = {
    "fusion": {"epochs": 1, "context_epochs": 1},
    "grm": {"epochs": 1, "dropout": 0.1},
    "subatt": {"epochs": 1, "dropout": 0.1, "pretraining": "cosine", "min_occurrences": 6},
}


def fit_and_ask(toy, name, seed=0, **options):
    settings = QUICK_SETTINGS[name] | SHORT[name]
    imputer = oov_vectors.fit(
        toy.table, model=name, corpus=toy.corpus[:500], settings=settings, seed=seed, **options
    )
    return imputer.impute(list(toy.unseen)[:2], [[], toy.corpus[:2]])


@contextmanager
def unusual_settings():
    torch.set_default_dtype(torch.float64)
    try:
        with np.errstate(all="raise"), torch.autocast("cpu"), torch.inference_mode():
            yield
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize("name", SHORT)
def test_a_seed_gives_one_model_whatever_the_host_does(toy, name):
    state = torch.get_rng_state()
    alone = fit_and_ask(toy, name, compare=False)
    with unusual_settings():
        np.testing.assert_array_equal(fit_and_ask(toy, name, compare=name == "fusion"), alone)
    with ThreadPoolExecutor(2) as pool:
        same, other = pool.map(lambda seed: fit_and_ask(toy, name, seed, compare=False), [0, 1])
    np.testing.assert_array_equal(same, alone)
    assert not np.allclose(other, alone)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("name", REGISTRY)
def test_loading_and_answering_ignore_the_hosts_settings(fitted, toy, tmp_path, name):
    fitted(name).save(tmp_path)
    words = [*toy.unseen, "aplpe", "", "😀"]
    expected = fitted(name).impute(words, contexts := [toy.corpus[:1]] * len(words))
    with unusual_settings():
        imputer = oov_vectors.load(tmp_path)
        np.testing.assert_array_equal(imputer.impute(words, contexts), expected)
        assert imputer.explain(words[0], toy.corpus[:1]).confidence > 0


def test_no_global_generator_is_seeded_or_rewound(toy, fitted, tmp_path, monkeypatch):
    fitted("grm").save(tmp_path)
    for module in (torch, torch.random):
        monkeypatch.setattr(module, "manual_seed", None)
        monkeypatch.setattr(module, "set_rng_state", None)
    assert oov_vectors.load(tmp_path).impute(toy.unseen).any()
    assert fit_and_ask(toy, "grm", compare=False).any()


FORKING = """
import multiprocessing, sys, torch, oov_vectors
torch.set_num_threads(2)
imputer, words = oov_vectors.load(sys.argv[1]), sys.argv[2:]
torch.ones(1_000_000).exp()  # starts OpenMP's workers
expected = imputer.impute(words)

def child(_):
    return torch.get_num_threads(), abs(imputer.impute(words) - expected).max() < 1e-5

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map_async(child, [0]).get(60)[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe on Linux only")
def test_a_forked_child_keeps_its_threads_and_answers(fitted, toy, tmp_path):
    fitted("subatt").save(tmp_path)
    command = [sys.executable, "-c", FORKING, tmp_path, *toy.unseen]
    assert subprocess.check_output(command, text=True).split() == ["2", "True"]


def test_a_process_group_is_joined_only_on_request(toy, monkeypatch):
    with pytest.raises(SettingsError, match="Start it with torchrun"):
        oov_vectors.fit(toy.table, distributed=True)
    for name, value in {"TORCHELASTIC_RUN_ID": "job", "RANK": "1", "WORLD_SIZE": "2"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(torch.distributed, "init_process_group", None)
    assert "n-grams" in oov_vectors.fit(toy.table, epochs=1).report["cosine"]
