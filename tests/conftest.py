"""A toy language whose vectors follow from spelling and from topic, and models fitted to it."""

import functools
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from toy import QUICK_SETTINGS, Toy

import oov_vectors

sys.path.append(str(Path(__file__).parents[1]))  # for benchmarks; an installed package comes first
torch.set_num_threads(1)  # the networks are tiny, and threads only wait for each other


def pytest_ignore_collect(collection_path, config):
    """``-m gpu`` imports no other tests, since a GPU's machine may lack spaCy and gensim."""
    if config.option.markexpr != "gpu":
        return None
    files = collection_path.rglob("*.py") if collection_path.is_dir() else [collection_path]
    return not any(b"pytest.mark.gpu" in file.read_bytes() for file in files)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture
def gpu(monkeypatch):
    """``torch.ones`` works on any device, by using the CPU, until this is given an ``error``."""
    state, ones = SimpleNamespace(error=None), torch.ones

    def ones_anywhere(*shape, device=None, **options):
        if state.error and str(device).startswith(("cuda", "mps")):
            raise state.error
        return ones(*shape, **options)

    monkeypatch.setattr(torch, "ones", ones_anywhere)
    return state


@pytest.fixture(scope="session")
def toy():
    return Toy()


@pytest.fixture(scope="session")
def keyed_vectors(toy):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(toy.table.width)
    vectors.add_vectors(toy.table.keys, np.array(toy.table.vectors))
    return vectors


@pytest.fixture(scope="session")
def fitted(toy):
    """``fitted(name)`` is that model, fitted once to the toy table and, if it reads one, corpus."""

    @functools.cache
    def fit(name):
        corpus = None if name in ("grm", "ngram") else toy.corpus
        return oov_vectors.fit(toy.table, model=name, corpus=corpus, settings=QUICK_SETTINGS[name])

    return fit


@pytest.fixture(scope="session")
def imputer(fitted):
    """The training-free model: quick to build, and it reads sentences."""
    return fitted("neighbours")


@pytest.fixture(scope="session")
def model_folder(imputer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    imputer.save(folder)
    return folder
