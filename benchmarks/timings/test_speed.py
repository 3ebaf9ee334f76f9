"""Timings for pytest-benchmark, each in one group with its yardstick. The job `speed` runs them."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import cycle

import numpy as np
import pytest
import spacy
from gensim.models.fasttext import FastTextKeyedVectors
from spacy.util import minibatch

import oov_vectors
from benchmarks.experiments.speed import THREADS
from benchmarks.misspelling import Misspeller
from oov_vectors.models import REGISTRY
from oov_vectors.tables.read import read_table
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import read_tagged

N_WORDS = 10_000
BATCH_SIZE = 2_000
N_SINGLES = 50
SYSTEMS = ["fasttext", *REGISTRY]
TEXTS = {"ewt": "pos/ud-ewt", "tweets": "pos/ark"}
PROGRAMS = {
    "numpy": "import os, numpy; os._exit(0)",
    "first-vector": "import os, sys, oov_vectors;"
    "oov_vectors.load(sys.argv[1]).impute(['insulinomimetick']); os._exit(0)",
    "help": "from oov_vectors_cli import main; main(['--help'])",
}
# The program forks for each line that it reads, so that importing spaCy stays out of the timing.
BLANK = """
import os, sys, catalogue, spacy
found = catalogue.Registry._get_entry_points
print(flush=True)
for line in sys.stdin:
    if os.fork():
        os.wait()
        print(flush=True)
        continue
    if line == "without\\n":
        catalogue.Registry._get_entry_points = lambda registry: [
            point for point in found(registry) if not point.value.startswith("oov_vectors")
        ]
    print(spacy.blank("en").has_factory("oov_imputer"), flush=True)
    os._exit(0)
"""


def in_turns(count):
    """Rivals take many short turns, so that a machine whose speed drifts slows them alike."""
    return pytest.mark.parametrize("turn", range(count))


@pytest.fixture(scope="module")
def new_words(workspace):
    """Distinct words, each a random known word after a slip or two."""
    rng, table = np.random.default_rng(0), read_table(workspace.table("heldout"))
    known = [table.keys[word] for word in rng.integers(len(table), size=2 * N_WORDS)]
    changed = Misspeller(known).misspell([word for word in known if len(word) > 2], rng)
    return [word for word in dict.fromkeys(changed) if word not in table][:N_WORDS]


@pytest.fixture(scope="module")
def look_up_of(workspace, new_words):
    """A system's function from words to vectors, warmed up."""

    @cache
    def look_up_of(system):
        if system == "fasttext":
            width = read_table(workspace.table("few")).width
            fasttext = FastTextKeyedVectors(width, min_n=3, max_n=6, bucket=2_000_000)
            fasttext.vectors_ngrams = np.ones((fasttext.bucket, width), np.float32)
            look_up = fasttext.__getitem__
        else:
            look_up = oov_vectors.load(workspace.model(system)).impute
        look_up(new_words)
        return look_up

    return look_up_of


@pytest.fixture(scope="module")
def with_memory(workspace, look_up_of, new_words):
    """By name, a look-up and the words to ask it for, warmed up."""
    imputer = oov_vectors.load(workspace.model("biomedicine"))
    terms = np.random.default_rng(0).permutation(list(imputer.terms)).tolist()
    imputer.impute(terms + new_words)
    return {
        "fasttext": (look_up_of("fasttext"), terms),
        "remembered": (imputer.impute, terms),
        "new": (imputer.impute, [word for word in new_words if word not in imputer.table]),
    }


@pytest.fixture(scope="module")
def nlp(workspace):
    nlp = spacy.load(workspace.source)
    nlp.add_pipe("oov_imputer", config={"model": str(workspace.model("fusion"))})
    return nlp


@pytest.fixture(scope="module")
def batches(workspace, nlp):
    """Each data set's texts, in the pipeline's own batches. It has read them all once."""
    found = {}
    for name, folder in TEXTS.items():
        sentences = read_tagged(workspace.labelled(folder, "test"), Layout())
        texts = [" ".join(token.word for token in sentence) for sentence in sentences]
        found[name] = list(minibatch((doc.text for doc in nlp.pipe(texts)), nlp.batch_size))
    return found


@pytest.fixture(scope="module")
def blank_maker():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", BLANK], text=True, **pipes) as process:
        process.stdout.readline()
        yield process


@pytest.mark.benchmark(group="new words in a batch")
@pytest.mark.parametrize("system", SYSTEMS)
@in_turns(20)
def test_batch(benchmark, look_up_of, new_words, system, turn):
    words = new_words[turn * BATCH_SIZE % N_WORDS :][:BATCH_SIZE]
    benchmark.extra_info["words"] = len(words)
    benchmark.pedantic(look_up_of(system), [words])


@pytest.mark.benchmark(group="one new word")
@pytest.mark.parametrize("system", SYSTEMS)
@in_turns(20)
def test_one_word(benchmark, look_up_of, new_words, system, turn):
    look_up, words = look_up_of(system), iter(new_words[turn * N_SINGLES :])
    benchmark.pedantic(lambda: look_up([next(words)]), rounds=N_SINGLES)


@pytest.mark.parametrize("size", [1, BATCH_SIZE], ids=["one", "batch"])
@pytest.mark.parametrize("kind", ["fasttext", "remembered", "new"])
@in_turns(20)
def test_memory(benchmark, with_memory, kind, size, turn):
    look_up, words = with_memory[kind]
    batches = minibatch(cycle(words[turn * N_SINGLES :]), size)
    benchmark.group, benchmark.extra_info["words"] = f"{size} at a time, with a memory", size
    rounds = N_SINGLES if size == 1 else 1
    benchmark.pedantic(look_up, setup=lambda: ([next(batches)], {}), rounds=rounds)


@pytest.mark.benchmark(group="threads calling one imputer")
@pytest.mark.parametrize("n_threads", THREADS)
@in_turns(10)
def test_threads(benchmark, look_up_of, new_words, n_threads, turn):
    look_up, benchmark.extra_info["words"] = look_up_of("fusion"), len(new_words)
    with ThreadPoolExecutor(n_threads) as pool:
        benchmark.pedantic(lambda: list(pool.map(look_up, minibatch(new_words, 250))))


@pytest.mark.benchmark(group="start-up")
@pytest.mark.parametrize("program", PROGRAMS)
@in_turns(10)
def test_start_up(benchmark, workspace, program, turn):
    command = [sys.executable, "-c", PROGRAMS[program], workspace.model("fusion")]
    benchmark.pedantic(subprocess.check_output, [command])


@pytest.mark.benchmark(group="spacy.blank")
@pytest.mark.parametrize("package", ["without", "with"])
@in_turns(40)
def test_blank(benchmark, blank_maker, package, turn):
    def make_pipeline():
        print(package, file=blank_maker.stdin, flush=True)
        return blank_maker.stdout.readline().strip()

    assert benchmark.pedantic(make_pipeline) == str(package == "with")
    blank_maker.stdout.readline()  # the fork has ended


@pytest.mark.parametrize("component", ["without", "with"])
@pytest.mark.parametrize("text", TEXTS)
@in_turns(27)
def test_pipeline(benchmark, nlp, batches, text, component, turn):
    texts = batches[text][turn % len(batches[text])]
    disable = ["oov_imputer"] if component == "without" else []
    benchmark.group, benchmark.extra_info["words"] = text, len(" ".join(texts).split())
    benchmark.pedantic(lambda: list(nlp.pipe(texts, disable=disable)))
