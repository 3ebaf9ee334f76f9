"""What each way of use costs on the source table. Other jobs use the models that this leaves."""

from functools import partial

from ..jobs import Figures, Job, Results
from ..metering import run_fit, run_python
from ..pages import table
from ..workspace import Workspace

_LOAD = "import sys, spacy; nlp = spacy.load(sys.argv[1]); "
_READ = "nlp('My headphnes broke.')"
_TITLES = {
    "spacy": "For scale: spaCy alone, to the first text",
    "component": "With the component, and no fit",
    "table": "A gensim table with no fit, to the first vector",
    "documents": "`fit --model neighbours`, with 5,581 abstracts",
    "plain": "`fit`",
    "corpus": "`fit`, with 18 million words",
    "serving": "Loading that model, to the first vector",
}


def measure(way: str, workspace: Workspace) -> Figures:
    source, abstracts = workspace.source, workspace.documents("biomedicine")
    programs = {
        "spacy": (_LOAD + _READ, source),
        "component": (f"{_LOAD}nlp.add_pipe('oov_imputer'); {_READ}", source),
        "table": (
            "import sys, oov_vectors;"
            "oov_vectors.fit(sys.argv[1], model='neighbours', compare=False).impute(['headphnes'])",
            workspace.table("full"),
        ),
        "serving": (
            "import sys, oov_vectors; oov_vectors.load(sys.argv[1]).impute(['headphnes'])",
            workspace.model("corpus"),
        ),
    }
    if way in programs:
        return run_python("-c", *programs[way])
    options = {
        "documents": ["--model", "neighbours", "--corpus", abstracts],
        "corpus": ["--corpus", workspace.corpus],
    }
    return run_fit(source, workspace.model(way), *options.get(way, ()))


def costs(results: Results, titles: dict[str, str] = _TITLES) -> str:
    rows = []
    for way, title in titles.items():
        found = results[f"costs/{way}"]
        seconds, peak = found["cpu_seconds"], f"{found['peak_gib']:.1f}"
        sizes = map(found.get, ("megabytes", "folder_megabytes"))
        rows.append([title, f"{seconds:.{int(seconds < 10)}f}", peak, *sizes])
    return table(["", "CPU seconds", "Peak GiB", "Model, MB", "Folder, MB"], rows, 0)


def headline_costs(results: Results) -> str:
    titles = {"component": "One line", "documents": "Documents", "plain": "`fit`"}
    return costs(results, titles | {"corpus": "`fit`, with Wikipedia text"})


def measured_on(results: Results) -> str:
    runs = {
        (run["versions"]["oov-vectors"], run["commit"], run["hardware"]["processor"])
        for run in results.records().values()
    }
    return table(["Release", "Commit", "Processor"], sorted(runs))


_NEEDS = {"table": ("tables",), "serving": ("costs/corpus",)}
JOBS = [Job(f"costs/{way}", partial(measure, way), _NEEDS.get(way, ())) for way in _TITLES]
TABLES = (costs, headline_costs, measured_on)
