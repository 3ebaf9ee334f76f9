import pytest

from oov_vectors._util.limits import MAX_KEY_LENGTH
from oov_vectors.errors import InputError
from oov_vectors.text.wordlists import read_words


@pytest.fixture
def words_of(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "words.txt").write_bytes(text.encode(encoding))
        return read_words(tmp_path / "words.txt")

    return read


def test_words_are_trimmed_distinct_and_in_order(words_of):
    text = " zebra \r\n\r\n#tag\r\nnew york\r\nzebra\r\n\ufeffroute 66\r\nZebra"
    assert words_of(text, "utf-16") == ["zebra", "#tag", "new york", "route 66", "Zebra"]


def test_columns_after_a_tab_are_ignored(words_of):
    assert words_of("route 66\t5\nweb 2\t4\nwindows 10\t\n") == ["route 66", "web 2", "windows 10"]


@pytest.mark.parametrize("separator", [" ", ",", ";"])
def test_counts_on_every_line_are_dropped_with_a_notice(words_of, separator, caplog):
    assert words_of("cat|30\ndog|20\n7|10\n".replace("|", separator)) == ["cat", "dog", "7"]
    assert "a word and its count" in caplog.text


def test_a_list_without_words_is_refused(words_of):
    with pytest.raises(InputError, match="has no words"):
        words_of("\n  \n")


def test_a_word_past_the_limit_names_its_line(words_of):
    with pytest.raises(InputError, match="line 2: the word is over the limit"):
        words_of("a\n" + "b" * (MAX_KEY_LENGTH + 1))
