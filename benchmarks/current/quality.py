"""Our models on words that were held out of the whole table."""

import zlib
from functools import partial

import oov_vectors
from oov_vectors.text.corpus import Corpus

from ..jobs import Figures, Job, Results
from ..material import SENTENCES, Material
from ..pages import NAMES, ranked, table
from ..suites import SUITES, Suites, on_suites
from ..tables import read_source, tested_words, write_parts
from ..workspace import Workspace

MODELS = ("neighbours", "fusion", "ngram")
N_NEVER_HIDDEN = 20_000


def write_tables(workspace: Workspace) -> Figures:
    full = read_source(workspace)
    hidden = {key for key in full.keys[N_NEVER_HIDDEN:] if zlib.crc32(key.encode()) % 10 == 0}
    removed = {"full": set(), "heldout": tested_words(full, Material(workspace)), "fields": hidden}
    return write_parts(full, {name: (words, None) for name, words in removed.items()}, workspace)


def measure(model: str, workspace: Workspace) -> Figures:
    """The memory is cleared, since the corpus has some of the test words."""
    corpus = Corpus(workspace.corpus, workers=1) if model == "fusion" else None
    options = {"model": model, "corpus": corpus, "device": "cpu", "compare": False}
    suites = Suites(oov_vectors.fit(workspace.table("heldout"), **options).forget(), workspace)
    return suites.on_test_words() | {"literal": suites.literal()}


def whole_table(results: Results) -> str:
    rows = {name: on_suites(results[f"quality/{name}"]) for name in MODELS}
    return table(["Model", *SUITES], ranked(rows, 3), 3)


def literal(results: Results) -> str:
    columns = {"cosine": "Spelling", "spearman": "Confidence's ρ", "worst_tenth": "Largest gap"}
    rows = [[NAMES[n], *map(results[f"quality/{n}"]["literal"].get, columns)] for n in MODELS]
    return table(["Model", *columns.values()], rows, 3)


def fit_adds(results: Results) -> str:
    rows = []
    for name, title in {"neighbours": "No fit", "fusion": "`fit --corpus`"}.items():
        found = results[f"quality/{name}"]
        rows.append([title, found["literal"]["cosine"], *map(found["context"].get, "01")])
    return table(["", "Rare words", "Commoner words", "With a sentence"], rows, 2)


JOBS = [
    Job("tables", write_tables),
    SENTENCES,
    *(Job(f"quality/{m}", partial(measure, m), (SENTENCES.name,)) for m in MODELS),
]
TABLES = (whole_table, literal, fit_adds)
