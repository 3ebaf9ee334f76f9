"""Tables as data frames, NumPy, the Embedding Projector and archives hold them."""

import csv
import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from oov_vectors.errors import TableError
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table

KEYS = ["the", ",", '"', "New York", "2.0", "café", "word", "nan"]
VECTORS = np.random.default_rng(0).normal(size=(len(KEYS), 4)).astype(np.float32)
FRAME = pd.DataFrame(VECTORS, index=KEYS)
WITH_COLUMN = FRAME.rename_axis("word").reset_index()


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_is_the_table(source):
    table = read_table(source)
    assert table.keys == KEYS
    np.testing.assert_array_equal(table.lookup(KEYS), VECTORS)


@pytest.mark.parametrize("sep", "\t,; ")
@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (FRAME, {}),
        (FRAME, {"index_label": False}),
        (FRAME, {"quoting": csv.QUOTE_NONNUMERIC, "header": False}),
        (FRAME.add_prefix("dim_"), {"quoting": csv.QUOTE_ALL}),
        (FRAME, {"decimal": ","}),
        (WITH_COLUMN, {}),
        (WITH_COLUMN.assign(note="seen"), {"index": False}),
        (FRAME.assign(count=7, word=KEYS), {"index": False}),
    ],
    ids=["index", "R", "bare", "named", "decimal commas", "numbered", "column", "words last"],
)
def test_a_saved_data_frame_is_read(frame, options, sep):
    frame.to_csv("table", sep=sep, **options)
    assert_is_the_table("table")
    assert read_table("table", limit=2).keys == KEYS[:2]


@pytest.mark.parametrize(
    "source",
    [
        dict(zip(KEYS, VECTORS, strict=True)),
        dict(zip(KEYS, VECTORS.tolist(), strict=True)),
        (KEYS, VECTORS),
        (np.array([*KEYS, "the"]), np.r_[VECTORS, VECTORS[1:2]]),
        ({key: KEYS.index(key) for key in sorted(KEYS)}, VECTORS),
        FRAME,
        WITH_COLUMN,
        pd.DataFrame({"term": KEYS, "vector": list(VECTORS), "count": 7}),
        pd.Series(list(VECTORS), index=KEYS),
    ],
    ids=lambda source: type(source).__name__,
)
def test_python_objects_are_read(source):
    assert_is_the_table(source)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((KEYS[1:], VECTORS), "7 words but 8 rows"),
        ({"a": [1, 2], "b": [1]}, "same width"),
        ({7: [1, 2]}, "the key 7"),
        (pd.DataFrame(VECTORS), "0 columns of words"),
    ],
)
def test_misshapen_objects_are_refused(source, message):
    with pytest.raises(TableError, match=message):
        read_table(source)


VOCABULARIES = {
    "metadata.tsv": "\n".join(KEYS),
    "meta.tsv": "Name\tCount\n" + "".join(f"{key}\t7\n" for key in KEYS),
    "labels.tsv": "Name\tKind\n" + "".join(f"{key}\tnoun\n" for key in KEYS),
    "vectors.vocab": "word\r\n" + "\r\n".join(KEYS) + "\r\n",
    "keys.tsv": pd.DataFrame({"word": KEYS, "count": 7}).to_csv(sep=";", index=False),
    "vocab.txt": "".join(f"{key} \n" for key in KEYS),
    "vocab.json": json.dumps({key: KEYS.index(key) for key in sorted(KEYS)}),
    "words.csv": pd.DataFrame({"word": KEYS}).to_csv(),
}


@pytest.mark.parametrize("matrix", ["vectors.tsv", "vectors.npy", "vectors.npz"])
@pytest.mark.parametrize("name", VOCABULARIES)
def test_a_matrix_takes_its_words_from_the_file_beside_it(tmp_path, matrix, name):
    np.savetxt("vectors.tsv", VECTORS, delimiter="\t")
    np.save("vectors.npy", VECTORS)
    np.savez("vectors.npz", VECTORS)
    (tmp_path / "other_metadata.tsv").write_text("not\nthese\n")
    with pytest.raises(TableError, match=r"has no words.*vectors\.vocab"):
        read_table(matrix)
    (tmp_path / name).write_bytes(VOCABULARIES[name].encode())
    assert_is_the_table(matrix)


