"""Our models and the baselines, trained alike on the commonest 100,000 rows."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from ..jobs import Figures, Job, Results
from ..material import SIMILARITY_SETS
from ..pages import NAMES, as_toml, ranked, table
from ..suites import SUITES, Suites, on_suites
from ..workspace import Workspace
from . import papers
from .systems import load_table, system_class, train

CPU_SECONDS = 600
# Rates and dropout were chosen by validation scores on the commonest 30,000 rows.
SYSTEMS: dict[str, dict[str, Any]] = {
    "fusion": {},
    "grm": {},
    "subatt": {},
    "ngram": {},
    "bos": {"learning_rate": 0.004},
    "love": {"learning_rate": 0.012},
    "a-la-carte": {},
    "attentive-mimicking": {"learning_rate": 0.004, "subword_dropout": 0.6},
    "hice": {"learning_rate": 0.002, "batch_size": 128},
}
_READERS = ["a-la-carte", "attentive-mimicking", "hice"]
SPELLERS = [name for name in SYSTEMS if name not in _READERS]
ON_CRW = ["fusion", "subatt", "ngram", *_READERS]
SCORES: dict[str, tuple[list[str], Callable[[Suites], Figures]]] = {
    "common": (list(SYSTEMS), Suites.on_test_words),
    "common-nobench": (SPELLERS, lambda on: {"all_imputed": on.similarity(impute_all=False)}),
    "common-nostems": (ON_CRW, lambda on: {"crw": on.crw()}),
}
SETS = ["RareWord", "MEN", "SimLex", "Rel353", "SimVerb", "MTurk", "Mean", "Google"]
on_sets = itemgetter(*SIMILARITY_SETS, "mean", "google")


def compare(name: str, rows: str, workspace: Workspace) -> Figures:
    kind, (_, score) = system_class(name), SCORES[rows]
    reads_corpus = kind.needs_corpus if rows == "common-nobench" else kind.reads_context
    material = load_table(rows, workspace, with_contexts=reads_corpus)
    imputer, figures = train(name, SYSTEMS[name], *material, CPU_SECONDS)
    return figures | score(Suites(imputer, workspace))


def suites(results: Results) -> str:
    rows = {name: on_suites(results[f"comparison/common/{name}"]) for name in SYSTEMS}
    return table(["System", *SUITES], ranked(rows, 3), 3)


def held_out_words(results: Results) -> str:
    rows = {n: on_sets(results[f"comparison/common-nobench/{n}"]["all_imputed"]) for n in SPELLERS}
    return table(["System", *SETS], ranked(rows))


def crw_without_stems(results: Results) -> str:
    counts = ["0", *map(str, papers.CRW_COUNTS)]
    on_counts = itemgetter(*counts)
    rows = {name: on_counts(results[f"comparison/common-nostems/{name}"]["crw"]) for name in ON_CRW}
    published = ["*SubAtt, as published*", None, *papers.SUBATT_CRW["whole"]]
    return table(["Sentences", *counts], [*ranked(rows, 3), published], 3)


def training(results: Results) -> str:
    rows = []
    for name in SYSTEMS:
        found = results[f"comparison/common/{name}"]
        if stages := found["validation"].values():
            epochs = " + ".join(str(len(scores)) for scores in stages)
            rows.append([NAMES[name], as_toml(found["settings"]), epochs, found["cpu_seconds"]])
    return table(["System", "Settings changed", "Epochs begun", "CPU seconds"], rows, 0)


JOBS = [
    Job(
        f"comparison/{rows}/{name}",
        partial(compare, name, rows),
        needs=("contexts/test-words", f"contexts/{rows}"),
    )
    for rows, (names, _) in SCORES.items()
    for name in names
]
TABLES = (suites, held_out_words, crw_without_stems, training)
