"""``learn`` and ``forget`` on a whole model folder."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors

import oov_vectors
from oov_vectors.updating import update
from oov_vectors_cli.app import main


@pytest.fixture(scope="module")
def exported(imputer, tmp_path_factory):
    oov_vectors.export(imputer.forget(), folder := tmp_path_factory.mktemp("exported") / "model")
    return folder


@pytest.fixture
def run(exported, toy, tmp_path, monkeypatch, capsys):
    """Run a command beside a model and two months' notes; give its exit status and all it said."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(exported, "model")
    rng = np.random.default_rng(0)
    for name, words in {"may": ["zorblax"] * 3 + ["hapaxword"], "june": ["quuxly"] * 3}.items():
        Path(name).write_text("\n".join(" ".join([*toy.sentence(0, rng, w), ";"]) for w in words))

    def run(line):
        with pytest.raises(SystemExit) as ending:
            main([*line.split(), *["--workers", "1"] * ("--corpus" in line)])
        return ending.value.code, "".join(capsys.readouterr())

    return run


def files_with(text):
    files = (path for path in Path("model").rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes().lower()]


def added_rows(toy):
    return KeyedVectors.load("model/vectors.kv").index_to_key[len(toy.table) :]


def test_a_glossarys_columns_can_be_named(run):
    Path("terms.csv").write_text("Sinn,Kurz,Wer\nthe apple,zorblax,nobodyx\n")
    assert (
        run("learn model --glossary terms.csv --term-column Kurz --definition-column Sinn")[0] == 0
    )
    assert oov_vectors.load("model").memory.glossary == {"zorblax": ["the apple"]}


def test_each_month_adds_to_the_model_and_all_its_exports(run, toy):
    Path("more.txt").write_text("qxjwhy")
    Path("terms.csv").write_text("term,definition\nzorblax,<b>apple</b> pie\n")
    run("augment model --words more.txt --out model/vectors.kv")
    run("learn model --corpus may --glossary terms.csv")
    status, said = run("learn model --corpus june")
    assert status == 0
    assert "model remembers 2 words, 1 of them new." in said
    assert "No row" not in said
    assert added_rows(toy) == ["qxjwhy", "zorblax", "quuxly"]
    words = ["zorblax", "quuxly"]
    expected = oov_vectors.load("model").impute(words)
    np.testing.assert_array_equal(KeyedVectors.load("model/vectors.kv")[words], expected)
    doc = spacy.load("model/pipeline")("zorblax quuxly")
    np.testing.assert_array_equal([token.vector for token in doc], expected)
    page = Path("model/report.html").read_text("utf-8")
    assert page.index("<b>98.4%</b>") < page.index("&lt;b&gt;apple") < page.index("How well")
    assert "remembered from 3 occurrences, as <b>" in run("impute model --words terms.csv")[1]


def test_no_file_has_a_rare_word_a_sentence_or_a_forgotten_word(run, toy):
    run("learn model --corpus may --corpus june")
    assert not files_with("hapaxword")
    assert not files_with(Path("may").read_text()[:20])
    assert len(files_with("zorblax")) == 4
    assert run("forget model Zorblax")[1] == "model has forgotten 1 word, and remembers 1.\n"
    assert not files_with("zorblax")
    assert added_rows(toy) == ["quuxly"]
    run("forget model")
    assert not files_with("quuxly")


def test_learning_into_another_folder_leaves_the_first_alone(run):
    assert run("learn model --corpus may --out next")[0] == 0
    assert not files_with("zorblax")
    assert "zorblax" in KeyedVectors.load("next/vectors.kv")
    assert "--overwrite" in run("learn model --corpus june --out next")[1]


def test_augment_with_no_words_converts_what_is_remembered(run):
    run("learn model --corpus may")
    assert "and 1 new" in run("augment model --out all.txt")[1]
    assert KeyedVectors.load_word2vec_format("all.txt").index_to_key[-1] == "zorblax"


def test_augmenting_the_folders_own_vectors_leaves_remembered_rows_as_the_model_has_them(run):
    run("learn model --corpus may")
    Path("july").write_text(Path("june").read_text() + "\nthe zorblax of apple")
    assert "and 1 new" in run("augment model --corpus july --out model/vectors.kv")[1]
    [expected] = oov_vectors.load("model").impute(["zorblax"])
    np.testing.assert_array_equal(KeyedVectors.load("model/vectors.kv")["zorblax"], expected)


def test_two_at_once_lose_neithers_work(run, toy):
    def learn(month):
        update(Path("model"), lambda imputer: imputer.learn(month))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(learn, ["may", "june"]))
    assert set(oov_vectors.load("model").terms) == set(added_rows(toy)) == {"zorblax", "quuxly"}


def test_a_failure_or_a_file_of_the_users_leaves_the_folder_as_it_was(run):
    Path("empty").touch()
    assert run("learn model --corpus empty")[0] == 1
    Path("model/notes.txt").write_text("mine")
    status, said = run("learn model --corpus may")
    assert (status, "notes.txt" in said) == (1, True)
    assert not oov_vectors.load("model").terms


@pytest.mark.parametrize(("release", "name"), [("c42861c", "fusion"), ("1bad95f", "export")])
def test_a_released_model_opens_with_no_memory_and_learns(run, release, name):
    shutil.unpack_archive(Path(__file__).parents[1] / "formats" / f"{release}.tar.xz", "old")
    before = oov_vectors.load(folder := Path("old", name))
    assert not before.terms
    Path("notes").write_text(" ".join([*before.table.keys[:20], "zorblax"] * 2))
    assert run(f"learn {folder} --corpus notes --tokenised")[0] == 0
    assert oov_vectors.load(folder).terms["zorblax"].count == 2
