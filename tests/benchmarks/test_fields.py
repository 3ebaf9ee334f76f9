"""The fields' suites, on a field in the toy language whose answers are known."""

import gzip
import json

import numpy as np
import pytest

from benchmarks.experiments import fields
from benchmarks.fields import baselines, suites
from benchmarks.fields.field import Field
from benchmarks.workspace import Workspace
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table

NAME = fields.TITLED


@pytest.fixture(scope="module")
def workspace(toy, imputer, tmp_path_factory):
    """Each concept has two opaque names, which only their sentences tie to their topic."""
    folder, rng = tmp_path_factory.mktemp("fields"), np.random.default_rng(0)
    workspace = Workspace("", folder, folder)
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
    imputer.forget().learn(texts).save(workspace.model(NAME))
    return workspace


def test_only_the_memory_knows_what_the_documents_say(workspace):
    learnt, blank = (fields.with_fusion(NAME, workspace, remembers=r) for r in (True, False))
    assert learnt["rows"] > 0.7 > 0.3 > blank["rows"]
    assert learnt["kinds"] > 0.9 > 0.5 > blank["kinds"]
    assert learnt["synonyms"]["top1"] > 0.9 > blank["synonyms"]["top1"]
    assert learnt["spelling"]["mended"] > 0.5 > blank["spelling"]["mended"]
    assert np.mean(learnt["calibration"]["real"]) == pytest.approx(learnt["rows"], abs=0.01)


@pytest.mark.parametrize("baseline", fields.MAPPED)
def test_the_baselines_learn_from_the_documents(workspace, baseline, monkeypatch):
    monkeypatch.setitem(baselines.FASTTEXT, "bucket", 10_000)
    found = fields.with_mapping(NAME, baseline, workspace)
    assert found["kinds"] > 0.5  # chance is a quarter
    assert found["search"] > 0.5


def test_a_title_finds_the_text_that_has_its_words(workspace):
    found = fields.with_bm25(workspace)
    assert min(found["alone"], found["joined"]) > 0.9


def test_a_text_loses_its_ties(workspace):
    field = Field(NAME, workspace)
    scores = baselines.bm25(["the"] * len(field.queries), field.texts)  # a stop word
    assert suites.search(field, lambda queries: scores) == pytest.approx(1 / len(field.texts))
