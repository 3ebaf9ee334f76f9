import shutil

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from tiny_bert import save_tiny_bert

import oov_vectors
from oov_vectors.tables.read import read_table
from oov_vectors_cli import main


@pytest.fixture
def augment(model_folder, tmp_path, monkeypatch, capsys):
    """Run the command beside a copy of the model, and return its exit status and all it said."""
    shutil.copytree(model_folder, tmp_path / "model")
    monkeypatch.chdir(tmp_path)

    def run(options, words=()):
        (tmp_path / "words.txt").write_text("\n".join(words))
        with pytest.raises(SystemExit) as ending:
            main(["augment", "model", *options.split(), *(["--words", "words.txt"] * bool(words))])
        return ending.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def unseen(toy):
    return list(toy.unseen)[:3]


def test_listed_words_follow_the_table_once_each(augment, toy, imputer, unseen):
    status, said = augment("--out new.kv", [*unseen, "apple", *unseen])
    assert (status, said) == (0, f"Wrote new.kv, with {len(toy.table)} old words and 3 new.\n")
    vectors = KeyedVectors.load("new.kv")
    assert vectors.index_to_key == [*toy.table.keys, *unseen]
    expected = imputer.impute(unseen, correct_typos=False).astype(np.float16)
    np.testing.assert_array_equal(vectors[unseen], expected)


def test_a_corpus_gives_its_repeated_words_with_their_context(augment, toy, tmp_path):
    rng = np.random.default_rng(0)
    sentences = [toy.sentence(2, rng, around=word) for word in ["0x0x"] * 8 + ["once"]]
    (tmp_path / "notes.txt").write_text("\n".join(map(" ".join, sentences)))
    assert augment("--corpus notes.txt --tokenised --out new --format spacy")[0] == 0
    vocab = spacy.load("new").vocab
    assert toy.cosines(vocab["0x0x"].vector, toy.topic_vectors + 1).argmax() == 2
    assert not vocab.has_vector("once")


def test_a_key_that_the_format_cannot_hold_is_named(augment, toy, unseen):
    _, said = augment("--out new.bin", [unseen[0], " ".join(unseen[1:])])
    assert f"'New York', '{unseen[1]} {unseen[2]}'" in said
    assert f"{len(toy.table) - 1} old words and 1 new" in said
    assert KeyedVectors.load_word2vec_format("new.bin", binary=True).index_to_key[-1] == unseen[0]


@pytest.mark.parametrize("options", ["", "--format gensim --overwrite"])
def test_the_models_own_export_grows(augment, toy, unseen, options):
    for words in (unseen[:2], unseen[:0:-1]):
        assert augment(f"--out model/vectors.kv {options}", words)[0] == 0
    assert read_table("model/vectors.kv").keys == [*toy.table.keys, *unseen]


@pytest.mark.parametrize("option", ["--encoding", "--text-encoding"])
def test_a_word_list_in_a_legacy_encoding(augment, tmp_path, option):
    (tmp_path / "legacy.txt").write_bytes("cafés".encode("cp1252"))
    assert "--text-encoding" in augment("--out new.kv --words legacy.txt")[1]
    assert augment(f"--out new.kv --words legacy.txt {option} cp1252")[0] == 0
    assert read_table("new.kv").keys[-1] == "cafés"


def test_another_file_is_replaced_only_on_request(augment, unseen, tmp_path):
    (tmp_path / "mine.txt").write_text("precious")
    status, said = augment("--out mine.txt", unseen)
    assert (status, (tmp_path / "mine.txt").read_text()) == (1, "precious")
    assert "--overwrite" in said
    assert augment("--out mine.txt --overwrite", unseen)[0] == 0
    assert read_table("mine.txt").keys[-3:] == unseen


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out new.csv --words missing.txt", "does not imply a format"),
        ("--out new.kv --words missing.txt", "Cannot read missing.txt"),
        ("--out model --format spacy --overwrite --words missing.txt", "more than a table"),
        ("--out new --format transformers --words missing.txt", "--transformer hf:NAME"),
    ],
)
def test_failures_are_one_line(augment, options, message):
    status, said = augment(options)
    assert (status, said.count("\n")) == (1, 1)
    assert message in said


def test_a_transformer_gets_the_words_as_tokens(augment, toy, unseen, tmp_path):
    transformers = pytest.importorskip("transformers")
    oov_vectors.fit(save_tiny_bert(toy, tmp_path / "bert"), model="neighbours").save("model")
    status, said = augment("--transformer bert --out new", unseen)
    assert status == 0
    assert "Wrote new, with 3 new tokens." in said
    assert transformers.AutoTokenizer.from_pretrained("new").tokenize(" ".join(unseen)) == unseen
