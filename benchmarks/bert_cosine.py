"""How close imputed vectors come to BERT's own embeddings of held-out words.

python benchmarks/bert_cosine.py
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from tokenizers.models import WordPiece

import oov_vectors
from oov_vectors.arrays import Floats, cosines
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table

N_HELD_OUT = 2000


def without(table: Table, words: set[str]) -> Table:
    kept = [key for key in table.keys if key not in words]
    return Table.of(kept, table.lookup(kept))


def mean_of_pieces(pieces: Table, words: list[str]) -> Floats:
    """The usual way to start a new token's embedding."""
    splitter = WordPiece(pieces.index)
    splits = ([token.value for token in splitter.tokenize(word)] for word in words)
    return np.stack([pieces.lookup(split).mean(0) for split in splits])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transformer", default="hf:google-bert/bert-base-uncased")
    parser.add_argument("--models", nargs="+", default=["grm", "fusion"])
    parser.add_argument("--epochs", type=int, help="in place of each model's own number")
    options = parser.parse_args()

    table = read_table(options.transformer)
    eligible = [key for key in table.keys if key.isascii() and key.isalpha() and len(key) >= 4]
    words = np.random.default_rng(0).choice(eligible, N_HELD_OUT, replace=False).tolist()
    # The words leave the pieces too, so that every method sees them as BERT sees a new word.
    visible = replace(without(table, set(words)), pieces=without(table.pieces, set(words)))
    truths, mean = table.lookup(words), visible.vectors.mean(0)

    def report(name: str, vectors: Floats, seconds: float = 0) -> None:
        centred, raw = cosines(vectors - mean, truths - mean), cosines(vectors, truths)
        print(f"| {name} | {centred.mean():.3f} | {raw.mean():.3f} | {seconds:.0f} |", flush=True)

    print("| Method | Centred cosine | Raw cosine | CPU seconds to fit |\n|---|---|---|---|")
    report("mean of all words", mean[None])
    report("mean of the word's pieces", mean_of_pieces(visible.pieces, words))
    for model in options.models:
        began = time.process_time()
        imputer = oov_vectors.fit(visible, model=model, epochs=options.epochs, compare=False)
        seconds = time.process_time() - began
        report(model, imputer.impute(words), seconds)


if __name__ == "__main__":
    main()
