"""SubAtt's paper preset, trained to the end on the skip-gram table without same-stem words."""

from dataclasses import replace
from functools import partial

import numpy as np

from oov_vectors import Imputer
from oov_vectors.corpus.documents import Corpus
from oov_vectors.models.subatt.settings import SubAttSettings

from ..jobs import Figures, Job
from ..suites import Suites
from ..systems import load_table, train
from ..workspace import Workspace
from .comparison import SYSTEMS

TABLE = "skipgram-nostems"
N_TARGETS = 1_600  # 30 epochs of these take up to an hour of one core
RIVALS = {name: SYSTEMS[name] for name in ("subatt", "a-la-carte", "hice")} | {
    "hice-8": {"learning_rate": 0.001, "batch_size": 128}
}
RIVAL_SECONDS = 120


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
    imputer.save(workspace.model("subatt-paper"))
    return figures | {"frequent_words": len(frequent)} | _score(imputer, workspace)


def beside(name: str, workspace: Workspace) -> Figures:
    material = load_table(TABLE, workspace, with_contexts=True)
    imputer, figures = train(name, RIVALS[name], *material, RIVAL_SECONDS)
    return figures | _score(imputer, workspace)


JOBS = [
    Job("subatt-paper/paper", as_published, needs=("skipgram", "contexts/test-words")),
    *(
        Job(f"subatt-paper/{n}", partial(beside, n), (f"contexts/{TABLE}", "contexts/test-words"))
        for n in RIVALS
    ),
]
