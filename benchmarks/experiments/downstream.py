"""Taggers and a classifier that differ only in what an unknown word gets."""

from functools import partial
from itertools import product
from typing import NamedTuple

from spacy.language import Language

from oov_vectors.text.forms import fold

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


def short_name(folder: str) -> str:
    return folder.split("/")[1]


def job_name(folder: str, method: str, seed: int) -> str:
    return f"downstream/{short_name(folder)}/{method}-{seed}"


def train_briefly(
    folder: str, model: str, seed: int, workspace: Workspace, *, zeros: bool
) -> Language:
    """:param zeros: Whether unknown words get zeros, and not the model's vectors."""
    config, n_steps, _ = (ONCE | REPEATED)[folder]
    changes = {"system.seed": seed, "training.max_steps": n_steps}
    changes |= {"training.eval_frequency": n_steps} | (ZEROS if zeros else {})
    return train_on(config, folder, model, changes, workspace)


def measure(folder: str, method: str, seed: int, workspace: Workspace) -> Figures:
    nlp = train_briefly(folder, _model(method), seed, workspace, zeros=method == "zeros")
    known = nlp.get_pipe("oov_imputer").imputer.lexicon.ids
    return test_scores(nlp, folder, workspace, is_unknown=lambda t: fold(t.text) not in known)


def _model(method: str) -> str:
    return "ngram" if method == "zeros" else method  # the quickest one to ignore


JOBS = [
    Job(job_name(*run), partial(measure, *run), needs=(f"fits/{_model(run[1])}",), seed=run[2])
    for run in (*product(ONCE, ("zeros", "fusion"), [0]), *product(REPEATED, METHODS, SEEDS))
]
