"""Reading a table runs none of a file's code, unless the user trusts the file."""

import gzip
import os
import pickle
import shutil
from collections import Counter, deque
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors, Word2Vec, keyedvectors
from gensim.test.utils import datapath
from gensim.utils import unpickle

import oov_vectors
from oov_vectors.errors import TableError
from oov_vectors.tables.read import read_table
from oov_vectors_cli import main

SENTENCES = [["café"] * 9 + ["b"] * 4 + ["longer"]]


class Call:
    """Unpickling it calls the function."""

    def __init__(self, function, *arguments):
        self.reduced = function, arguments

    def __reduce__(self):
        return self.reduced


PAYLOAD = Call(os.mkdir, "ran")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def holding(vectors, /, **attributes):
    copy = KeyedVectors(vectors.vector_size)
    vars(copy).update(vars(vectors), **attributes)
    return pickle.dumps(copy)


@pytest.mark.parametrize("name", ["glove.6B.50d.txt", "wiki.vec.gz", "vectors.zip", "v.tar.gz"])
def test_code_is_refused_by_name_whatever_the_file_is_called(keyed_vectors, name):
    content = holding(keyed_vectors, extra=PAYLOAD)
    Path("inner.txt").write_bytes(content)
    Path("glove.6B.50d.txt").write_bytes(content)
    Path("wiki.vec.gz").write_bytes(gzip.compress(content))
    shutil.make_archive("vectors", "zip", base_dir="inner.txt")
    shutil.make_archive("v", "gztar", base_dir="inner.txt")
    with pytest.raises(TableError, match=r"\.mkdir.*--trust-pickle"):
        read_table(name)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "extra",
    [
        np.array([PAYLOAD], object),
        Call(pickle.loads, pickle.dumps(PAYLOAD)),
        Call(unpickle, "inner"),
        Call(KeyedVectors.load, "inner"),
        Call(np.load, "inner", None, True),
    ],
)
def test_code_is_refused_behind_numpy_and_gensim(keyed_vectors, extra):
    Path("inner").write_bytes(pickle.dumps(PAYLOAD))
    Path("table.kv").write_bytes(holding(keyed_vectors, extra=extra))
    with pytest.raises(TableError, match="could run any code"):
        read_table("table.kv")
    assert not Path("ran").exists()


def test_gensims_own_loading_steps_are_not_run(keyed_vectors):
    Path("table.kv.extra.npy").write_bytes(pickle.dumps(PAYLOAD))  # as a sparse matrix would be
    writes = Call(np.memmap, "ran", "uint8", "w+", 0, 1)
    Path("table.kv").write_bytes(holding(keyed_vectors, __scipys=["extra"], other=writes))
    assert read_table("table.kv").keys == keyed_vectors.index_to_key
    assert not Path("ran").exists()


def test_a_side_file_of_objects_is_not_unpickled(keyed_vectors):
    Path("table.kv").write_bytes(holding(keyed_vectors, __numpys=["vectors"]))
    np.save("table.kv.vectors.npy", np.array([PAYLOAD], object))
    with pytest.raises(TableError, match="not unpickled"):
        read_table("table.kv")
    assert not Path("ran").exists()


def test_rows_come_only_from_the_files_own_arrays(keyed_vectors):
    pointer = keyedvectors.Vocab(__array_interface__=keyed_vectors.vectors.__array_interface__)
    for change in ({"vectors": pointer}, {"key_to_index": {"a": 10**9}}):
        Path("table.kv").write_bytes(holding(keyed_vectors, **change))
        with pytest.raises(TableError, match=r"array's place|rows it lacks"):
            read_table("table.kv")


@pytest.mark.parametrize(
    "command",
    [
        "coverage table.kv text.txt --tokenised",
        "fit table.kv --model neighbours --no-spacy --out fitted",
        "augment model --words text.txt --out model/vectors.kv",
        "learn model --words text.txt",
        "forget model",
    ],
)
def test_each_command_runs_a_files_code_only_on_trust(keyed_vectors, imputer, command):
    imputer.save("model")
    for path in ("table.kv", "model/vectors.kv"):
        Path(path).write_bytes(holding(keyed_vectors, extra=PAYLOAD))
    Path("text.txt").write_text("word\n")
    for flags in ([], ["--trust-pickle"]):
        with pytest.raises(SystemExit) as ending:
            main([*command.split(), *flags])
        assert (not ending.value.code) == Path("ran").exists() == bool(flags)


def test_fit_takes_trust_as_a_keyword(keyed_vectors):
    Path("table.kv").write_bytes(holding(keyed_vectors, extra=PAYLOAD))
    with pytest.raises(TableError, match="trust_pickle=True"):
        oov_vectors.fit("table.kv", model="neighbours")
    imputer = oov_vectors.fit("table.kv", model="neighbours", compare=False, trust_pickle=True)
    np.testing.assert_array_equal(imputer.table.vectors, keyed_vectors.vectors)


@pytest.mark.parametrize("protocol", [2, 4, 5])
@pytest.mark.parametrize("name", ["model", "model.gz"])
@pytest.mark.parametrize("sep_limit", [1, 10**6])
def test_what_gensim_saves_needs_no_trust(protocol, name, sep_limit):
    options = {"vector_size": 3, "min_count": 1, "epochs": 1}
    fasttext = FastText(SENTENCES, bucket=20, **options)
    for model in (Word2Vec(SENTENCES, hs=1, **options), fasttext, fasttext.wv):
        vectors = getattr(model, "wv", model)
        vectors.set_vecattr("b", "note", "makes an array of objects")
        model.seen = [Counter("aab"), deque([1], 2), datetime(2020, 1, 2), Path("a"), Decimal(1)]
        model.save(name, sep_limit=sep_limit, pickle_protocol=protocol)
        table = read_table(name)
        assert (table.keys, table.counts.tolist()) == (["café", "b", "longer"], [9, 4, 1])
        np.testing.assert_array_equal(table.vectors, vectors.vectors)


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_numpy_keys_and_any_layout_of_rows_need_no_trust(protocol):
    vectors = KeyedVectors(2)
    vectors.add_vectors(np.array(["a", "b", "c"]), np.zeros((3, 2)))
    vectors.vectors = np.asfortranarray([[1, 2], [3, 4], [5, 6]], ">f8")
    vectors.save("table.kv", pickle_protocol=protocol)
    assert read_table("table.kv").lookup(["c", "a"]).tolist() == [[5, 6], [1, 2]]


def test_saved_imputing_vectors_need_no_trust(imputer):
    imputer.keyed_vectors().save("table.kv")
    assert read_table("table.kv").keys == imputer.table.keys


def test_a_model_of_gensim_3_gives_what_gensim_reads():
    path = datapath("word2vec_3.3")
    table, vectors = read_table(path), Word2Vec.load(path).wv
    assert table.keys == vectors.index_to_key
    np.testing.assert_array_equal(table.vectors, vectors.vectors)
