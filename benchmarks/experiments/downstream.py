"""Taggers and a classifier that differ only in what an unknown word gets."""

from functools import partial
from itertools import product
from typing import NamedTuple

from spacy.language import Language

import oov_vectors
from oov_vectors.text.forms import fold
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import read_tagged

from ..jobs import Figures, Job
from ..workspace import Workspace
from .taggers import ZEROS, test_scores, train_on


class Task(NamedTuple):
    """:param n_steps: Fewer than the config's own."""

    config: str
    n_steps: int
    measure: str


ENTITIES = Task("bilstm-crf", 250, "entity_f1")
TAGS = Task("lstm-tagger", 400, "accuracy")
CLASSES = Task("cnn-classifier", 400, "accuracy")

ONCE = {
    "ner/conll2003": ENTITIES,
    "ner/bc2gm": ENTITIES,
    "ner/bc5cdr": ENTITIES,
    "ner/jnlpba": ENTITIES,
    "ner/wnut17": ENTITIES,
    "ner/anem": ENTITIES,
    "ner/mit-movie/eng": ENTITIES,
    "pos/ud-ewt": TAGS,
    "textcat/sst2": CLASSES,
}
REPEATED = {"pos/ark": TAGS, "pos/ritter": TAGS, "ner/ncbi-disease": ENTITIES}
METHODS = ("zeros", "grm", "subatt", "fusion")
SEEDS = (0, 1, 2)
REMEMBERED = ("ner/bc2gm", "ner/ncbi-disease")
# Methods are compared by their vectors alone, as in the papers.
_UNSCALED = {"components.ner.model.tok2vec.embed.scale_by_confidence": False}


def short_name(folder: str) -> str:
    return folder.split("/")[1]


def job_name(folder: str, method: str, seed: int) -> str:
    return f"downstream/{short_name(folder)}/{method}-{seed}"


def train_briefly(
    folder: str, model: str, seed: int, workspace: Workspace, *, zeros: bool, scaled: bool = False
) -> Language:
    """:param zeros: Whether unknown words get zeros, and not the model's vectors.
    :param scaled: Whether an entity tagger scales those by their confidence, as it is shipped.
    """
    config, n_steps, _ = (ONCE | REPEATED)[folder]
    changes = {"system.seed": seed, "training.max_steps": n_steps}
    changes |= {"training.eval_frequency": n_steps} | (ZEROS if zeros else {})
    changes |= _UNSCALED if config == ENTITIES.config and not scaled else {}
    return train_on(config, folder, model, changes, workspace)


def learn(folder: str, workspace: Workspace) -> Figures:
    """The memory of the text of all a set's splits, without the labels."""
    paths = dict.fromkeys(workspace.labelled(folder, split) for split in ("train", "dev", "test"))
    texts = [[t.word for t in text] for path in paths for text in read_tagged(path, Layout())]
    imputer = oov_vectors.load(workspace.model("fusion")).learn(texts)
    imputer.save(workspace.model(_model(folder, "memory")))
    return {"terms": len(imputer.terms)}


def measure(folder: str, method: str, seed: int, workspace: Workspace) -> Figures:
    reading = {"zeros": method == "zeros", "scaled": method == "memory"}
    nlp = train_briefly(folder, _model(folder, method), seed, workspace, **reading)
    known = nlp.get_pipe("oov_imputer").imputer.lexicon.ids
    return test_scores(nlp, folder, workspace, is_unknown=lambda t: fold(t.text) not in known)


def _model(folder: str, method: str) -> str:
    # For zeros, the quickest one to ignore.
    return {"zeros": "ngram", "memory": short_name(folder)}.get(method, method)


def _maker(folder: str, method: str) -> str:
    """The job that writes the model."""
    model = _model(folder, method)
    return f"downstream/{model}/learn" if method == "memory" else f"fits/{model}"


_RUNS = (
    *product(ONCE, ("zeros", "fusion"), [0]),
    *product(REPEATED, METHODS, SEEDS),
    *product(REMEMBERED, ("zeros", "memory"), SEEDS),
)
JOBS = [
    *(Job(_maker(f, "memory"), partial(learn, f), ("fits/fusion",)) for f in REMEMBERED),
    *(
        Job(job_name(*run), partial(measure, *run), (_maker(*run[:2]),), seed=run[2])
        for run in dict.fromkeys(_RUNS)
    ),
]
