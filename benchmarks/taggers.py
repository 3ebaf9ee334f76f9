"""Test scores of the shipped tagger configs, with imputed vectors and with zeros.

python benchmarks/taggers.py --data DIR --imputer MODEL

DIR holds pos/ark, ner/conll2003 and textcat/sst2, each with a train, a dev and a test file.
Each run prints one line of JSON.
"""

import argparse
import json
import time
from dataclasses import asdict
from pathlib import Path

from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.taggers.scoring import score_file
from oov_vectors_spacy.taggers.training import read_config, train

# Only known words and their case variants reach this confidence, so all others get zeros.
ZEROS = {"components.oov_imputer.min_confidence": 1.0}
SHAPE = {"components.tagger.model.tok2vec.embed.include_shape": True}

RUNS = {
    "ark": ("lstm-tagger", "pos/ark", {}),
    "ark-zeros": ("lstm-tagger", "pos/ark", ZEROS),
    "ark-shape": ("lstm-tagger", "pos/ark", SHAPE),
    "ark-shape-zeros": ("lstm-tagger", "pos/ark", SHAPE | ZEROS),
    "ark-cnn": ("cnn-tagger", "pos/ark", {}),
    "conll": ("bilstm-crf", "ner/conll2003", {}),
    "sst2": ("cnn-classifier", "textcat/sst2", {}),
}


def measure(run: str, data: Path, imputer: Path, seed: int) -> dict[str, object]:
    config, folder, changes = RUNS[run]
    [training], [dev], [test] = ((data / folder).glob(f"{s}.*") for s in ("train", "dev", "test"))
    paths = {"paths.train": str(training), "paths.dev": str(dev), "paths.imputer": str(imputer)}
    began, checkpoints = time.process_time(), []
    nlp = train(read_config(config, paths | changes | {"system.seed": seed}), checkpoints.append)
    seconds = time.process_time() - began
    scores = {subset: asdict(found) for subset, found in score_file(nlp, test, Layout()).items()}
    best = max(checkpoint.score for checkpoint in checkpoints)
    return {"run": run, "seed": seed, "cpu_seconds": round(seconds), "dev": best, **scores}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--imputer", type=Path, required=True, help="a folder that fit wrote")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for run in arguments.runs:
        result = measure(run, arguments.data, arguments.imputer, arguments.seed)
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
