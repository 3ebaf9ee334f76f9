import os
import pickletools
import sys
from dataclasses import replace

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from oov_vectors.errors import OutputError, SettingsError, TableError
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table

ROWS = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
TABLE = Table(["the", "The", "café", "a\xa0b"], ROWS[:3], np.array([2, 2, 0, 1]), lang="sv")
NEW = Table.of(["new", "the"], ROWS[[3, 0]])
KEYS, VECTORS = [*TABLE.keys, "new"], ROWS[[2, 2, 0, 1, 3]]

GENSIM_READERS = {
    "out.kv": KeyedVectors.load,
    "out.kv.gz": KeyedVectors.load,
    "out.txt": KeyedVectors.load_word2vec_format,
    "out.vec.gz": KeyedVectors.load_word2vec_format,
    "out.bin": lambda path: KeyedVectors.load_word2vec_format(path, binary=True),
    "out.glove": lambda path: KeyedVectors.load_word2vec_format(path, no_header=True),
}


def large_table(n_rows, value):
    """Large enough for gensim to keep its array in a side file."""
    return Table.of(map(str, range(n_rows)), np.full((n_rows, 2**15), value, np.float16))


@st.composite
def tables(draw):
    letters = st.characters(codec="utf-8", exclude_characters=" \t\r\n\ufeff")
    key = st.text(letters, min_size=1, max_size=6) | st.sampled_from(["1", "2.5", "nan", "1,5"])
    keys = draw(st.lists(key, min_size=1, max_size=6, unique=True))
    shape = len(keys), draw(st.integers(2, 5))
    return Table.of(keys, draw(arrays(np.float32, shape, elements=st.floats(width=32))))


@pytest.mark.parametrize("name", ["out.kv", "out.txt", "out.bin", "out.glove.xz"])
@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(table=tables())
def test_any_table_survives_a_round_trip(tmp_path_factory, name, table):
    path = tmp_path_factory.getbasetemp() / name
    write_table(table, path)
    # A few binary values may all be printable, and then the content cannot show the format.
    copy = read_table(path, table_format="word2vec-binary" if name == "out.bin" else None)
    assert copy.keys == table.keys
    np.testing.assert_array_equal(copy.vectors, table.vectors, strict=True)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("name", ["out.txt", "out.bin", "out.glove.gz"])
def test_damage_anywhere_gives_a_table_or_a_one_line_refusal(tmp_path, name):
    write_table(TABLE, tmp_path / name)
    whole, refusals = (tmp_path / name).read_bytes(), []
    for position in range(len(whole)):
        for ending in (b"", b"\xff" + whole[position + 1 :], b" " + whole[position:]):
            (tmp_path / name).write_bytes(whole[:position] + ending)
            try:
                read_table(tmp_path / name)
            except TableError as error:
                refusals.append(str(error))
    assert len(refusals) > len(whole)
    assert all(name in refusal and "\n" not in refusal for refusal in refusals)


@pytest.mark.parametrize("name", GENSIM_READERS)
def test_gensim_reads_back_the_old_rows_and_each_new_one_once(tmp_path, name):
    write_table(TABLE.extended(NEW), tmp_path / name)
    vectors = GENSIM_READERS[name](str(tmp_path / name))
    assert vectors.index_to_key == KEYS
    np.testing.assert_array_equal(vectors.vectors, VECTORS)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_spacy_reads_back_the_rows_still_shared(tmp_path):
    for _ in range(2):  # the second replaces the first
        write_table(TABLE.extended(NEW), tmp_path / "out", table_format="spacy")
    nlp = spacy.load(tmp_path / "out")
    assert (nlp.lang, nlp.vocab.vectors.shape) == ("sv", (4, 3))
    np.testing.assert_array_equal([nlp.vocab[key].vector for key in KEYS], VECTORS)


def test_a_kv_file_does_not_name_this_package(tmp_path):
    write_table(TABLE.extended(NEW), tmp_path / "out.kv")
    names = [argument for _, argument, _ in pickletools.genops((tmp_path / "out.kv").read_bytes())]
    assert "gensim.models.keyedvectors" in names
    assert not any("oov" in name for name in names if isinstance(name, str))


def test_real_counts_are_kept(tmp_path):
    write_table(replace(TABLE, counts=np.array([90, 7, 5, 5])).extended(NEW), tmp_path / "out.kv")
    assert read_table(tmp_path / "out.kv").counts.tolist() == [90, 7, 5, 5, 1]


@pytest.mark.parametrize(
    ("table_format", "kept"),
    [
        ("gensim", ["New York", "a\nb", "\ud800", "plain"]),
        ("spacy", ["New York", "a\nb", "plain"]),
        ("word2vec", ["plain"]),
        ("word2vec-binary", ["plain"]),
        ("glove", ["plain"]),
    ],
)
def test_keys_that_a_format_cannot_hold_are_named(tmp_path, caplog, table_format, kept):
    table = Table.of(["New York", "a\nb", "\ud800", "plain"], ROWS)
    write_table(table, tmp_path / "out", table_format=table_format)
    copy = read_table(tmp_path / "out")
    assert copy.keys == kept
    np.testing.assert_array_equal(copy.lookup(kept), table.lookup(kept))
    assert [key for key in table.keys if repr(key) not in caplog.text] == kept


def test_writing_over_a_mapped_table_destroys_nothing(tmp_path):
    path = tmp_path / "out.kv"
    write_table(large_table(320, 1), path)
    mapped = KeyedVectors.load(str(path), mmap="r")
    assert isinstance(mapped.vectors, np.memmap)
    write_table(read_table(mapped).extended(Table.of(["new"], np.full((1, 2**15), 2.0))), path)
    assert mapped.vectors[:, 0].tolist() == [1] * 320
    assert KeyedVectors.load(str(path), mmap="r").vectors[:, 0].tolist() == [1] * 320 + [2]
    write_table(TABLE, path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_kv_and_its_side_file_match_before_every_rename(tmp_path):
    path, states = tmp_path / "out.kv", []

    def look_before_renames(frame, event, function):
        if event == "c_call" and function in (os.rename, os.replace):
            vectors = KeyedVectors.load(str(path))
            states.append((len(vectors), len(vectors.vectors), vectors.vectors[0, 0]))

    write_table(large_table(320, 1), path)
    sys.setprofile(look_before_renames)
    try:
        write_table(large_table(321, 2), path)
    finally:
        sys.setprofile(None)
    assert set(states) == {(320, 320, 1), (321, 321, 2)}


@pytest.mark.parametrize("table_format", ["gensim", "glove", "spacy"])
def test_someone_elses_pipeline_is_never_replaced(tmp_path, table_format):
    spacy.blank("en").to_disk(tmp_path / "theirs")
    with pytest.raises(OutputError, match="theirs"):
        write_table(TABLE, tmp_path / "theirs", table_format=table_format)
    assert spacy.load(tmp_path / "theirs").lang == "en"


def test_a_written_pipeline_that_gained_a_file_is_not_replaced(tmp_path):
    write_table(TABLE, tmp_path / "out", table_format="spacy")
    (tmp_path / "out" / "notes.txt").touch()
    with pytest.raises(OutputError, match="more than a table"):
        write_table(TABLE, tmp_path / "out", table_format="spacy")


@pytest.mark.parametrize("table_format", [None, "fasttext", "csv"])
def test_an_unknown_format_lists_the_choices(tmp_path, table_format):
    with pytest.raises(SettingsError, match="word2vec-binary"):
        write_table(TABLE, tmp_path / "out.csv", table_format=table_format)
