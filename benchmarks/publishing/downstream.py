"""Tables of what the vectors do for taggers."""

from itertools import product
from operator import itemgetter
from statistics import fmean

from ..experiments.downstream import (
    METHODS,
    ONCE,
    REMEMBERED,
    REPEATED,
    SEEDS,
    job_name,
    short_name,
)
from ..experiments.taggers import RUNS, SHAPE, ZEROS
from . import papers
from .markdown import NAMES, ranked, spreads, table
from .results import Results
from .significance import HEADER, significance

_TITLES = {
    "conll2003": "CoNLL-2003",
    "bc2gm": "BC2GM",
    "bc5cdr": "BC5CDR",
    "jnlpba": "JNLPBA",
    "wnut17": "WNUT-17",
    "anem": "AnEM",
    "mit-movie": "MIT Movie",
    "ud-ewt": "EWT",
    "sst2": "SST-2",
    "ark": "ARK",
    "ritter": "Ritter",
    "ncbi-disease": "NCBI",
}
_TASKS = ONCE | REPEATED
_SUBSETS = ("all", "unknown")


def _scores(
    results: Results, folder: str, method: str, subset: str, measure: str = ""
) -> list[float]:
    """One for each seed."""
    runs = (
        results[job_name(folder, method, seed)] for seed in (SEEDS if folder in REPEATED else [0])
    )
    return [run[subset][measure or _TASKS[folder].measure] for run in runs]


def one_seed(results: Results) -> str:
    rows = []
    for folder in ONCE:
        found = results[job_name(folder, "zeros", 0)]
        row = [_TITLES[short_name(folder)], 100 * found["unknown"]["count"] / found["all"]["count"]]
        for subset in _SUBSETS:
            scores = {
                method: _scores(results, folder, method, subset) for method in ("zeros", "fusion")
            }
            row += [cell for _, cell in ranked(scores)]
        rows.append(row)
    return table(
        ["Data", "Unknown, %", "All: zeros", "`fusion`", "Unknown: zeros", "`fusion`"], rows
    )


def three_seeds(results: Results) -> str:
    rows = []
    for folder in REPEATED:
        for subset in _SUBSETS:
            runs = {NAMES[method]: _scores(results, folder, method, subset) for method in METHODS}
            title = f"{_TITLES[short_name(folder)]}, {subset}"
            rows.append([title, *spreads(list(runs.values())), *significance(runs)])
    return table(["Data", *map(NAMES.get, METHODS), *HEADER], rows)


def with_memory(results: Results) -> str:
    rows = []
    for folder, subset in product(REMEMBERED, _SUBSETS):
        runs = {
            title: [results[job_name(folder, method, seed)][subset]["entity_f1"] for seed in SEEDS]
            for method, title in {"zeros": "Zeros", "memory": "Memory"}.items()
        }
        title, (p, _) = f"{_TITLES[short_name(folder)]}, {subset}", significance(runs)
        rows.append([title, *spreads(list(runs.values())), p])
    return table(["Data", "Zeros", "`fusion`, with the memory", HEADER[0]], rows)


def beside_papers(results: Results) -> str:
    rows = []
    for folder in _TASKS:
        name = short_name(folder)
        grm, subatt = papers.GRM_DOWNSTREAM.get(name), papers.SUBATT_DOWNSTREAM.get(name)
        if grm or subatt:
            ours = [
                fmean(_scores(results, folder, m, s)) for m in ("zeros", "fusion") for s in _SUBSETS
            ]
            macro = fmean(_scores(results, folder, "fusion", "unknown", "macro_f1"))
            rows.append([_TITLES[name], *_paired(ours), *_paired(grm), subatt and macro, subatt])
    header = ["Zeros", "`fusion`", "*word2vec*", "*With GRM*", "Macro F1: `fusion`", "*SubAtt*"]
    return table(["Data", *header], rows)


def _paired(scores: list[float] | None) -> list[str | None]:
    return ["{:.1f} / {:.1f}".format(*scores[n : n + 2]) if scores else None for n in (0, 2)]


def taggers(results: Results) -> str:
    rows = []
    for run, (config, folder, changes) in RUNS.items():
        found, measure = results[f"taggers/{run}"], _TASKS[folder].measure
        shape, zeros = (added.items() <= changes.items() for added in (SHAPE, ZEROS))
        setting = f"`{config}`" + ", `include_shape`" * shape + ", with zeros" * zeros
        scores = (found[subset][measure] for subset in _SUBSETS)
        rows.append([_TITLES[short_name(folder)], setting, *scores, f"{found['cpu_seconds']:.0f}"])
    return table(["Data", "Config", "All", "Unknown", "CPU seconds"], rows, 2)


def stock(results: Results) -> str:
    titles = {
        "shipped": "As shipped",
        "fed": "With `feed_models`",
        "corrected": "And `feed_corrections`",
    }
    rows = {}
    for name, title in titles.items():
        tasks = itemgetter("tags", "entities")(results[f"stock/{name}"])
        rows[title] = [task[text] for task in tasks for text in ("clean", "typos")]
    header = ["`en_core_web_lg`", "Tag accuracy", "With typos", "Entity F1", "With typos"]
    return table(header, ranked(rows), 1)


TABLES = (one_seed, three_seeds, with_memory, beside_papers, taggers, stock)
