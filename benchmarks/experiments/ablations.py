"""SubAtt's ablations, on the commonest 30,000 rows."""

from functools import partial
from typing import Any

from ..jobs import Figures, Job
from ..suites import Suites
from ..systems import load_table, train
from ..workspace import Workspace

_SUBATT = {"epochs": 5}

SUBATT = {
    "whole": {},
    "no-att": {"subword_layers": 0},
    "no-pre": {"pretraining": "none"},
    "no-pre-no-att": {"pretraining": "none", "subword_layers": 0},
}


def ablate_subatt(changes: dict[str, Any], workspace: Workspace) -> Figures:
    material = load_table("few", workspace, with_contexts=True)
    imputer, figures = train("subatt", _SUBATT | changes, *material)
    suites = Suites(imputer, workspace)
    return figures | {"context": suites.context(), "crw": suites.crw((1, 8, 128))}


JOBS = [
    *(
        Job(
            f"ablations/subatt/{name}",
            partial(ablate_subatt, changes),
            needs=("contexts/few", "contexts/test-words"),
        )
        for name, changes in SUBATT.items()
    ),
]
