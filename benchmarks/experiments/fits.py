"""Our models, fitted with their defaults to whole tables, and saved for other experiments."""

import time
from functools import partial

import oov_vectors

from ..jobs import Figures, Job
from ..provenance import peak_gib
from ..workspace import Workspace

# The model, its table (None for the source itself), and whether it reads the corpus.
FITS = {
    "fusion": ("fusion", "heldout", True),
    "grm": ("grm", "heldout", False),
    "grm-corpus": ("grm", "heldout", True),
    "subatt": ("subatt", "heldout", True),
    "ngram": ("ngram", "heldout", False),
    "neighbours": ("neighbours", "heldout", False),
    "fusion-nobench": ("fusion", "nobench", False),
    "fusion-source": ("fusion", None, True),
}


def fit(name: str, workspace: Workspace) -> Figures:
    model, table, reads_corpus = FITS[name]
    began = time.process_time()
    imputer = oov_vectors.fit(
        workspace.table(table) if table else workspace.source,
        model=model,
        corpus=workspace.corpus if reads_corpus else None,
        device="cpu",
        compare=False,
    )
    seconds = time.process_time() - began
    imputer.save(workspace.model(name))
    size = sum(array.nbytes for array in imputer.parts.to_arrays().values())
    return {"cpu_seconds": seconds, "peak_gib": peak_gib(), "megabytes": size / 1e6}


JOBS = [Job(f"fits/{name}", partial(fit, name), needs=("tables",)) for name in FITS]
