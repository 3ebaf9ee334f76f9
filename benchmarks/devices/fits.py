"""Each network, fitted to a made-up language on a device and on the CPU."""

import json
import multiprocessing
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import torch

import oov_vectors
from oov_vectors.tables.table import Table
from oov_vectors.training.checkpoints import Checkpoints
from oov_vectors.training.devices import Backend, choose_device

from ..metering import PEAK_UNIT
from ..provenance import processor

# The paper presets keep their networks. Their schedules would learn nothing in so few steps.
FITS: dict[tuple[str, str], dict[str, Any]] = {
    ("fusion", "fast"): {"context_epochs": 2},
    ("grm", "fast"): {"synonym_positives": 0, "batch_size": 64},
    ("grm", "paper"): {"synonym_positives": 0, "batch_size": 64, "accumulate": 1},
    ("subatt", "fast"): {},
    ("subatt", "paper"): {"pretraining_rate": 0.3, "start_as_mean": True, "max_contexts": 8},
}
ENDINGS = ("", "s", "ed", "ing", "er", "ly", "ness", "ful")
N_TOPICS = 8
# Of held-out cosine. The paper presets differ by device in their dropout and their Adam.
TOLERANCES = {"fast": 0.01, "paper": 0.05}
EPOCHS = 4


class Size(NamedTuple):
    """:param n_frequent: Words that occur often enough for SubAtt's paper preset to train on."""

    n_stems: int
    width: int
    n_frequent: int


FULL = Size(400, 300, 80)


def cpu_as_gpu() -> AbstractContextManager[Any]:
    """Have the CPU take every branch that a GPU does."""
    return mock.patch.object(Backend, "of", lambda device: Backend(device, True, True))


def make_language(size: Size) -> tuple[Table, list[list[str]]]:
    """A word's vector is its topic's, its stem's and its ending's. A sentence has one topic."""
    rng = np.random.default_rng(0)
    stems = ["".join(rng.choice(list(ascii_lowercase), 6)) for _ in range(size.n_stems)]
    words = np.char.add(np.array(stems), np.array(ENDINGS)[:, None])
    topics = np.arange(size.n_stems) % N_TOPICS
    shapes = [(N_TOPICS,), (size.n_stems,), (len(ENDINGS), 1), words.shape]
    of_topics, of_stems, of_endings, noise = (rng.normal(size=(*s, size.width)) for s in shapes)
    rows = (of_topics[topics] + of_stems + of_endings / 2 + noise).astype(np.float32)
    corpus = []
    for topic in range(N_TOPICS):
        own = words[:, topics == topic].ravel()
        tokens = np.r_[own.repeat(4), own[: size.n_frequent // N_TOPICS].repeat(100)]
        corpus += [s.tolist() for s in np.array_split(rng.permutation(tokens), len(tokens) // 6)]
    return Table.of(words.ravel().tolist(), rows.reshape(words.size, -1)), corpus


def measure(
    model: str, preset: str, size: Size, device: str | None, folder: Path
) -> dict[str, Any]:
    """One fit, which goes on from a checkpoint in ``folder`` if there is one.

    Its own first checkpoint is left in ``folder / "first"``.

    :param device: None for the CPU in float32. On ``cpu`` it stands in for a GPU.
    """
    (table, corpus), save = make_language(size), Checkpoints.save

    def save_and_keep_the_first(*arguments: Any) -> None:
        save(*arguments)
        if not (folder / "first").exists():
            shutil.copytree(folder, folder / "first")

    began = time.monotonic()
    standing_in = cpu_as_gpu() if device == "cpu" else nullcontext()
    with mock.patch.object(Checkpoints, "save", save_and_keep_the_first), standing_in:
        report = oov_vectors.fit(
            table,
            model=model,
            preset=preset,
            corpus=None if model == "grm" else corpus,
            lang="xx",
            epochs=EPOCHS,
            settings=FITS[model, preset],
            device=device or "cpu",
            checkpoints=folder,
            resume=True,
            compare=False,
        ).report
    card = choose_device(device or "cpu")
    on_card = torch.cuda.max_memory_allocated(card) if card.type == "cuda" else 0
    return {
        "cosine": report["cosine"][model],
        "best_epochs": [max(stage["validation"]) for stage in report["training"]],
        "seconds": round(time.monotonic() - began, 1),
        "words_per_second": {s["stage"]: s["words_per_second"] for s in report["training"]},
        "peak_gib": round(getrusage(RUSAGE_SELF).ru_maxrss * PEAK_UNIT / 2**30, 2),
        "peak_gpu_gib": round(on_card / 2**30, 2),
    }


def compare(model: str, preset: str, size: Size, device: str) -> dict[str, Any]:
    """Each run has a process of its own, so that its peaks are its own."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch_geometric.nn", "torch._dynamo"])
    with TemporaryDirectory() as scratch:
        plan = {
            "cpu": (None, "cpu"),
            "device": (device, "device"),
            "resumed": (device, "device/first"),
            "resumed_from_cpu": (device, "cpu/first"),
        }
        runs = {}
        for name, (where, folder) in plan.items():
            with ProcessPoolExecutor(1, context) as process:
                runs[name] = process.submit(
                    measure, model, preset, size, where, Path(scratch, folder)
                ).result()
    return runs | {"agree": agree(preset, *runs.values())}


def agree(preset: str, *runs: dict[str, Any]) -> bool:
    """Each stage is compared too, since a later one or a fixed rule can hide its failure."""
    scores = np.array([[run["cosine"], *run["best_epochs"]] for run in runs])
    return bool(np.ptp(scores, axis=0).max() <= TOLERANCES[preset])


def compare_all(name: str, out: Path) -> list[str]:
    """Write each fit's figures, and return the fits that differ from the CPU's."""
    device, fits = choose_device(name), {}
    about = {
        "torch": torch.__version__,
        "processor": processor(),
        "threads": torch.get_num_threads(),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "size": FULL._asdict(),
    }
    for model, preset in FITS:
        fits[f"{model}/{preset}"] = found = compare(model, preset, FULL, str(device))
        out.write_text(json.dumps(about | {"fits": fits}, indent=1) + "\n")
        print(f"{model}/{preset}:", json.dumps(found), flush=True)
    return [name for name, found in fits.items() if not found["agree"]]
