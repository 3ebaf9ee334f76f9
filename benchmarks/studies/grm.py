"""GRM in its paper's setting: a skip-gram table, skip-gram piece vectors and the paper preset."""

import tempfile
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import oov_vectors
from oov_vectors import Imputer
from oov_vectors.corpus.documents import Corpus
from oov_vectors.models.grm.graph import PieceGraph
from oov_vectors.models.grm.model import Grm
from oov_vectors.models.grm.pieces import choose_pieces, train_piece_vectors
from oov_vectors.models.grm.settings import GrmSettings
from oov_vectors.models.grm.train import fit_network, synonym_sets
from oov_vectors.queries import Estimates, Queries
from oov_vectors.text.wordpieces import Wordpieces
from oov_vectors.training.loop import Trainer
from oov_vectors.training.splits import TrainingData, split

from ..jobs import Figures, Job
from ..material import Material
from ..suites import Suites
from ..workspace import Workspace
from .comparison import SYSTEMS
from .downstream import SEEDS, train_and_score
from .inputs import benchmark_words
from .systems import load_table, train

SEEN, HELD_OUT, FEW = "skipgram", "skipgram-nobench", "skipgram-few"
RIVALS = ("bos", "love")
RIVAL_SECONDS = 150  # a little more than GRM's five epochs take
TAGGED = ("ner/conll2003", "pos/ark")
_SYNONYMS = "synonyms.tsv"

ABLATIONS = {
    "whole": {},
    "no-readout": {"readout": False},
    "no-mask": {"mask": False},
    "no-self-attention": {"self_attention": False},
    "no-positions": {"position_embeddings": False},
    "no-augmentation": {"augmentation": False},
    **{f"delta-{delta}": {"n_related": delta} for delta in (0, 5, 20)},
}


class Cause(NamedTuple):
    """One difference between our setting and the paper's, made good or made worse."""

    changes: dict[str, Any]
    table: str = SEEN


# Each of these adds a change to the one before, so that the steps sum to the gap that they close.
STEPS = {
    "no-synonyms": Cause({"synonym_positives": 0.0}),
    "more-updates": Cause({"synonym_positives": 0.0, "accumulate": 1}),
    "better-table": Cause({"synonym_positives": 0.0, "accumulate": 1}, "common"),
}
CAUSES = STEPS | {"piece-means": Cause({"piece_vectors": "means"})}


class _GrmSeeingOwnRow(Grm):
    """As in its authors' code, a known word's own row may be among its related words."""

    def estimate(self, queries: Queries) -> Estimates:
        return super().estimate(replace(queries, own_ids=np.full(len(queries), -1)))


def with_own_rows(imputer: Imputer) -> Imputer:
    """GRM as its paper scores it. Any other system stays as it is."""
    if not isinstance(model := imputer.model, Grm):
        return imputer
    return replace(imputer, model=_GrmSeeingOwnRow(**vars(model)))


def train_pieces(workspace: Workspace) -> Figures:
    """Once for all the runs, since it takes longer than any. WordNet is slow to read, too."""
    _write_synonyms(workspace)
    lexicon, _ = load_table(SEEN, workspace, with_contexts=False)
    settings = GrmSettings.of("paper", {})
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        text = Path(folder, "corpus.txt")
        Corpus(workspace.corpus).sample(lexicon, lang="en", per_word=1, copy_to=text)
        data = replace(split(lexicon, None, 0), lexicon=lexicon, text=text)
        pieces = choose_pieces(data, settings)
        wordpieces = Wordpieces(pieces, split_whole_words=False)
        vectors = train_piece_vectors(wordpieces, text, lexicon, settings, seed=0)
    workspace.keep("pieces", (pieces, vectors))
    whole = set(pieces)
    sets = Material(workspace).similarity_sets
    return {"pieces": len(pieces)} | {
        name: np.mean([word in whole for pair in pairs for word in (pair.first, pair.second)])
        for name, pairs in sets.items()
    }


