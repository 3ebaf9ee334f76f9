"""Our models and the baselines, trained alike on the commonest 100,000 rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oov_vectors import Imputer
from oov_vectors.models.grm.model import Grm
from oov_vectors.queries import Estimates, Queries

from ..jobs import Figures, Job
from ..suites import Suites
from ..systems import load_table, system_class, train
from ..workspace import Workspace

CPU_SECONDS = 600
# Rates and dropout were chosen by validation scores on the commonest 30,000 rows.
SYSTEMS: dict[str, dict[str, Any]] = {
    "fusion": {},
    "grm": {},
    "subatt": {},
    "ngram": {},
    "neighbours": {},
    "mimick": {"learning_rate": 0.01},
    "bos": {"learning_rate": 0.004},
    "kvq-fh": {"learning_rate": 0.002},
    "love": {"learning_rate": 0.012},
    "a-la-carte": {},
    "attentive-mimicking": {"learning_rate": 0.004, "subword_dropout": 0.6},
    "hice": {"learning_rate": 0.002, "batch_size": 128},
    "nearest-spelling": {},
    "zeros": {},
}
_READERS = ["a-la-carte", "attentive-mimicking", "hice"]
SPELLERS = [name for name in SYSTEMS if name not in _READERS]
ON_CRW = ["fusion", "subatt", "ngram", *_READERS]


class _GrmSeeingOwnRow(Grm):
    """As in its authors' code, a known word's own row may be among its related words."""

    def estimate(self, queries: Queries) -> Estimates:
        return super().estimate(replace(queries, own_ids=np.full(len(queries), -1)))


def with_own_rows(imputer: Imputer) -> Imputer:
    """GRM as its paper scores it. Any other system stays as it is."""
    if not isinstance(model := imputer.model, Grm):
        return imputer
    return replace(imputer, model=_GrmSeeingOwnRow(**vars(model)))


def _on_seen_words(imputer: Imputer, workspace: Workspace) -> Figures:
    suites = Suites(imputer, workspace)
    figures = suites.on_test_words() | {
        "all_imputed": suites.similarity(impute_all=True),
        "unknown_imputed": suites.similarity(impute_all=False),
    }
    if (seeing := with_own_rows(imputer)) is not imputer:
        figures["own_row_in_sight"] = Suites(seeing, workspace).similarity(impute_all=True)
    return figures


def _on_held_out_words(imputer: Imputer, workspace: Workspace) -> Figures:
    return {"all_imputed": Suites(imputer, workspace).similarity(impute_all=False)}


def _without_stems(imputer: Imputer, workspace: Workspace) -> Figures:
    return {"crw": Suites(imputer, workspace).crw()}


def _reads_corpus(name: str, table: str) -> bool:
    kind = system_class(name)
    return kind.needs_corpus if table == "common-nobench" else kind.reads_context


def compare(
    name: str, table: str, score: Callable[[Imputer, Workspace], Figures], workspace: Workspace
) -> Figures:
    material = load_table(table, workspace, with_contexts=_reads_corpus(name, table))
    imputer, figures = train(name, SYSTEMS[name], *material, CPU_SECONDS)
    return figures | score(imputer, workspace)


JOBS = [
    Job(
        f"comparison/{table}/{name}",
        partial(compare, name, table, score),
        needs=("contexts/test-words", f"contexts/{table}"),
    )
    for table, names, score in (
        ("common", SYSTEMS, _on_seen_words),
        ("common-nobench", SPELLERS, _on_held_out_words),
        ("common-nostems", ON_CRW, _without_stems),
    )
    for name in names
]
