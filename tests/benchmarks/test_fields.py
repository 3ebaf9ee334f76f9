"""The fields' suites, on a field in the toy language whose answers are known."""

import gzip
import json

import numpy as np
import pytest

from benchmarks.current import field as suites
from benchmarks.current.field import Field
from benchmarks.workspace import Workspace
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table

NAME = "biomedicine"


@pytest.fixture(scope="module")
def field(toy, tmp_path_factory):
    """Each concept has two opaque names, which only their sentences tie to their topic."""
    folder, rng = tmp_path_factory.mktemp("fields"), np.random.default_rng(0)
    workspace = Workspace({}, folder, folder)
    topics = {"".join(rng.choice(list("cdhjqwxy"), 9)): n % 4 for n in range(160)}
    texts = [" ".join(toy.sentence(t, rng, name)) for name, t in topics.items() for _ in range(8)]
    marked = [f"{name}\t{topic}\t{topic}\t8" for name, topic in topics.items()]
    marked += [f"{w}\t{t}\t\t1" for t, words in enumerate(toy.topic_words) for w in words]
    files = {
        "documents.jsonl.gz": [json.dumps({"title": t[4:-10], "text": t}) for t in texts],
        "terms.tsv.gz": ["term\tkind\tconcept\tmentions", *marked],
    }
    (folder / "domains" / NAME).mkdir(parents=True)
    for file, lines in files.items():
        (folder / "domains" / NAME / file).write_bytes(gzip.compress("\n".join(lines).encode()))
    rows = np.r_[toy.table.vectors, toy.topic_vectors[list(topics.values())] + 1]
    write_table(Table.of([*toy.table.keys, *topics], np.float32(rows)), workspace.table("full"))
    write_table(toy.table, workspace.table("fields"))
    return Field(NAME, workspace)


def test_only_the_memory_knows_what_the_documents_say(field, imputer):
    blank = imputer.forget()
    learnt, blank = (suites.score(field, model) for model in (blank.learn(field.texts), blank))
    assert learnt["rows"] > 0.7 > 0.3 > blank["rows"]
    assert learnt["kinds"] > 0.9 > 0.5 > blank["kinds"]
    assert learnt["synonyms"] > 0.9 > blank["synonyms"]
    assert learnt["mended"] > 0.5 > blank["mended"]


def test_a_title_finds_the_text_that_has_its_words(field):
    assert suites.search(field, lambda queries: suites.bm25(queries, field.texts)) > 0.9


def test_a_text_loses_its_ties(field):
    scores = suites.bm25(["the"] * len(field.queries), field.texts)  # a stop word
    assert suites.search(field, lambda queries: scores) == pytest.approx(1 / len(field.texts))