def _write_synonyms(workspace: Workspace) -> None:
    lines = ("\t".join(words) + "\n" for words in synonym_sets(None, "en") if len(words) > 1)
    (workspace.folder / _SYNONYMS).write_text("".join(lines), "utf-8")


def _train(
    name: str, table: str, changes: dict[str, Any], seed: int, workspace: Workspace
) -> tuple[Imputer, Figures]:
    material = load_table(table, workspace, with_contexts=False)
    if name != "grm":
        return train(name, SYSTEMS[name], *material, RIVAL_SECONDS)
    pieces, vectors = workspace.kept("pieces")
    if table == HELD_OUT:  # or a test word would be its own piece, with a vector of its own
        tested = benchmark_words(Material(workspace))
        kept = [n for n, piece in enumerate(pieces) if piece not in tested or len(piece) == 1]
        pieces, vectors = [pieces[n] for n in kept], vectors[kept]

    def fit(data: TrainingData, settings: GrmSettings, trainer: Trainer) -> Grm:
        trained = vectors if settings.reads_text else None
        graph = replace(PieceGraph.of(data.lexicon, pieces), trained=trained)
        data = replace(data, synonyms=workspace.folder / _SYNONYMS)
        return fit_network(graph, data, settings, trainer)

    return train(name, changes, *material, preset="paper", seed=seed, fit=fit)


def _similarities(imputer: Imputer, workspace: Workspace) -> Figures:
    def score(system: Imputer) -> Figures:
        return Suites(system, workspace, SEEN).similarity(impute_all=True)

    return {"as_published": score(with_own_rows(imputer)), "own_row_hidden": score(imputer)}


def vary(changes: dict[str, Any], table: str, seed: int, workspace: Workspace) -> Figures:
    imputer, figures = _train("grm", table, changes, seed, workspace)
    return figures | _similarities(imputer, workspace)


def on_held_out_words(name: str, workspace: Workspace) -> Figures:
    imputer, figures = _train(name, HELD_OUT, {}, 0, workspace)
    return figures | {"held_out": Suites(imputer, workspace, SEEN).similarity(impute_all=False)}


def on_seen_words(name: str, workspace: Workspace) -> Figures:
    """The paper's Tables 1 and 2. ``zeros`` stands for the table itself."""
    if name == "zeros":
        imputer, figures = train(name, {}, *load_table(SEEN, workspace, with_contexts=False))
        figures["as_published"] = Suites(imputer, workspace, SEEN).similarity(impute_all=False)
    else:
        imputer, figures = _train(name, SEEN, {}, 0, workspace)
        figures |= _similarities(imputer, workspace)
    for folder in TAGGED:
        sentences = (Material(workspace).tagged(part, folder) for part in ("train", "dev", "test"))
        words = list(dict.fromkeys(t.word for part in sentences for text in part for t in text))
        rows = with_own_rows(imputer).predict(words, ignore_known=name != "zeros").vectors
        model = f"every-word-{name}"
        oov_vectors.fit((words, rows), model="neighbours", compare=False).save(
            workspace.model(model)
        )
        figures[folder] = train_and_score(folder, model, 0, workspace, zeros=True)["all"]
    return figures


def _job(name: str, run: partial[Figures], seed: int = 0) -> Job:
    return Job(f"grm-paper/{name}", run, ("tables", "grm-paper/pieces"), seed)


JOBS = [
    Job("grm-paper/pieces", train_pieces, ("skipgram",)),
    *(_job(f"seen/{name}", partial(on_seen_words, name)) for name in ("zeros", "grm", *RIVALS)),
    *(_job(f"held-out/{name}", partial(on_held_out_words, name)) for name in ("grm", *RIVALS)),
    *(_job(f"causes/{name}", partial(vary, *cause, 0)) for name, cause in CAUSES.items()),
    *(
        _job(f"ablations/{name}/{seed}", partial(vary, ABLATIONS[name], FEW, seed), seed)
        for seed, name in product(SEEDS, ABLATIONS)
    ),
]
