"""The papers' ablations, on the commonest 30,000 rows."""

from functools import partial
from typing import Any

from ..jobs import Figures, Job
from ..suites import Suites
from ..systems import load_table, train
from ..workspace import Workspace

# The fast preset with the paper's δ, loss and positives, without which two ablations do nothing.
_GRM = {
    "n_related": 10,
    "cosine_weight": 0.0,
    "related_positives": 0.7,
    "synonym_positives": 0.2,
    "self_positives": 0.2,
    "n_pieces": 10_000,
    "epochs": 3,
}
_SUBATT = {"epochs": 5}

GRM = {
    "whole": {},
    "no-readout": {"readout": False},
    "no-mask": {"mask": False},
    "no-self-attention": {"self_attention": False},
    "no-positions": {"position_embeddings": False},
    "no-augmentation": {"augmentation": False},
    **{f"delta-{delta}": {"n_related": delta} for delta in (0, 5, 20)},
}
SUBATT = {
    "whole": {},
    "no-att": {"subword_layers": 0},
    "no-pre": {"pretraining": "none"},
    "no-pre-no-att": {"pretraining": "none", "subword_layers": 0},
}


def ablate_grm(changes: dict[str, Any], workspace: Workspace) -> Figures:
    imputer, figures = train(
        "grm", _GRM | changes, *load_table("few", workspace, with_contexts=False)
    )
    suites = Suites(imputer, workspace)
    return figures | {"form": suites.form(), "similarity": suites.similarity(impute_all=True)}


def ablate_subatt(changes: dict[str, Any], workspace: Workspace) -> Figures:
    material = load_table("few", workspace, with_contexts=True)
    imputer, figures = train("subatt", _SUBATT | changes, *material)
    suites = Suites(imputer, workspace)
    return figures | {"context": suites.context(), "crw": suites.crw((1, 8, 128))}


JOBS = [
    *(Job(f"ablations/grm/{name}", partial(ablate_grm, GRM[name]), ("tables",)) for name in GRM),
    *(
        Job(
            f"ablations/subatt/{name}",
            partial(ablate_subatt, changes),
            needs=("contexts/few", "contexts/test-words"),
        )
        for name, changes in SUBATT.items()
    ),
]
