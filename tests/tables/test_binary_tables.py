import gzip
import struct

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from oov_vectors.errors import TableError
from oov_vectors.tables.read import read_table

KEYS = ["the", "café", "слово"]
VECTORS = np.random.default_rng(0).normal(size=(3, 4)).astype("<f4")


def word2vec(header=b"3 4\n", row_end=b"\n", encoding="utf-8"):
    return header + b"".join(
        key.encode(encoding, "replace") + b" " + row.tobytes() + row_end
        for key, row in zip(KEYS, VECTORS, strict=True)
    )


@pytest.fixture
def table_of(tmp_path):
    def read(content, **options):
        (tmp_path / "table.txt").write_bytes(content)
        return read_table(tmp_path / "table.txt", **options)

    return read


@pytest.fixture(scope="module")
def fasttext(tmp_path_factory):
    """A trained model, and the bytes of its ``.bin`` file."""
    sentences = [KEYS * 3, ["the", "a", "unbelievable"]] * 5
    model = FastText(sentences, vector_size=5, min_count=1, bucket=50, min_n=1, max_n=4, workers=1)
    path = tmp_path_factory.mktemp("fasttext") / "model.bin"
    save_facebook_model(model, str(path))
    return model.wv, path.read_bytes()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("row_end", [b"", b"\n"])
def test_word2vec_rows_are_read_with_or_without_newlines(table_of, pack, row_end):
    table = table_of(pack(word2vec(row_end=row_end)))
    assert table.keys == KEYS
    np.testing.assert_array_equal(table.vectors, VECTORS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (word2vec()[:-5], f"byte {len(word2vec()) - 5}: the file ends before"),
        (word2vec(b"4 4\n"), f"byte {len(word2vec())}: the file ends before"),
        (word2vec(b"2 4\n"), "byte 47: the header promises 2 rows, but more follows"),
        (word2vec(b"999999999999 4\n"), "more than this machine's memory"),
        (word2vec(encoding="cp1252"), "byte 24: .*--encoding"),
        (b"1 4\n" + bytes(200_000), "byte 4: the key is over the limit"),
        (b"\x89PNG" + bytes(range(256)), "not a vector table in a known format"),
    ],
    ids=["cut", "overstated", "understated", "huge", "legacy", "no key", "noise"],
)
def test_word2vec_faults_name_their_byte(table_of, content, message):
    with pytest.raises(TableError, match=message):
        table_of(content)


def test_word2vec_takes_an_encoding_and_a_limit(table_of):
    assert table_of(word2vec(encoding="cp1252")[:-5], encoding="cp1252", limit=2).keys == KEYS[:2]


@pytest.mark.parametrize("table_format", ["word2vec", "word2vec-binary", "fasttext", "gensim"])
def test_a_wrongly_named_format_is_refused(table_of, table_format):
    with pytest.raises(TableError):
        table_of(b"the 0.5 1.5\n", table_format=table_format)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_fasttext_words_include_their_ngrams(table_of, fasttext, pack):
    vectors, content = fasttext
    table = table_of(pack(content))
    assert table.keys == vectors.index_to_key
    np.testing.assert_allclose(table.vectors, vectors.vectors, atol=1e-6)
    assert table.counts[0] == 20


def test_the_oldest_fasttext_layout_is_read(table_of, fasttext):
    vectors, content = fasttext
    # It lacks the magic number, the version, the pruning index and the quantisation flag.
    matrix = content.index(struct.pack("<2q", len(vectors) + 50, 5))
    table = table_of(content[8:84] + content[92 : matrix - 1] + content[matrix:], limit=3)
    np.testing.assert_allclose(table.vectors, vectors.vectors[:3], atol=1e-6)


def test_quantised_and_cut_off_fasttext_models_are_refused(table_of, fasttext):
    vectors, content = fasttext
    matrix = content.index(struct.pack("<2q", len(vectors) + 50, 5))
    with pytest.raises(TableError, match="quantised"):
        table_of(content[: matrix - 1] + b"\1" + content[matrix:])
    with pytest.raises(TableError, match=f"byte {matrix + 99}: the file ends"):
        table_of(content[: matrix + 99])


@pytest.mark.parametrize("position", [0, 10, 19])
@pytest.mark.parametrize("key", [" ", "  ", " a", "New York", "big red", "a b c d", "à côté", "\n"])
def test_keys_with_spaces_that_gensim_wrote_keep_their_rows(tmp_path, key, position):
    keys = [key if n == position else f"word{n}" for n in range(20)]
    saved = KeyedVectors(25)
    saved.add_vectors(keys, np.random.default_rng(0).normal(size=(20, 25)))
    saved.save_word2vec_format(str(tmp_path / "table.bin"), binary=True)
    table = read_table(tmp_path / "table.bin")
    assert table.keys == keys
    np.testing.assert_array_equal(table.vectors, saved.vectors)


def test_values_that_look_like_words_stay_values(table_of):
    row = b"ab ?" * 4
    assert table_of(b"2 4\na " + row + b"b " + VECTORS[0].tobytes()).vectors[0].tobytes() == row


def test_a_key_cut_in_mid_character_is_left_out(table_of, caplog):
    table = table_of(word2vec().replace("café".encode(), ("語" * 40).encode()[:98]))
    assert table.keys == ["the", "слово"]
    np.testing.assert_array_equal(table.vectors, VECTORS[::2])
    assert "1 row whose key is cut off in mid-character" in caplog.text


@pytest.mark.parametrize("odd", [b"abc " + bytes(12), b"\x80\xae\x8cT" * 4])
def test_odd_values_are_not_taken_for_a_key_where_newlines_end_the_rows(table_of, odd):
    plain = b"\0\0\x80?" * 4
    table = table_of(b"2 4\na " + odd + b"\nb\x3f\x3f " + plain + b"\n")
    assert (table.keys, table.vectors.tobytes()) == (["a", "b??"], odd + plain)
