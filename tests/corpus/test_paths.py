"""Whether a list of strings is one of paths or one of texts."""

import sys
import zipfile

import pytest

from oov_vectors.corpus.documents import Corpus
from oov_vectors.errors import InputError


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


@pytest.mark.parametrize("paths", [["b.txt", "c.txt"], ["notes/"], ["my notes/b.jsonl.gz"]])
def test_paths_that_are_all_missing_are_not_texts(paths):
    with pytest.raises(InputError, match="no corpus files"):
        read(paths)


@pytest.mark.parametrize("source", [".", "*"])
def test_what_a_folder_holds_besides_text_is_skipped_and_named(tmp_path, caplog, source):
    (tmp_path / "Thumbs.db").write_bytes(bytes(100))
    (tmp_path / "photo.png").write_bytes(b"\x89PNG" + bytes(100))
    (tmp_path / "desktop.ini").write_text("[.ShellClassInfo]\n")
    assert read(source) == [["some", "words"]]
    assert "'Thumbs.db', 'desktop.ini', 'photo.png'" in caplog.text


def test_documents_and_side_files_do_not_stop_a_folder(tmp_path, caplog):
    for name in ("b.docx", "~WRL0001.tmp"):
        with zipfile.ZipFile(tmp_path / name, "w") as document:
            document.writestr("[Content_Types].xml", "<Types/>")
            document.writestr("word/document.xml", "<w:t>hidden</w:t>")
    (tmp_path / "part-0.json").write_text('{"text": "more"}')
    (tmp_path / "_committed_1").write_text('{"added": ["part-0.json"]}')
    (tmp_path / "dataset_info.json").write_text('{"features": {"text": "string"}}')
    (tmp_path / "index.csv").write_text("file,year\na.txt,2020\n")
    assert read(".") == [["some", "words"], ["more"]]
    assert "'_committed_1', 'b.docx', 'dataset_info.json', 'index.csv', '~WRL" in caplog.text


def test_a_text_is_not_taken_for_a_tar(tmp_path):
    (tmp_path / "a.txt").write_text("x" * 255 + " mustard" + " seed" * 100)
    assert read(".")[0][1:3] == ["mustard", "seed"]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges there")
def test_linked_folders_are_read_once(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "up").symlink_to(tmp_path)
    assert read("notes") == [["some", "words"]]


@pytest.mark.parametrize("missing", ["notes.md", "notes", "données/été"])
def test_a_missing_file_of_any_name_is_not_a_text_beside_one_that_exists(missing):
    with pytest.raises(InputError, match="no corpus files"):
        read(["a.txt", missing])
