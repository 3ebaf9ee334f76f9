"""Timings for pytest-benchmark, each in one group with its yardstick. The job `speed` runs them."""

import functools
import itertools
import subprocess
import sys

import numpy as np
import pytest
import spacy
from gensim.models.fasttext import FastTextKeyedVectors

import oov_vectors
from oov_vectors.models import REGISTRY
from oov_vectors.tables.read import read_table
from oov_vectors.text.typos import Misspeller
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import read_tagged

# Rivals take turns, so that a machine whose speed drifts slows them alike.
in_turns = pytest.mark.parametrize("turn", range(5))

N_WORDS = 10_000
SYSTEMS = ["fasttext", *REGISTRY]
TEXTS = {"ewt": "pos/ud-ewt", "tweets": "pos/ark"}
PROGRAMS = {
    "torch": "import os, torch; os._exit(0)",
    "first-vector": "import os, sys, oov_vectors;"
    "oov_vectors.load(sys.argv[1]).impute(['insulinomimetick']); os._exit(0)",
    "help": "from oov_vectors_cli import main; main(['--help'])",
}
# The program waits for a line, so that importing spaCy stays out of the timing.
BLANK = """
import os, sys, catalogue, spacy
if sys.argv[1] == "without":
    found = catalogue.Registry._get_entry_points
    catalogue.Registry._get_entry_points = lambda registry: [
        point for point in found(registry) if not point.value.startswith("oov_vectors")
    ]
print(flush=True); input()
nlp = spacy.blank("en")
print(nlp.has_factory("oov_imputer"), flush=True); os._exit(0)
"""


@pytest.fixture(scope="module")
def new_words(workspace):
    """Distinct words, each a random known word after a slip or two."""
    rng, table = np.random.default_rng(0), read_table(workspace.table("heldout"))
    known = [table.keys[word] for word in rng.integers(len(table), size=2 * N_WORDS)]
    changed = Misspeller(known).misspell([word for word in known if len(word) > 2], rng)
    return [word for word in dict.fromkeys(changed) if word not in table][:N_WORDS]


@functools.cache
def look_up(system, workspace):
    if system != "fasttext":
        return oov_vectors.load(workspace.model(system)).impute
    width = read_table(workspace.table("few")).width
    fasttext = FastTextKeyedVectors(width, min_n=3, max_n=6, bucket=2_000_000)
    fasttext.vectors_ngrams = np.ones((fasttext.bucket, width), np.float32)
    return fasttext.__getitem__


@pytest.fixture(scope="module")
def nlp(workspace):
    nlp = spacy.load(workspace.source)
    nlp.add_pipe("oov_imputer", config={"model": str(workspace.model("fusion-source"))})
    return nlp


@pytest.mark.benchmark(group="new words in a batch")
@pytest.mark.parametrize("system", SYSTEMS)
@in_turns
def test_batch(benchmark, workspace, new_words, system, turn):
    benchmark.extra_info["words"] = len(new_words)
    benchmark.pedantic(look_up(system, workspace), [new_words], warmup_rounds=int(turn == 0))


@pytest.mark.benchmark(group="one new word")
@pytest.mark.parametrize("system", SYSTEMS)
def test_one_word(benchmark, workspace, new_words, system):
    words, impute = itertools.cycle(new_words), look_up(system, workspace)
    benchmark.pedantic(lambda: impute([next(words)]), rounds=500, warmup_rounds=10)


@pytest.mark.benchmark(group="start-up")
@pytest.mark.parametrize("program", PROGRAMS)
@in_turns
def test_start_up(benchmark, workspace, program, turn):
    command = [sys.executable, "-c", PROGRAMS[program], workspace.model("fusion")]
    benchmark.pedantic(subprocess.check_output, [command])


@pytest.mark.benchmark(group="spacy.blank")
@pytest.mark.parametrize("package", ["without", "with"])
@in_turns
def test_blank(benchmark, package, turn):
    def start():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen([sys.executable, "-c", BLANK, package], text=True, **pipes)
        process.stdout.readline()
        return [process], {}

    def make_pipeline(process):
        print(file=process.stdin, flush=True)
        return process.stdout.readline().strip()

    has_factory = benchmark.pedantic(make_pipeline, setup=start)
    assert has_factory == str(package == "with")


@pytest.mark.parametrize("component", ["without", "with"])
@pytest.mark.parametrize("text", TEXTS)
@in_turns
def test_pipeline(benchmark, workspace, nlp, text, component, turn):
    sentences = read_tagged(workspace.labelled(TEXTS[text], "test"), Layout())
    texts = [" ".join(token.word for token in sentence) for sentence in sentences]
    disable = ["oov_imputer"] if component == "without" else []
    benchmark.group, benchmark.extra_info["words"] = text, sum(map(len, sentences))
    benchmark.pedantic(lambda: list(nlp.pipe(texts, disable=disable)), warmup_rounds=int(turn == 0))
