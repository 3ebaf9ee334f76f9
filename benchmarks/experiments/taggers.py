"""The shipped tagger configs, trained as they come on the source table."""

import time
from dataclasses import asdict
from functools import partial
from typing import Any

from spacy.language import Language

from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.taggers.scoring import score_file
from oov_vectors_spacy.taggers.training import read_config, train

from ..jobs import Figures, Job
from ..workspace import Workspace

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


def train_on(
    config: str, folder: str, model: str, changes: dict[str, Any], workspace: Workspace
) -> Language:
    dev = workspace.labelled(folder, "dev")
    paths = {
        "paths.train": str(workspace.labelled(folder, "train")),
        "paths.dev": dev and str(dev),
        "paths.imputer": str(workspace.model(model)),
    }
    return train(read_config(config, paths | changes))


def test_scores(nlp: Language, folder: str, workspace: Workspace, **options: Any) -> Figures:
    scores = score_file(nlp, workspace.labelled(folder, "test"), Layout(), **options)
    return {subset: asdict(found) for subset, found in scores.items()}


def measure(run: str, workspace: Workspace) -> Figures:
    config, folder, changes = RUNS[run]
    began = time.process_time()
    nlp = train_on(config, folder, "fusion-source", changes, workspace)
    return {"cpu_seconds": time.process_time() - began, **test_scores(nlp, folder, workspace)}


JOBS = [Job(f"taggers/{run}", partial(measure, run), needs=("fits/fusion-source",)) for run in RUNS]
