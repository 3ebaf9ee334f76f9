"""Similarity pairs, analogies, synonyms and settings, as people save them."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from oov_vectors.evaluation.tasks import read_analogies, read_pairs
from oov_vectors.models.grm.train import synonym_sets
from oov_vectors.settings import Settings, read_settings

PAIRS = [("tiger", "cat", 7.35), ("New York", "city", 6.5), ("a,b", "1999", 1.0)]
SETS = [["big", "large", "huge", "vast"], ["New York", "Gotham", "NYC", "Big Apple"]]


@pytest.fixture(params=["\t", ",", ";"])
def save(request, tmp_path):
    def save(rows, columns, **options):
        frame = pd.DataFrame(rows, columns=columns)
        frame.to_csv(tmp_path / "file", sep=request.param, **options)
        return tmp_path / "file"

    return save


FRAME_OPTIONS = [{}, {"index": False}, {"header": False}, {"index_label": False}, {"quoting": 1}]


@pytest.mark.parametrize("columns", [None, ["word1", "word2", "score"]])
@pytest.mark.parametrize("options", FRAME_OPTIONS, ids=str)
def test_pairs_are_read_without_header_or_index(save, columns, options):
    assert read_pairs(save(PAIRS, columns, **options)) == PAIRS


@pytest.mark.parametrize("columns", [None, ["word1", "word2", "word3", "word4"]])
@pytest.mark.parametrize("options", FRAME_OPTIONS, ids=str)
def test_sets_of_words_are_read_without_header_or_index(save, columns, options):
    path = save(SETS, columns, **options)
    assert read_analogies(path) == synonym_sets(path, "en") == SETS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["epochs = 2\r\n", '{"epochs": 2}'])
def test_settings_are_read_however_they_were_saved(tmp_path, text, encoding):
    (tmp_path / "settings").write_bytes(text.encode(encoding))
    assert read_settings(tmp_path / "settings") == {"epochs": 2}


def test_numpy_numbers_are_settings_that_can_be_saved():
    settings = Settings.of("fast", {"contexts_per_word": np.int64(8)})
    assert json.loads(json.dumps(asdict(settings)))["contexts_per_word"] == 8
