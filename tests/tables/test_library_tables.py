"""Tables that gensim and spaCy hold or have saved."""

import bz2
import gzip
import lzma
import pickle
import shutil

import numpy as np
import pytest
import spacy
from gensim.corpora import Dictionary
from gensim.models import FastText, KeyedVectors, Word2Vec
from spacy.vectors import Vectors

from oov_vectors.errors import TableError
from oov_vectors.tables.read import read_table
from oov_vectors.tables.spacy import table_from_vocab

KEYS = ["the", "cat", "New York", "sat"]
VECTORS = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)


@pytest.fixture
def vectors():
    vectors = KeyedVectors(3)
    vectors.add_vectors(KEYS, VECTORS)
    return vectors


@pytest.fixture
def nlp():
    nlp = spacy.blank("de")
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=VECTORS.copy())
    for key, row in {"die": 2, "Die": 2, "Katze": 0, "saß": 3}.items():
        nlp.vocab.vectors.add(nlp.vocab.strings.add(key), row=row)
    return nlp


def assert_is_the_table(table):
    assert table.keys == KEYS
    np.testing.assert_array_equal(table.lookup(KEYS), VECTORS)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_an_object_is_shared_in_its_own_type_and_not_changed(vectors, dtype):
    vectors.vectors = VECTORS.astype(dtype)
    vectors.vectors.setflags(write=False)
    before = pickle.dumps(vectors)
    assert read_table(vectors).vectors is vectors.vectors
    assert read_table(vectors, limit=2).keys == KEYS[:2]
    assert pickle.dumps(vectors) == before


@pytest.mark.parametrize("model_class", [Word2Vec, FastText])
def test_models_give_their_vectors_and_counts(tmp_path, model_class):
    options = {"bucket": 20} if model_class is FastText else {}
    model = model_class([["a"] * 9 + ["b"] * 4 + ["c"]], vector_size=3, min_count=1, **options)
    model.save(str(tmp_path / "model"), sep_limit=1)
    for source in (model, tmp_path / "model"):
        table = read_table(source)
        assert (table.keys, table.counts.tolist()) == (["a", "b", "c"], [9, 4, 1])
        np.testing.assert_allclose(table.vectors, model.wv.vectors, atol=1e-7)


def test_gensims_made_up_counts_and_empty_slots_are_ignored(tmp_path):
    (tmp_path / "table").write_text("4 1\na 1\nb 2\na 3\nc 4\n")
    vectors = KeyedVectors.load_word2vec_format(str(tmp_path / "table"))
    vectors.add_vectors(["d"], [[5]])
    table = read_table(vectors)
    assert table.counts is None
    assert table.keys == ["a", "b", "c", "d"]
    assert table.lookup(table.keys).ravel().tolist() == [1, 2, 4, 5]


@pytest.mark.parametrize("name", ["table.kv", "table.kv.gz"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_saved_vectors_are_read_whatever_their_name(tmp_path, vectors, name, pack):
    (tmp_path / name).write_bytes(pack(pickle.dumps(vectors)))
    assert_is_the_table(read_table(tmp_path / name))


def test_a_zip_brings_its_side_file(tmp_path, vectors):
    (tmp_path / "saved").mkdir()
    vectors.save(str(tmp_path / "saved" / "table.kv"), separately=["vectors"])
    assert_is_the_table(read_table(shutil.make_archive(tmp_path / "all", "zip", tmp_path, "saved")))


def test_a_missing_side_file_is_named(tmp_path, vectors):
    vectors.save(str(tmp_path / "table.kv"), separately=["vectors"])
    with pytest.raises(TableError, match=r"side file renamed\.kv\.vectors\.npy"):
        read_table((tmp_path / "table.kv").rename(tmp_path / "renamed.kv"))


def test_a_side_file_of_another_table_is_refused(tmp_path, vectors):
    vectors.save(str(tmp_path / "table.kv"), separately=["vectors"])
    np.save(tmp_path / "table.kv.vectors.npy", VECTORS[:2])
    with pytest.raises(TableError, match="4 keys but 2 rows"):
        read_table(tmp_path / "table.kv")


def test_cut_off_and_vectorless_gensim_files_are_refused(tmp_path, vectors):
    (tmp_path / "cut").write_bytes(pickle.dumps(vectors)[:-20])
    with pytest.raises(TableError, match="is damaged"):
        read_table(tmp_path / "cut")
    Dictionary([KEYS]).save(str(tmp_path / "dictionary"))
    with pytest.raises(TableError, match="holds a Dictionary"):
        read_table(tmp_path / "dictionary")


def test_a_pipeline_keeps_its_key_order_shared_rows_and_language(tmp_path, nlp, caplog):
    nlp.to_disk(tmp_path)
    (tmp_path / "config.cfg").write_text("Components are not loaded, so this is never read.")
    for source in (nlp, nlp.vocab, tmp_path):
        table = read_table(source)
        assert (table.keys, table.lang) == (["die", "Die", "Katze", "saß"], "de")
        np.testing.assert_array_equal(table.lookup(table.keys), VECTORS[[2, 2, 0, 3]])
    assert "has 4 keys for 3 rows" in caplog.text
    assert table_from_vocab(nlp.vocab).vectors is nlp.vocab.vectors.data


def test_a_limit_keeps_only_the_rows_in_use(nlp):
    table = read_table(nlp, limit=3)
    assert len(table.vectors) == 2
    np.testing.assert_array_equal(table.lookup(table.keys), VECTORS[[2, 2, 0]])


def test_an_installed_pipeline_is_found_by_name_without_importing_it(tmp_path, nlp, monkeypatch):
    package = tmp_path / "de_tiny"
    package.mkdir()
    nlp.to_disk(package / "de_tiny-1.0.0")
    shutil.copy(package / "de_tiny-1.0.0" / "meta.json", package)
    (package / "__init__.py").write_text("raise RuntimeError")
    monkeypatch.syspath_prepend(tmp_path)
    assert len(read_table("de_tiny")) == 4


def test_keys_without_text_are_left_out(nlp, caplog):
    nlp.vocab.vectors.add(123456789, row=1)
    assert len(read_table(nlp)) == 4
    assert "1 vector key whose text" in caplog.text


def test_pipelines_without_rows_for_words_are_refused():
    nlp = spacy.blank("en")
    with pytest.raises(TableError, match="no vector table"):
        read_table(nlp)
    nlp.vocab.vectors = Vectors(data=VECTORS, mode="floret", minn=2, maxn=3, hash_count=1)
    with pytest.raises(TableError, match="floret"):
        read_table(nlp)


def test_a_path_that_the_system_refuses_is_a_table_error():
    with pytest.raises(TableError):
        read_table("x" * 5000 + ".txt")


@pytest.mark.parametrize("source", ["missing.txt", "xx_not_installed", "json", ".", VECTORS, None])
def test_what_is_no_table_is_refused(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TableError, match=r"neither|not a vector table"):
        read_table(source)
