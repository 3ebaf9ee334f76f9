import dataclasses
import json
import mmap
import os
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import oov_vectors
from oov_vectors.errors import ModelError, OutputError
from oov_vectors.models.fusion.settings import AttentionSettings
from oov_vectors.persistence.folder import fingerprints, verify_folder
from oov_vectors.persistence.formats import FORMAT
from oov_vectors.tables.table import Table
from oov_vectors_cli import main

PINS = Path(__file__).parents[1] / "formats"
FILES = ["config.json", "keys.json", "model.safetensors", "rows.npy"]
WITH_MEMORY = [*FILES, "memory.safetensors"]


@pytest.fixture
def folder(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


@pytest.fixture(scope="module")
def format_1(tmp_path_factory):
    shutil.unpack_archive(PINS / "c42861c.tar.xz", to := tmp_path_factory.mktemp("1"))
    return to


@pytest.fixture(scope="module")
def format_2(tmp_path_factory):
    shutil.unpack_archive(PINS / "1bad95f.tar.xz", to := tmp_path_factory.mktemp("2"))
    return to / "fusion"


def fingerprint(folder):
    return fingerprints(oov_vectors.load(folder))


def save_another(table, path):
    oov_vectors.fit(table, model="neighbours", compare=False).save(path)
    return path


def cp(source, target):
    """As `cp -rp` does, it writes into the files that are there, and keeps the source's times."""
    shutil.copytree(source, target, dirs_exist_ok=True)


@pytest.mark.parametrize("name", WITH_MEMORY)
@pytest.mark.parametrize("fault", ["missing", "cut", "zeroed", "half zeroed"])
def test_a_damaged_file_is_named(folder, name, fault):
    path = folder / "imputer" / name
    content = path.read_bytes()
    path.unlink()
    half = len(content) // 2
    damaged = {"cut": content[:-20], "zeroed": bytes(len(content))}
    damaged["half zeroed"] = content[:half].ljust(len(content), b"\0")
    if fault != "missing":
        path.write_bytes(damaged[fault])
    with pytest.raises(ModelError, match=f"{name} is damaged or missing"):
        oov_vectors.load(folder)


@pytest.mark.parametrize("name", FILES[1:])
def test_a_file_from_another_model_of_the_same_shape_is_named(folder, toy, tmp_path, name):
    keys, rows = toy.table.keys, toy.table.vectors
    keys = [keys[1], keys[0], *keys[2:]] if name == "keys.json" else keys
    other = dataclasses.replace(toy.table, keys=keys, vectors=rows + 0.1)
    save_another(toy.table, folder)
    save_another(other, tmp_path / "other")
    ours, theirs = (place / "imputer" / name for place in (folder, tmp_path / "other"))
    assert ours.stat().st_size == theirs.stat().st_size
    shutil.copy(theirs, ours)
    with pytest.raises(ModelError, match=f"{name} is damaged.*another model"):
        oov_vectors.load(folder)


@pytest.mark.parametrize("saved", ["model_folder", "format_2"])
def test_a_model_that_is_damaged_anywhere_is_refused(request, saved, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(saved), tmp_path / "model")
    rng = np.random.default_rng(0)
    for number in range(200):
        path = folder / "imputer" / FILES[number % len(FILES)]
        content = bytearray(whole := path.read_bytes())
        content[rng.integers(len(content))] ^= 1 << int(rng.integers(8))
        path.write_bytes(content)
        with pytest.raises(ModelError):
            oov_vectors.load(folder)
        path.write_bytes(whole)
    oov_vectors.load(folder)


def test_damage_cannot_pass_a_model_off_as_one_without_checksums(folder):
    config = folder / "imputer" / "config.json"
    config.write_bytes(config.read_bytes().replace(b'"format": %d' % FORMAT, b'"format": 1'))
    with pytest.raises(ModelError, match=r"config\.json is damaged"):
        oov_vectors.load(folder)


def test_a_checkout_with_windows_line_ends_is_the_same_model(folder, model_folder):
    config = folder / "imputer" / "config.json"
    config.write_bytes(config.read_bytes().replace(b"\n", b"\r\n"))
    assert fingerprint(folder) == fingerprint(model_folder)


def test_copying_a_model_of_the_same_table_over_a_loaded_one_is_harmless(folder, fitted, toy):
    imputer, words = oov_vectors.load(folder), [*toy.unseen, "apple"]
    before = imputer.impute(words)
    fitted("ngram").save(folder.with_name("other"))
    cp(folder.with_name("other"), folder)
    np.testing.assert_array_equal(imputer.impute(words), before)


@pytest.mark.skipif(os.name == "nt", reason="nothing is mapped there, so no copy does harm")
@pytest.mark.parametrize("n_rows", [None, 300])
def test_copying_another_table_over_a_loaded_one_is_refused(folder, toy, tmp_path, n_rows):
    table = Table.of(toy.table.keys[:n_rows], -toy.table.vectors[:n_rows])
    other, rows = save_another(table, tmp_path / "other"), Path("imputer", "rows.npy")
    shutil.copystat(folder / rows, other / rows)
    imputer = oov_vectors.load(folder)
    cp(other, folder)
    for use in (
        lambda: imputer.impute(["apple"]),
        lambda: imputer.impute(toy.unseen),
        lambda: imputer.save(tmp_path / "copy"),
        lambda: pickle.dumps(imputer),
    ):
        with pytest.raises(ModelError, match=r"rows\.npy was overwritten.*Load the model again"):
            use()


def test_a_fingerprint_tells_models_apart_wherever_they_lie(
    folder, fitted, toy, tmp_path, format_1
):
    oov_vectors.load(folder).save(tmp_path / "again")
    assert fingerprint(folder) == fingerprint(tmp_path / "again" / "imputer")
    fitted("ngram").save(tmp_path / "ngram")
    other = save_another(dataclasses.replace(toy.table, vectors=-toy.table.vectors), tmp_path / "o")
    models = [folder, tmp_path / "ngram", other, format_1 / "ngram", format_1 / "fusion"]
    assert len(set(map(fingerprint, models))) == len(models)


@pytest.mark.parametrize("name", WITH_MEMORY)
def test_verify_finds_one_changed_byte(folder, capsys, name):
    with pytest.raises(SystemExit, match="0"):
        main(["verify", str(folder)])
    assert "is whole: 5 files" in capsys.readouterr().out
    content = bytearray((path := folder / "imputer" / name).read_bytes())
    content[re.compile(rb"[1-8b-d]").search(content, len(content) // 3).start()] += 1
    path.write_bytes(content)
    with pytest.raises(SystemExit, match="1"):
        main(["verify", str(folder)])
    assert f"{name} is damaged" in capsys.readouterr().err


def test_verify_does_not_vouch_for_format_1(capsys, format_1):
    with pytest.raises(SystemExit, match="1"):
        main(["verify", str(format_1 / "ngram")])
    assert "no checksums" in capsys.readouterr().err


def test_a_pickle_from_a_newer_format_asks_for_an_upgrade(imputer, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("oov_vectors.persistence.formats.FORMAT", FORMAT + 1)
        pickled = pickle.dumps(imputer)
    with pytest.raises(ModelError, match=rf"format {FORMAT + 1}.*Upgrade"):
        pickle.loads(pickled)


def test_a_setting_that_was_not_saved_never_takes_todays_default(folder, imputer, monkeypatch):
    later = dataclasses.make_dataclass(
        "Later", [("gain", int, 2)], bases=(AttentionSettings,), frozen=True, kw_only=True
    )
    monkeypatch.setattr(type(imputer.model), "settings_class", later)
    with pytest.raises(ModelError, match="gain"):
        oov_vectors.load(folder)


def test_export_writes_the_whole_folder_from_python(toy, tmp_path):
    imputer, word = (
        oov_vectors.fit(toy.table, model="neighbours", compare=False),
        next(iter(toy.unseen)),
    )
    assert oov_vectors.export(imputer, tmp_path, words=[word, "apple"]) == [word]
    names = ["exports.json", "imputer", "pipeline", "report.html", "report.json", "vectors.kv"]
    assert sorted(path.name for path in tmp_path.iterdir()) == names
    with pytest.raises(OutputError, match="exists"):
        oov_vectors.export(imputer, tmp_path)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "imputer" / "config.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(ModelError, match=rf"format {FORMAT + 1}.*Upgrade"):
        oov_vectors.load(folder)


def test_other_paths_are_not_models(tmp_path):
    with pytest.raises(ModelError, match="does not exist"):
        oov_vectors.load(tmp_path / "absent")
    with pytest.raises(ModelError, match="not a model folder"):
        oov_vectors.load(tmp_path)


def test_saving_over_the_folder_in_use_harms_neither(folder, toy):
    imputer = oov_vectors.load(folder)
    before = imputer.impute(toy.unseen)
    imputer.save(folder)
    np.testing.assert_array_equal(imputer.impute(toy.unseen), before)
    np.testing.assert_array_equal(oov_vectors.load(folder).impute(toy.unseen), before)


@pytest.mark.parametrize("read", [oov_vectors.load, verify_folder])
def test_a_folder_that_is_replaced_while_it_is_read_is_not_called_damaged(
    folder, imputer, monkeypatch, read
):
    waiting, fromfile = [imputer.learn(glossary=["zorblax"])], np.fromfile

    def interrupted(*arguments):
        if waiting:
            waiting.pop().save(folder)
        return fromfile(*arguments)

    monkeypatch.setattr(np, "fromfile", interrupted)
    assert read(folder)
    assert not waiting


def test_saving_never_replaces_someone_elses_folder(imputer, tmp_path):
    (tmp_path / "imputer").mkdir()
    (notes := tmp_path / "imputer" / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="not a saved imputer"):
        imputer.save(tmp_path)
    assert notes.read_text() == "mine"


def test_loaded_rows_are_memory_mapped(model_folder):
    assert isinstance(oov_vectors.load(model_folder).table.vectors.base.base.obj, mmap.mmap)
