"""The main job, done by an installed copy of the package in the current folder."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import spacy
from gensim.models import KeyedVectors

command = Path(sys.executable).with_name("oov-vectors")
stems = ["".join(letters) for letters in itertools.permutations("lomate", 5)][:150]
meanings = np.random.default_rng(0).normal(size=(len(stems), 16))
table = KeyedVectors(16)
table.add_vectors([s + end for end in ("", "s", "ed") for s in stems], np.tile(meanings, (3, 1)))
table.save_word2vec_format("table.txt")
word = f"{stems[0]}ing"
Path("words.txt").write_text(word)

models = ("grm", "fusion", "ngram", "neighbours")
fit = [command, "fit", "table.txt", "--words", "words.txt"]
with ThreadPoolExecutor(2) as pool:
    list(pool.map(subprocess.check_call, [[*fit, "--model", m, "--out", m] for m in models]))

for model in models:
    vector = KeyedVectors.load(f"{model}/vectors.kv")[word]
    assert vector.any()
    blank = spacy.blank("en")
    blank.add_pipe("oov_imputer", config={"model": model})
    for nlp in (spacy.load(f"{model}/pipeline"), blank):
        np.testing.assert_allclose(nlp(word)[0].vector, vector, atol=1e-4)
print("The installed package works.")
