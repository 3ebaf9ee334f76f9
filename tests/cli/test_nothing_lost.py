"""Commands that overlap, and folders that hold more than was written there."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy

import oov_vectors
from oov_vectors.errors import OutputError
from oov_vectors.io.atomic import reserved
from oov_vectors.tables.read import read_table
from oov_vectors.tables.write import write_table
from oov_vectors_cli import main

FIT = "fit model/vectors.kv --model neighbours --out model --overwrite"


def run(line):
    with pytest.raises(SystemExit) as ending:
        main(line.split())
    return ending.value.code


@pytest.fixture(scope="module")
def exported(imputer, tmp_path_factory):
    oov_vectors.export(imputer, folder := tmp_path_factory.mktemp("exported") / "model")
    return folder


@pytest.fixture(autouse=True)
def beside_a_model(exported, tmp_path, monkeypatch):
    shutil.copytree(exported, tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    yield
    assert not list(tmp_path.rglob(".oov*"))


def test_overlapping_augments_keep_each_others_words(toy, monkeypatch):
    words, both_have_read = list(toy.unseen)[:2], threading.Barrier(2)

    def write_late(*arguments, **options):
        with pytest.raises(threading.BrokenBarrierError):
            both_have_read.wait(0.5)
        return write_table(*arguments, **options)

    def augment(word):
        Path(word).write_text(word)
        return run(f"augment model --words {word} --out model/vectors.kv")

    monkeypatch.setattr("oov_vectors.tables.write.write_table", write_late)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(augment, words)) == [0, 0]
    assert sorted(read_table("model/vectors.kv").keys[len(toy.table) :]) == sorted(words)


def test_nothing_else_writes_to_a_model_during_its_fit(imputer, monkeypatch):
    Path("words.txt").write_text("newword")

    def fit_among_rivals(*_, **__):
        with ThreadPoolExecutor() as pool:
            for line in (FIT, "augment model --words words.txt --out model/vectors.kv"):
                assert pool.submit(run, line).result() == 1
            for write in (
                imputer.save,
                lambda path: oov_vectors.export(imputer, path, overwrite=True),
            ):
                with pytest.raises(OutputError, match="Another command"):
                    pool.submit(write, "model").result()
        return imputer

    fits = iter([fit_among_rivals, lambda *_, **__: imputer])
    monkeypatch.setattr(oov_vectors, "fit", lambda *_, **__: next(fits)())
    assert run(FIT) == 0


def test_a_table_is_not_overwritten_while_it_is_being_written():
    Path("words.txt").write_text("newword")
    with reserved(Path("new.txt")), ThreadPoolExecutor() as pool:
        line = "augment model --words words.txt --out new.txt --overwrite"
        assert pool.submit(run, line).result() == 1


@pytest.mark.parametrize(
    "name", ["pipeline/notes.md", "pipeline/vocab/mine", "pipeline/oov_imputer/x", "imputer/x"]
)
def test_overwrite_keeps_a_users_file_at_any_depth(imputer, name):
    Path("model", name).write_text("mine")
    with pytest.raises(OutputError, match=name):
        oov_vectors.export(imputer, "model", overwrite=True)
    assert Path("model", name).read_text() == "mine"


@pytest.mark.parametrize("component", ["entity_ruler", "merge_entities"])
def test_overwrite_keeps_a_users_component(imputer, component):
    nlp = spacy.load("model/pipeline")
    nlp.add_pipe(component)
    nlp.to_disk("model/pipeline")
    with pytest.raises(OutputError, match=component):
        oov_vectors.export(imputer, "model", overwrite=True)


def test_save_keeps_a_users_file(imputer):
    Path("model/imputer/notes.md").write_text("mine")
    with pytest.raises(OutputError, match=r"notes\.md"):
        imputer.save("model")


@pytest.mark.parametrize("damage", [b"", b'{"form', b"{}", b"[]", b"\0\xff"])
def test_a_model_with_a_damaged_config_can_be_replaced(imputer, damage):
    Path("model/imputer/config.json").write_bytes(damage)
    oov_vectors.export(imputer, "model", overwrite=True, spacy=False)
    assert oov_vectors.load("model").width == imputer.width


def test_where_mapped_files_cannot_be_replaced_none_is_mapped(imputer, toy, monkeypatch):
    monkeypatch.setattr("oov_vectors.persistence.arrays._MAY_MAP", False)
    monkeypatch.delattr("mmap.mmap")
    spacy.load("model/pipeline").to_disk("model/pipeline")
    (loaded := oov_vectors.load("model")).save("model")
    assert (loaded.impute(toy.unseen) == imputer.impute(toy.unseen)).all()
    assert not loaded.table.vectors.flags.writeable
