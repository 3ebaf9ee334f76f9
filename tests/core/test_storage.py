import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import oov_vectors
from oov_vectors.errors import ModelError, OutputError
from oov_vectors.models import REGISTRY

FORMAT_1 = Path(__file__).parent.parent / "formats" / "1"
FILES = ["config.json", "keys.json", "model.safetensors", "rows.npy"]


@pytest.fixture
def folder(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


@pytest.mark.parametrize("name", REGISTRY)
def test_format_1_always_loads_and_gives_the_same_answers(name):
    expected = json.loads((FORMAT_1 / "answers.json").read_text())
    prediction = oov_vectors.load(FORMAT_1 / name).predict(expected["words"], expected["contexts"])
    np.testing.assert_allclose(prediction.vectors, expected[name]["vectors"], atol=1e-4)
    np.testing.assert_allclose(prediction.confidences, expected[name]["confidences"], atol=1e-3)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("fault", ["missing", "cut", "zeroed"])
def test_a_damaged_file_is_named(folder, name, fault):
    path = folder / "imputer" / name
    content = path.read_bytes()
    path.unlink()
    if fault != "missing":
        path.write_bytes(content[:-20] if fault == "cut" else bytes(len(content)))
    with pytest.raises(ModelError, match=f"{name} is damaged or missing"):
        oov_vectors.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "imputer" / "config.json").write_text('{"format": 2, "oov_vectors": "9"}')
    with pytest.raises(ModelError, match=r"format 2.*Upgrade"):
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


def test_saving_never_replaces_someone_elses_folder(imputer, tmp_path):
    (tmp_path / "imputer").mkdir()
    (notes := tmp_path / "imputer" / "notes.txt").write_text("mine")
    with pytest.raises(OutputError, match="not a saved imputer"):
        imputer.save(tmp_path)
    assert notes.read_text() == "mine"


def test_loaded_rows_are_memory_mapped(model_folder):
    assert isinstance(oov_vectors.load(model_folder).table.vectors.base, np.memmap)
