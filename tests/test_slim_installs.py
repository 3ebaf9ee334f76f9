"""A service without torch, and a GPU box without spaCy. `.ci/run` has a real slim install."""

import json
import subprocess
import sys

import numpy as np

import oov_vectors
from oov_vectors.models import REGISTRY

TRAINING = ["torch", "torch_geometric", "scipy", "tokenizers", "gensim", "nltk"]
PRELUDE = """
import json, sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))  # which makes importing them fail
import oov_vectors
given = json.load(sys.stdin)
"""


def run_without(packages, program, given, folder):
    command = [sys.executable, "-c", PRELUDE + program, *packages]
    output = subprocess.check_output(command, input=json.dumps(given), text=True, cwd=folder)
    return output.splitlines()


SERVING = """
for name in given["models"]:
    try:
        imputer = oov_vectors.load(name)
        assert imputer.explain(given["words"][0], given["contexts"][0]).confidence
        print(imputer.impute(given["words"], given["contexts"]).tolist())
    except oov_vectors.OovVectorsError as error:
        print(error)
for call in (lambda: oov_vectors.fit("table.txt"), oov_vectors.load("fusion").keyed_vectors):
    try:
        call()
    except oov_vectors.OovVectorsError as error:
        print(error)
"""


def test_answering_needs_neither_torch_nor_spacy(fitted, toy, tmp_path):
    for name in REGISTRY:
        fitted(name).save(tmp_path / name)
    words, contexts = list(toy.unseen)[:2], [toy.corpus[:2], []]
    given = {"models": list(REGISTRY), "words": words, "contexts": contexts}
    lines = run_without([*TRAINING, "jinja2", "spacy", "thinc"], SERVING, given, tmp_path)
    printed = dict(zip([*REGISTRY, "fit", "gensim"], lines, strict=True))
    for name in ("fusion", "ngram", "neighbours"):
        np.testing.assert_allclose(
            json.loads(printed[name]), fitted(name).impute(words, contexts), atol=1e-6
        )
    assert all("pip install torch" in printed[name] for name in ("grm", "subatt", "fit"))
    assert "pip install gensim" in printed["gensim"]


BARE_COMPONENT = """
import spacy
from oov_vectors.tables.spacy import install_table
nlp = spacy.blank("xx")
install_table(nlp.vocab, oov_vectors.load(given["model"]).table, copy=True)
nlp.add_pipe("oov_imputer")
print(nlp(given["word"]).vector.tolist())
"""


def test_a_taggers_config_needs_no_torch(tmp_path):
    program = "from oov_vectors_cli import main; main(['tagger', 'config', 'cnn-tagger'])"
    assert "[components.tagger]" in run_without(TRAINING, program, None, tmp_path)


def test_the_bare_component_needs_no_torch(imputer, model_folder, toy, tmp_path):
    given = {"model": str(model_folder), "word": next(iter(toy.unseen))}
    [vector] = run_without(TRAINING, BARE_COMPONENT, given, tmp_path)
    np.testing.assert_allclose(json.loads(vector), imputer.impute([given["word"]])[0], atol=1e-5)


FITTING = """
from oov_vectors_cli import main
for command in given:
    try:
        main(command.split())
    except SystemExit as ending:
        print("status", ending.code)
"""


def test_fitting_needs_neither_spacy_nor_gensim_nor_nltk(keyed_vectors, toy, tmp_path):
    keyed_vectors.save_word2vec_format(str(tmp_path / "table.txt"))
    (tmp_path / "corpus.txt").write_text("\n".join(map(" ".join, toy.corpus[:300])))
    fit = "fit table.txt --corpus corpus.txt --tokenised --lang en --epochs 1"
    names = ["fusion", "grm", "subatt"]
    commands = [f"{fit} --no-spacy --no-gensim --model {name} --out {name}" for name in names]
    missing = ["spacy", "thinc", "gensim", "nltk", "smart_open"]
    lines = run_without(missing, FITTING, [*commands, f"{fit} --out refused"], tmp_path)
    assert [line[-1] for line in lines if line.startswith("status")] == ["0", "0", "0", "1"]
    assert all(oov_vectors.load(tmp_path / name).impute(toy.unseen).any() for name in names)


def test_the_untrained_model_is_built_and_learns_on_numpy_alone(keyed_vectors, toy, tmp_path):
    keyed_vectors.save_word2vec_format(str(tmp_path / "table.txt"))
    (tmp_path / "corpus.txt").write_text("\n".join(" ".join([*s, "zorblax"]) for s in toy.corpus))
    commands = [
        "fit table.txt --model neighbours --no-spacy --no-gensim --out model",
        "learn model --corpus corpus.txt --tokenised",
    ]
    lines = run_without([*TRAINING, "spacy", "thinc", "wordfreq"], FITTING, commands, tmp_path)
    assert [line[-1] for line in lines if line.startswith("status")] == ["0", "0"]
    imputer = oov_vectors.load(tmp_path / "model")
    assert toy.cosines(imputer.impute(toy.unseen), list(toy.unseen.values())).mean() > 0.7
    assert "zorblax" in imputer.terms
