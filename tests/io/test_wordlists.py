import pytest

from oov_vectors._util.limits import MAX_KEY_LENGTH
from oov_vectors.errors import InputError
from oov_vectors.io.wordlists import read_words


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


@pytest.mark.parametrize(
    "text",
    [
        "word,count\ncovfefe,12\nrizz,7\n",
        "New words,\n,\nword,count\ncovfefe,12\nrizz,7\n",
        "word,note\ncovfefe,a\tb\nrizz,c\n",
        "count;term\n12;covfefe\n7;rizz\n",
        "Wort\tAnzahl\ncovfefe\t12\nrizz\t7\n",
        "word count\ncovfefe 12\nrizz 7\n",
        "note,word\nodd,covfefe\nnew,rizz\n",
        ",term\n0,covfefe\n1,rizz\n",
        ",0\n0,covfefe\n1,rizz\n",
        "\tterm\n0\tcovfefe\n1\trizz\n",
        '"x"\n"1"\t"covfefe"\n"2"\t"rizz"\n',
        '"covfefe"\n"rizz"\n',
        "covfefe,\nrizz,\n",
        '"covfefe",\n"rizz"\n',
        "covfefe\nrizz,\n",
        "covfefe,12\nrizz,7\n",
        "     12 covfefe\n      7 rizz\n",
        "12 covfefe\n7 rizz\n1 rizz\n",
    ],
)
def test_only_the_words_are_taken(words_of, text):
    assert words_of(text) == ["covfefe", "rizz"]


@pytest.mark.parametrize(
    "words",
    [['"', "rizz", '"a"'], ["1,000", "2,500"], ["Washington, D.C.", ",", "rizz", "7 up"], ["word"]],
)
def test_words_that_look_like_csv_stay_whole(words_of, words):
    assert words_of("\n".join(words)) == words


def test_a_line_of_several_words_is_refused_with_remedies_that_work(words_of):
    with pytest.raises(InputError, match="one phrase or several words"):
        words_of("Paris, Texas\n")
    assert words_of('"Paris, Texas"\n') == words_of("Paris, Texas\t\n") == ["Paris, Texas"]


def test_a_json_list_is_read(tmp_path):
    (tmp_path / "words.json").write_text('[\n "covfefe",\n "rizz"\n]')
    assert read_words(tmp_path / "words.json") == ["covfefe", "rizz"]
