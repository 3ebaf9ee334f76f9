"""SubAtt's paper preset on the skip-gram table, and its ablations on the commonest 30,000 rows."""

from dataclasses import replace
from functools import partial
from operator import itemgetter

import numpy as np

from oov_vectors import Imputer
from oov_vectors.corpus.documents import Corpus
from oov_vectors.models.subatt.settings import SubAttSettings

from ..jobs import Figures, Job, Results
from ..pages import ranked, table
from ..suites import Suites
from ..workspace import Workspace
from . import papers
from .comparison import SYSTEMS
from .systems import load_table, train

TABLE = "skipgram-nostems"
N_TARGETS = 1_600  # 30 epochs of these take up to an hour of one core
RIVALS = {name: SYSTEMS[name] for name in ("subatt", "a-la-carte", "hice")} | {
    "hice-8": {"learning_rate": 0.001, "batch_size": 128}
}
RIVAL_SECONDS = 120
ABLATIONS = {
    "whole": {},
    "no-att": {"subword_layers": 0},
    "no-pre": {"pretraining": "none"},
    "no-pre-no-att": {"pretraining": "none", "subword_layers": 0},
}


def _score(imputer: Imputer, workspace: Workspace) -> Figures:
    suites = Suites(imputer, workspace, full="skipgram")
    return {"form": suites.form(), "context": suites.context(), "crw": suites.crw()}


def as_published(workspace: Workspace) -> Figures:
    """Attention trains on a random few of the words that occur often enough, once an epoch."""
    settings = SubAttSettings.of("paper", {})
    lexicon, _ = load_table(TABLE, workspace, with_contexts=False)
    sample = Corpus(workspace.corpus).sample(
        lexicon, lang="en", per_word=settings.contexts_per_word
    )
    frequent = np.flatnonzero(sample.counts[: len(lexicon)] >= settings.min_occurrences)
    counts = np.zeros_like(sample.counts)
    counts[np.random.default_rng(0).permutation(frequent)[:N_TARGETS]] = settings.min_occurrences
    imputer, figures = train("subatt", {}, lexicon, replace(sample, counts=counts), preset="paper")
    return figures | {"frequent_words": len(frequent)} | _score(imputer, workspace)


def beside(name: str, workspace: Workspace) -> Figures:
    material = load_table(TABLE, workspace, with_contexts=True)
    imputer, figures = train(name, RIVALS[name], *material, RIVAL_SECONDS)
    return figures | _score(imputer, workspace)


def ablate(name: str, workspace: Workspace) -> Figures:
    material = load_table("few", workspace, with_contexts=True)
    imputer, figures = train("subatt", {"epochs": 5} | ABLATIONS[name], *material)
    suites = Suites(imputer, workspace)
    return figures | {"context": suites.context(), "crw": suites.crw((1, 8, 128))}


def subatt_as_published(results: Results) -> str:
    titles = {"paper": "`subatt`, paper preset", "subatt": "`subatt`, fast preset"}
    rows = {}
    for name in ("paper", *RIVALS):
        form, context, crw = itemgetter("form", "context", "crw")(results[f"subatt-paper/{name}"])
        scores = [form, context["1"], context["8"], crw["0"], crw["1"], crw["8"], crw["128"]]
        rows[titles.get(name, name)] = scores
    published = [None] * 4 + list(itemgetter(0, 3, -1)(papers.SUBATT_CRW["whole"]))
    header = ["System", "Spelling", "1 sentence", "8", "CRW, 0", "1", "8", "128"]
    return table(header, [*ranked(rows, 3), ["*SubAtt, as published*", *published]], 3)


def subatt_ablations(results: Results) -> str:
    titles, rows = ("SubAtt", "No Att", "No Pre", "No Pre No Att"), {}
    for title, name in zip(titles, ABLATIONS, strict=True):
        context, crw = itemgetter("context", "crw")(results[f"ablations/subatt/{name}"])
        published = itemgetter(0, -1)(papers.SUBATT_CRW[name])
        rows[title] = [context["0"], context["1"], context["8"], crw["1"], crw["128"], *published]
    header = ["0 sentences", "1", "8", "CRW, 1", "CRW, 128", "Published, 1", "Published, 128"]
    return table(["", *header], ranked(rows, 3), 3)


_TEST = "contexts/test-words"
JOBS = [
    Job("subatt-paper/paper", as_published, ("skipgram", _TEST)),
    *(Job(f"subatt-paper/{n}", partial(beside, n), (f"contexts/{TABLE}", _TEST)) for n in RIVALS),
    *(Job(f"ablations/subatt/{n}", partial(ablate, n), ("contexts/few", _TEST)) for n in ABLATIONS),
]
TABLES = (subatt_as_published, subatt_ablations)
