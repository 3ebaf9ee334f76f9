"""What a model learns of a field's words from its documents, with a fit and without."""

from functools import partial

import oov_vectors
from oov_vectors.text.corpus import Corpus

from ..jobs import Figures, Job, Results
from ..pages import NAMES, ranked, table
from ..workspace import Workspace
from . import field as suites
from .field import Field

FIELDS = {"biomedicine": "Biomedicine", "machine-learning": "Machine learning"}
SYSTEMS = {name: NAMES[name] for name in ("neighbours", "fusion")}
SYSTEMS |= {"forgotten": "`fusion`, after `forget()`"}


def measure(name: str, workspace: Workspace) -> Figures:
    field, models = Field(name, workspace), {}
    for model in ("neighbours", "fusion"):
        corpus = Corpus(workspace.documents(name), workers=1)
        options = {"model": model, "corpus": corpus, "device": "cpu", "compare": False}
        models[model] = oov_vectors.fit(field.table, **options)
    models["forgotten"] = models["fusion"].forget()
    figures = {system: suites.score(field, imputer) for system, imputer in models.items()}
    return figures | {"bm25": suites.search(field, partial(suites.bm25, texts=field.texts))}


def field_words(results: Results) -> str:
    rows = []
    for name, title in FIELDS.items():
        found = {SYSTEMS[system]: results[f"fields/{name}"][system] for system in SYSTEMS}
        best = ranked({s: [f["rows"], f["kinds"], f["synonyms"]] for s, f in found.items()}, 3)
        for number, (row, f) in enumerate(zip(best, found.values(), strict=True)):
            rows.append([title * (number == 0), *row, f["changed"], f["mended"]])
    return table(["Field", "Model", "Rows", "Kinds", "Synonyms", "Changed", "Mended"], rows, 3)


def field_search(results: Results) -> str:
    found = results["fields/biomedicine"]
    rows = {title: [found[system]["search"]] for system, title in SYSTEMS.items()}
    return table(["", "Mean reciprocal rank"], ranked(rows | {"BM25": [found["bm25"]]}, 3), 3)


JOBS = [Job(f"fields/{name}", partial(measure, name), ("tables",)) for name in FIELDS]
TABLES = (field_words, field_search)
