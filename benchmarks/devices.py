"""Fit each network on a GPU and on the CPU, and compare: ``python -m benchmarks.devices``.

It makes its own data, and needs neither spaCy nor gensim nor an installed copy of the package.
"""

import argparse
import json
import multiprocessing
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import torch

import oov_vectors
from oov_vectors.tables.table import Table
from oov_vectors.training.checkpoints import Checkpoints
from oov_vectors.training.devices import choose_device

from .provenance import peak_gib, processor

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
TOLERANCE = 0.05  # of held-out cosine: the devices differ in precision and in their dropout masks


class Size(NamedTuple):
    """:param n_frequent: Words that occur often enough for SubAtt's paper preset to train on."""

    n_stems: int
    width: int
    n_frequent: int


FULL, TINY = Size(400, 300, 80), Size(50, 10, 70)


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


def measure(model: str, preset: str, size: Size, device: str, folder: Path) -> dict[str, Any]:
    """One fit, which goes on from a checkpoint in ``folder`` if there is one.

    Its own first checkpoint is left in ``folder / "first"``.
    """
    (table, corpus), save = make_language(size), Checkpoints.save

    def save_and_keep_the_first(*arguments: Any) -> None:
        save(*arguments)
        if not (folder / "first").exists():
            shutil.copytree(folder, folder / "first")

    began = time.monotonic()
    with mock.patch.object(Checkpoints, "save", save_and_keep_the_first):
        report = oov_vectors.fit(
            table,
            model=model,
            preset=preset,
            corpus=None if model == "grm" else corpus,
            lang="xx",
            epochs=2,
            settings=FITS[model, preset],
            device=device,
            checkpoints=folder,
            resume=True,
            compare=False,
        ).report
    return {
        "cosine": report["cosine"][model],
        "seconds": round(time.monotonic() - began, 1),
        "words_per_second": {s["stage"]: s["words_per_second"] for s in report["training"]},
        "peak_gib": round(peak_gib(), 2),
        "peak_gpu_gib": round(torch.cuda.max_memory_allocated() / 2**30, 2),
    }


def compare(model: str, preset: str, size: Size, device: str) -> dict[str, Any]:
    """Each run has a process of its own, so that its peaks are its own."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["torch_geometric.nn", "torch._dynamo"])
    with TemporaryDirectory() as scratch:
        plan = {
            "cpu": ("cpu", "cpu"),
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
    scores = [run["cosine"] for run in runs.values()]
    return runs | {"agree": max(scores) - min(scores) <= TOLERANCE}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.devices", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    parser.add_argument("--device", default="cuda", help="to compare with the CPU")
    parser.add_argument("--tiny", action="store_true", help="only to see that it runs")
    arguments = parser.parse_args()
    try:
        device = choose_device(arguments.device).type
    except oov_vectors.OovVectorsError as error:
        parser.error(str(error))
    size, fits = TINY if arguments.tiny else FULL, {}
    about = {
        "torch": torch.__version__,
        "processor": processor(),
        "threads": torch.get_num_threads(),
        "device": torch.cuda.get_device_name() if device == "cuda" else device,
        "size": size._asdict(),
    }
    for model, preset in FITS:
        fits[f"{model}/{preset}"] = found = compare(model, preset, size, device)
        arguments.out.write_text(json.dumps(about | {"fits": fits}, indent=1) + "\n")
        print(f"{model}/{preset}:", json.dumps(found), flush=True)
    if differing := [name for name, found in fits.items() if not found["agree"]]:
        raise SystemExit(f"The scores differ by over {TOLERANCE} for {', '.join(differing)}.")


if __name__ == "__main__":
    main()
