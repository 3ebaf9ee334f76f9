"""How time and memory grow with the table and with the corpus."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

import oov_vectors
from oov_vectors.corpus.documents import Corpus
from oov_vectors.settings import Settings
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table

from ..jobs import Figures, Job
from ..provenance import peak_gib
from ..workspace import Workspace

ROWS = (200_000, 2_000_000)
COPIES = (1, 10)


def resized(table: Table, n_rows: int) -> Table:
    """A table that is too small is filled up with compounds, each with its parts' mean."""
    keys = table.keys[:n_rows]
    pairs = np.random.default_rng(0).integers(len(keys), size=(2 * (n_rows - len(keys)), 2))
    parts = {key: (n, n) for n, key in enumerate(keys)}
    for first, second in pairs.tolist():
        if len(parts) < n_rows:
            parts.setdefault(keys[first][:5] + keys[second][-5:], (first, second))
    rows = table.key_rows[np.array(list(parts.values()))]
    vectors = np.empty((len(parts), table.width), np.float32)
    for start in range(0, len(rows), 10_000):
        vectors[start : start + 10_000] = table.vectors[rows[start : start + 10_000]].mean(1)
    return Table.of(parts, vectors)


def fit(n_rows: int, workspace: Workspace) -> Figures:
    table = resized(read_table(workspace.table("full")), n_rows)
    began = time.process_time()
    oov_vectors.fit(table, device="cpu")
    return {"cpu_seconds": time.process_time() - began, "peak_gib": peak_gib()}


def read_corpus(n_copies: int, workspace: Workspace) -> Figures:
    """Each further copy has its own unknown words, so that the vocabulary grows as in real text."""
    lexicon, n_tokens = Lexicon.of(read_table(workspace.table("heldout"))), 0

    def sentences() -> Iterator[list[str]]:
        nonlocal n_tokens
        for copy in range(n_copies):
            for sentence in Corpus(workspace.corpus).sentences("en"):
                n_tokens += len(sentence)
                if copy:
                    sentence[0] = f"{sentence[len(sentence) // 2]}{copy}"
                yield sentence

    began = time.process_time()
    Corpus(sentences()).sample(lexicon, lang="en", per_word=Settings().contexts_per_word, seed=0)
    return {"tokens": n_tokens, "cpu_seconds": time.process_time() - began, "peak_gib": peak_gib()}


JOBS = [
    *(Job(f"growth/rows-{n}", partial(fit, n), needs=("tables",)) for n in ROWS),
    *(Job(f"growth/copies-{n}", partial(read_corpus, n), needs=("tables",)) for n in COPIES),
]
