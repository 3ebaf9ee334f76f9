"""Speed, each figure beside its yardstick in one group.

pytest benchmarks --model MODEL [--pipeline en_core_web_lg --data DATA]
"""

import itertools
import subprocess
import sys

import numpy as np
import pytest
import spacy
from gensim.models.fasttext import FastTextKeyedVectors

import oov_vectors
from oov_vectors.text.files import read_lines
from oov_vectors.text.typos import Misspeller

N_WORDS = 10_000
N_TOKENS = 20_000
TEXTS = {"ewt": ("pos/ud-ewt/test.conllu.gz", 1), "tweets": ("pos/ark/test.conll", 0)}


@pytest.fixture(scope="module")
def imputer(pytestconfig):
    return oov_vectors.load(pytestconfig.getoption("model"))


@pytest.fixture(scope="module")
def new_words(imputer):
    """Distinct words, each a random known word after a slip or two."""
    rng, lexicon = np.random.default_rng(0), imputer.parts.lexicon
    known = [lexicon.forms[word] for word in rng.integers(len(lexicon), size=2 * N_WORDS)]
    changed = Misspeller(known).misspell([word for word in known if len(word) > 2], rng)
    return [word for word in dict.fromkeys(changed) if word not in lexicon.ids][:N_WORDS]


@pytest.mark.benchmark(group=f"{N_WORDS} new words")
@pytest.mark.parametrize("system", ["oov-vectors", "fasttext"])
def test_batches(benchmark, imputer, new_words, system):
    look_up = imputer.impute
    if system == "fasttext":
        fasttext = FastTextKeyedVectors(imputer.width, min_n=3, max_n=6, bucket=2_000_000)
        fasttext.vectors_ngrams = np.ones((fasttext.bucket, imputer.width), np.float32)
        look_up = fasttext.__getitem__
    benchmark.pedantic(look_up, [new_words], rounds=5, warmup_rounds=1)


@pytest.mark.benchmark(group="one new word")
def test_one_word(benchmark, imputer, new_words):
    words = itertools.cycle(new_words)
    benchmark.pedantic(lambda: imputer.impute([next(words)]), rounds=1000, warmup_rounds=10)


@pytest.mark.benchmark(group="start-up")
@pytest.mark.parametrize("task", ["import torch", "first vector", "help"])
def test_start_up(benchmark, pytestconfig, task):
    programs = {
        "import torch": "import os, torch; os._exit(0)",
        "first vector": "import os, sys, oov_vectors;"
        "oov_vectors.load(sys.argv[1]).impute(['insulinomimetick']); os._exit(0)",
        "help": "from oov_vectors_cli import main; main(['--help'])",
    }
    command = [sys.executable, "-c", programs[task], pytestconfig.getoption("model")]
    benchmark.pedantic(subprocess.check_output, [command], rounds=5, warmup_rounds=1)


@pytest.mark.parametrize("with_component", [False, True])
@pytest.mark.parametrize("text", TEXTS)
def test_pipeline(benchmark, pytestconfig, text, with_component):
    name, data = pytestconfig.getoption("pipeline"), pytestconfig.getoption("data")
    if not (name and data):
        pytest.skip("needs --pipeline and --data")
    path, column = TEXTS[text]
    lines = (line for line in read_lines(data / path) if not line.startswith("# "))
    tokens = [line.split("\t")[column] if line else "\n" for line in lines]
    sentences = " ".join(tokens[:N_TOKENS]).split(" \n ")
    nlp = spacy.load(name)
    if with_component:
        nlp.add_pipe("oov_imputer", config={"model": str(pytestconfig.getoption("model"))})
    benchmark.group = f"pipeline on {text}"
    benchmark.pedantic(lambda: list(nlp.pipe(sentences)), rounds=3, warmup_rounds=1)
