"""A default fit on each field's documents, beside other ways to learn from them."""

import time
import zlib
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import oov_vectors
from oov_vectors._util.arrays import cosines
from oov_vectors.tables.read import read_table

from ..fields import baselines, suites
from ..fields.field import Field
from ..jobs import Figures, Job
from ..workspace import Workspace
from .tables import write_parts

FIELDS = ("biomedicine", "machine-learning")
TITLED = "biomedicine"
MAPPED = {"a-la-carte": baselines.a_la_carte, "fasttext": baselines.fasttext}
N_NEVER_HIDDEN = 20_000

T = TypeVar("T")


def write_table(workspace: Workspace) -> Figures:
    full = read_table(workspace.table("full"))
    hidden = {key for key in full.keys[N_NEVER_HIDDEN:] if zlib.crc32(key.encode()) % 10 == 0}
    return write_parts(full, {"fields": (hidden, None)}, workspace)


def fit(name: str, workspace: Workspace) -> Figures:
    field = Field(name, workspace)
    imputer, seconds = _timed(
        lambda: oov_vectors.fit(field.table, corpus=field.texts, device="cpu")
    )
    imputer.save(workspace.model(name))
    return {"cpu_seconds": seconds, "terms": len(imputer.terms)}


def with_fusion(name: str, workspace: Workspace, *, remembers: bool) -> Figures:
    field, imputer = Field(name, workspace), oov_vectors.load(workspace.model(name))
    imputer = imputer if remembers else imputer.forget()
    return suites.on_vectors(field, imputer) | {
        "spelling": suites.spelling(field, imputer),
        "calibration": suites.calibration(field, imputer),
    }


def learning(name: str, workspace: Workspace) -> Figures:
    """What ``learn`` and ``encode`` cost, and whether two halves teach the same as the whole."""
    field, blank = Field(name, workspace), oov_vectors.load(workspace.model(name)).forget()
    whole, learn_seconds = _timed(lambda: blank.learn(field.texts))
    _, encode_seconds = _timed(lambda: whole.encode(field.texts))
    middle, terms = len(field.texts) // 2, list(whole.terms)
    halves = blank.learn(field.texts[:middle]).learn(field.texts[middle:])
    return {
        "learn_seconds": learn_seconds,
        "encode_seconds": encode_seconds,
        "halves": cosines(*(one.impute(terms) - field.mean for one in (whole, halves))).mean(),
    }


def with_mapping(name: str, baseline: str, workspace: Workspace) -> Figures:
    field = Field(name, workspace)
    system, seconds = _timed(lambda: baselines.Mapped(field, MAPPED[baseline]))
    return suites.on_vectors(field, system) | {"cpu_seconds": seconds}


def with_bm25(workspace: Workspace) -> Figures:
    field, imputer = Field(TITLED, workspace), oov_vectors.load(workspace.model(TITLED))
    bm25 = partial(baselines.bm25, texts=field.texts)
    encoded = partial(suites.likeness, imputer, texts=field.texts)
    return {
        "queries": len(field.queries),
        "alone": suites.search(field, bm25),
        "joined": suites.search(field, lambda asked: baselines.joined(bm25(asked), encoded(asked))),
    }


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def _jobs(name: str) -> list[Job]:
    group = f"fields/{name}"
    table, fitted = ("fields/table",), (f"{group}/fit",)
    return [
        Job(f"{group}/fit", partial(fit, name), table),
        Job(f"{group}/memory", partial(with_fusion, name, remembers=True), fitted),
        Job(f"{group}/no-memory", partial(with_fusion, name, remembers=False), fitted),
        Job(f"{group}/learning", partial(learning, name), fitted),
        *(Job(f"{group}/{other}", partial(with_mapping, name, other), table) for other in MAPPED),
    ]


JOBS = [
    Job("fields/table", write_table, ("tables",)),
    *(job for name in FIELDS for job in _jobs(name)),
    Job(f"fields/{TITLED}/bm25", with_bm25, (f"fields/{TITLED}/fit",)),
]
