"""Taggers and a classifier that differ only in what an unknown word gets."""

from dataclasses import asdict
from functools import partial
from itertools import product
from typing import NamedTuple

from oov_vectors.text.forms import fold
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.taggers.scoring import score_file
from oov_vectors_spacy.taggers.training import read_config, train

from ..jobs import Figures, Job, Results
from ..pages import NAMES, ranked, table
from ..workspace import Workspace
from .significance import HEADER, significance, spreads


class Task(NamedTuple):
    """:param n_steps: Fewer than the config's own."""

    config: str
    n_steps: int
    measure: str


ENTITIES = Task("bilstm-crf", 250, "entity_f1")
TAGS = Task("lstm-tagger", 400, "accuracy")
ONCE = {
    "ner/conll2003": ("CoNLL-2003", ENTITIES),
    "ner/bc2gm": ("BC2GM", ENTITIES),
    "ner/bc5cdr": ("BC5CDR", ENTITIES),
    "ner/jnlpba": ("JNLPBA", ENTITIES),
    "ner/wnut17": ("WNUT-17", ENTITIES),
    "ner/anem": ("AnEM", ENTITIES),
    "ner/mit-movie/eng": ("MIT Movie", ENTITIES),
    "pos/ud-ewt": ("EWT", TAGS),
    "textcat/sst2": ("SST-2", Task("cnn-classifier", 400, "accuracy")),
}
REPEATED = {
    "pos/ark": ("ARK", TAGS),
    "pos/ritter": ("Ritter", TAGS),
    "ner/ncbi-disease": ("NCBI", ENTITIES),
}
# For each method, its model. Zeros take the quickest one to ignore.
METHODS = {"zeros": "ngram", "grm": "grm", "subatt": "subatt", "fusion": "fusion"}
PAIR = ("zeros", "fusion")
SEEDS = (0, 1, 2)
SUBSETS = ("all", "unknown")


def train_and_score(
    folder: str, model: str, seed: int, workspace: Workspace, *, zeros: bool
) -> Figures:
    """:param zeros: Whether unknown words get zeros, and not the model's vectors."""
    (_, task), dev = (ONCE | REPEATED)[folder], workspace.labelled(folder, "dev")
    changes = {
        "paths.train": str(workspace.labelled(folder, "train")),
        "paths.dev": dev and str(dev),
        "paths.imputer": str(workspace.model(model)),
        "system.seed": seed,
        "training.max_steps": task.n_steps,
        "training.eval_frequency": task.n_steps,
    }
    if zeros:  # only known words and their case variants reach this confidence
        changes["components.oov_imputer.min_confidence"] = 1.0
    if task is ENTITIES:  # methods are compared by their vectors alone, as in the papers
        changes["components.ner.model.tok2vec.embed.scale_by_confidence"] = False
    nlp, test = train(read_config(task.config, changes)), workspace.labelled(folder, "test")
    known = nlp.get_pipe("oov_imputer").imputer.lexicon.ids
    scores = score_file(nlp, test, Layout(), is_unknown=lambda token: fold(token.text) not in known)
    return {subset: asdict(found) for subset, found in scores.items()}


def _name(folder: str, method: str, seed: int) -> str:
    return f"downstream/{folder.split('/')[1]}/{method}-{seed}"


def _job(folder: str, method: str, seed: int) -> Job:
    run = partial(train_and_score, folder, METHODS[method], seed, zeros=method == "zeros")
    return Job(_name(folder, method, seed), run, (f"fits/{METHODS[method]}",), seed)


def one_seed(results: Results) -> str:
    rows = []
    for folder, (title, task) in ONCE.items():
        found = {method: results[_name(folder, method, 0)] for method in PAIR}
        row = [title, 100 * found["zeros"]["unknown"]["count"] / found["zeros"]["all"]["count"]]
        for subset in SUBSETS:
            row += [cell for _, cell in ranked({m: [found[m][subset][task.measure]] for m in PAIR})]
        rows.append(row)
    header = ["Data", "Unknown, %", "All: zeros", "`fusion`", "Unknown: zeros", "`fusion`"]
    return table(header, rows)


def three_seeds(results: Results) -> str:
    rows = []
    for (folder, (title, task)), subset in product(REPEATED.items(), SUBSETS):
        runs = {
            NAMES[method]: [results[_name(folder, method, s)][subset][task.measure] for s in SEEDS]
            for method in METHODS
        }
        rows.append([f"{title}, {subset}", *spreads(list(runs.values())), *significance(runs)])
    return table(["Data", *map(NAMES.get, METHODS), *HEADER], rows)


JOBS = [_job(*run) for run in (*product(ONCE, PAIR, [0]), *product(REPEATED, METHODS, SEEDS))]
TABLES = (one_seed, three_seeds)
