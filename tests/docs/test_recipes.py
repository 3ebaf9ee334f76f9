"""The programs in docs/recipes.md, run as they stand on the toy model."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
from dask.distributed import LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from pages import code_blocks, read_page, sections
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from toy import N_TOPICS

import oov_vectors
from oov_vectors.tables.spacy import write_pipeline
from oov_vectors_cli import main

SECTIONS = sections(read_page("docs/recipes.md"))
RECIPES = {title: "".join(code_blocks(text, "python")) for title, text in SECTIONS.items()}


def run(title):
    """The recipe's variables, once it has run."""
    variables = {"__name__": "__main__"}
    exec(RECIPES[title], variables)
    return variables


@pytest.fixture(autouse=True)
def _beside_a_model(model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model_folder, "model")


def test_search_finds_a_text_by_its_word_or_by_a_typo_of_it(toy):
    texts = [
        f"the {stem} of a {other}"
        for stem, other in zip(toy.stems[:20], toy.stems[20:], strict=False)
    ]
    Path("abstracts.txt").write_text("\n".join(texts))
    search = run("Search with BM25")["search"]
    word = toy.stems[7]
    typo = word[:2] + word[3] + word[2] + word[4:]
    assert search(word, topn=1, weight=0) == search(typo, topn=1) == [texts[7]]
    assert search(typo, topn=1, weight=0) != [texts[7]]
    assert len(search("")) == 10


def test_search_terms_gain_close_words_only_if_they_are_sure(toy):
    expand = run("Expand search terms")["expand"]
    word, stem = next(iter(toy.unseen)), toy.stems[0]
    [[first, *added]] = expand([word], min_confidence=0)
    assert first == word
    assert [other[: len(stem)] for other in added] == [stem] * 3
    assert expand([word], min_confidence=1) == [[word]]
    assert expand([word], min_confidence=0, min_cosine=1) == [[word]]


def test_the_component_helps_a_tagger_with_typos(toy, capsys, monkeypatch):
    write_pipeline(toy.table, Path("blank"))
    trained = spacy.load("blank")
    tok2vec = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "pretrained_vectors": True,
        "subword_features": True,
        "width": 32,
        "embed_size": 20,
        **dict.fromkeys(["depth", "window_size", "maxout_pieces"], 1),
    }
    trained.add_pipe("tagger", config={"model": {"tok2vec": tok2vec}})
    tags = [str(number % N_TOPICS) for number in range(len(toy.stems))]
    clean = [Example.from_dict(Doc(trained.vocab, toy.stems), {"tags": tags})]
    optimizer = trained.initialize(lambda: clean)
    for _ in range(60):
        trained.update(clean, sgd=optimizer)
    typos = [word[:2] + word[3] + word[2] + word[4:] for word in toy.stems]
    DocBin(docs=[Doc(trained.vocab, typos, tags=tags)]).to_disk("test.spacy")

    monkeypatch.setattr(spacy, "load", {"en_core_web_lg": trained}.get)
    run("Did it help my task?")
    score, without, _, fed = capsys.readouterr().out.split()
    assert score == "tag_acc:"
    assert float(fed) > float(without) + 0.15


def test_a_small_model_keeps_the_first_rows_and_imputes_the_others(toy):
    write_pipeline(toy.table, Path("toy"))
    [command] = code_blocks(SECTIONS["Fit a small container"], "sh")
    command = command.replace("en_core_web_lg", "toy").replace("30000", "500")
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*shlex.split(command)[1:], "--epochs", "2"])
    small, dropped = oov_vectors.load("small"), toy.table.keys[500:600]
    assert [path.name for path in Path("small").iterdir() if path.is_dir()] == ["imputer"]
    assert_array_equal(small.table.vectors, toy.table.vectors[:500])
    assert toy.cosines(small.impute(dropped), toy.table.lookup(dropped)).mean() > 0.6


def test_the_classifier_learns_topics_from_unseen_words(toy, capsys):
    topics = {stem: number % N_TOPICS for number, stem in enumerate(toy.stems)}
    rows = [f"{word},{topics[word[:6]]}" for word in toy.unseen]
    Path("reviews.csv").write_text("\n".join(["text,label", *rows]))
    run("Train a scikit-learn classifier")
    assert float(capsys.readouterr().out) > 0.8


def test_the_embedding_holds_each_words_vector_after_the_padding(imputer):
    found = run("Build a PyTorch embedding matrix")
    rows = found["embedding"].weight.numpy()
    assert not rows[0].any()
    assert_array_equal(rows[found["ids"]["the"]], imputer.table.lookup(["the"])[0])
    assert_allclose(rows[found["ids"]["kombuchas"]], imputer.impute(["kombuchas"])[0], atol=1e-6)
    assert rows[found["ids"]["kombuchas"]].any()
    assert found["inputs"].shape == (1, 3, imputer.width)


REQUEST = """
import sys
sys.modules.update(dict.fromkeys(["torch", "spacy", "gensim", "scipy"]))  # importing them fails
sys.path.append(".")
from service import app
[body] = app({"QUERY_STRING": sys.argv[1]}, lambda status, headers: print(status))
print(body.decode())
"""


def test_the_service_answers_without_torch_spacy_or_gensim(imputer, toy):
    Path("service.py").write_text(RECIPES["Run a slim service"])
    words = ["café", next(iter(toy.unseen))]
    command = [sys.executable, "-c", REQUEST, f"word=caf%C3%A9&word={words[1]}"]
    status, body = subprocess.check_output(command, text=True).splitlines()
    assert status == "200 OK"
    assert json.loads(body)["sources"] == ["known", "imputed"]
    assert_allclose(json.loads(body)["vectors"], imputer.impute(words), atol=1e-6)


def test_dask_workers_write_the_vectors_of_every_line(imputer, toy, monkeypatch, capsys):
    lines = [f"the {word} of {toy.stems[0]}" for word in toy.unseen]
    files = {f"part{n}": [*lines[n:30:3], "", "the"] for n in range(3)}
    Path("corpus").mkdir()
    for name, texts in files.items():
        Path(f"corpus/{name}.txt").write_text("\n".join(texts))
    # The workers are threads, since processes would each take seconds to import spaCy.
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
    ) as cluster:
        monkeypatch.setattr(sys, "argv", ["embed.py", cluster.scheduler_address])
        run("Embed a corpus too big for one machine")
    assert capsys.readouterr().out == "Embedded 36 lines of 3 files.\n"
    for name, texts in files.items():
        assert_allclose(np.load(f"vectors/{name}.npy"), imputer.embed(texts), atol=1e-6)
