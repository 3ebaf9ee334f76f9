"""How close imputed vectors come to BERT's own embeddings of held-out words."""

from dataclasses import replace
from functools import partial

import numpy as np
from tokenizers.models import WordPiece

import oov_vectors
from oov_vectors._util.arrays import Floats, cosines
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table

from ..jobs import Figures, Job
from ..workspace import Workspace

BERT = "google-bert/bert-base-uncased"
N_HELD_OUT = 2000
EPOCHS = {"grm": 2, "fusion": None}


def without(table: Table, words: set[str]) -> Table:
    kept = [key for key in table.keys if key not in words]
    return Table.of(kept, table.lookup(kept))


def mean_of_pieces(pieces: Table, words: list[str]) -> Floats:
    """The usual way to start a new token's embedding."""
    splitter = WordPiece(pieces.index)
    splits = ([token.value for token in splitter.tokenize(word)] for word in words)
    return np.stack([pieces.lookup(split).mean(0) for split in splits])


def measure(method: str, workspace: Workspace) -> Figures:
    table = read_table(f"hf:{BERT}")
    eligible = [key for key in table.keys if key.isascii() and key.isalpha() and len(key) >= 4]
    words = np.random.default_rng(0).choice(eligible, N_HELD_OUT, replace=False).tolist()
    # The words leave the pieces too, so that every method sees them as BERT sees a new word.
    visible = replace(without(table, set(words)), pieces=without(table.pieces, set(words)))
    truths, mean = table.lookup(words), visible.vectors.mean(0)
    if method == "mean":
        vectors = mean[None]
    elif method == "pieces":
        vectors = mean_of_pieces(visible.pieces, words)
    else:
        imputer = oov_vectors.fit(visible, model=method, epochs=EPOCHS[method], compare=False)
        vectors = imputer.impute(words)
    return {
        "centred": cosines(vectors - mean, truths - mean).mean(),
        "raw": cosines(vectors, truths).mean(),
    }


JOBS = [
    Job(f"bert/cosine/{method}", partial(measure, method)) for method in ("mean", "pieces", *EPOCHS)
]
