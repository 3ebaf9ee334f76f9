"""Whether a list of strings is one of paths or one of texts."""

import pytest

from oov_vectors.errors import InputError
from oov_vectors.text.corpus import Corpus


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("some words\n")
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))


def read(source):
    return list(Corpus(source, tokenised=True).sentences("xx"))


def test_a_misspelt_path_does_not_turn_the_others_into_texts():
    with pytest.raises(InputError, match=r"no corpus files at b\.txt"):
        read(["a.txt", "b.txt"])


def test_a_listed_path_may_start_at_home():
    assert read(["~/a.txt"]) == [["some", "words"]]


@pytest.mark.parametrize("texts", [["a.txt", "is a file"], ["熊猫吃竹子", ".", "*"]])
def test_texts_that_happen_to_name_something_stay_texts(texts):
    assert read(texts) == [text.split() for text in texts]