def test_a_vocabulary_of_another_length_is_refused(tmp_path):
    np.save("vectors.npy", VECTORS)
    (tmp_path / "vocab.txt").write_bytes("\n".join([*KEYS, "more"]).encode())
    with pytest.raises(TableError, match="9 words but 8 rows"):
        read_table("vectors.npy")


def test_a_row_of_totals_does_not_shift_the_words(tmp_path):
    np.save("vectors.npy", VECTORS[:2])
    (tmp_path / "metadata.tsv").write_text("word\tcount\ncat\t2\ndog\t1\nTotal\t3\n")
    with pytest.raises(TableError, match="3 words but 2 rows"):
        read_table("vectors.npy")


def test_numpy_files_are_read_but_never_unpickled(tmp_path):
    np.savez_compressed("both.npz", words=KEYS, vectors=VECTORS)
    assert_is_the_table("both.npz")
    np.save("words.npy", KEYS)
    with gzip.open("vectors.npy.gz", "wb") as file:
        np.save(file, VECTORS)
    assert_is_the_table("vectors.npy.gz")
    np.savez("named.npz", the=VECTORS[0], cat=VECTORS[1])
    assert read_table("named.npz").keys == ["the", "cat"]
    np.savez("objects.npz", words=np.array(KEYS, object), vectors=VECTORS)
    with pytest.raises(TableError, match=r"not unpickled.*dtype=str"):
        read_table("objects.npz")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("names", [["model.bin", "model.txt"], ["vectors.tsv", "metadata.tsv"]])
def test_an_archive_gives_its_one_table(tmp_path, toy, kind, names):
    saved = Table.of(toy.stems, toy.table.lookup(toy.stems))
    (folder := tmp_path / "model").mkdir()
    for name in ("README", "meta.json"):
        (folder / name).write_text("{}")
    if "model.bin" in names:
        for name in names:
            write_table(saved, folder / name)
    else:
        np.savetxt(folder / "vectors.tsv", saved.vectors, delimiter="\t")
        (folder / "metadata.tsv").write_bytes("\n".join(saved.keys).encode())
    table = read_table(shutil.make_archive("all", kind, folder))
    assert table.keys == saved.keys
    np.testing.assert_array_equal(table.vectors, saved.vectors)


def test_one_of_several_archived_tables_can_be_named(tmp_path):
    (folder := tmp_path / "glove").mkdir()
    FRAME.to_csv(folder / "glove.4d.txt")
    FRAME[[0, 1]].to_csv(folder / "glove.2d.txt")
    shutil.make_archive("glove", "zip", folder)
    with pytest.raises(TableError, match=r"name one as glove\.zip.glove\.\dd\.txt"):
        read_table("glove.zip")
    assert_is_the_table("glove.zip/glove.4d.txt")


@pytest.mark.parametrize("factor", [1e4, 1e26])
def test_a_row_that_is_far_too_long_is_named_and_not_learnt_from(toy, caplog, factor):
    vectors, word = toy.table.vectors.copy(), toy.stems[0]
    vectors[toy.table.index[word]] *= factor
    lexicon = Lexicon.of(read_table((toy.table.keys, vectors)))
    assert f"far longer than the others, which nothing will be fitted on: '{word}'" in caplog.text
    assert word in lexicon.table
    assert word not in lexicon.ids
    assert lexicon.scale == pytest.approx(Lexicon.of(toy.table).scale, rel=0.01)


def test_rows_of_ordinary_variety_are_all_usable():
    assert Table.of(KEYS, VECTORS * np.geomspace(0.01, 1, len(KEYS))[:, None]).usable_rows.all()
