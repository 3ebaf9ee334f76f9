import json
import re
import subprocess
import sys

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors

import oov_vectors
from oov_vectors.errors import TableError
from oov_vectors.tables.write import write_table
from oov_vectors_cli import main

FIT = "fit table.txt --model neighbours --out model"


@pytest.fixture
def run(keyed_vectors, tmp_path, monkeypatch, capsys):
    """Run a command beside the toy table; give its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    keyed_vectors.save_word2vec_format("table.txt")

    def run(line, *more):
        with pytest.raises(SystemExit) as ending:
            main([*line.split(), *map(str, more)])
        return ending.value.code, *capsys.readouterr()

    return run


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_fit_writes_a_folder_for_gensim_spacy_and_python(run, toy, tmp_path):
    listed, common, rare = list(toy.unseen)[:3]
    (tmp_path / "words.txt").write_text(f"{listed}\napple\n")
    lines = [" ".join(sentence) for sentence in toy.corpus]
    (tmp_path / "notes.txt").write_text("\n".join([*lines, f"{common} of {common} {rare}"]))
    status, out, _ = run(f"{FIT} --words words.txt --corpus notes.txt")
    assert status == 0
    for expected in ("held-out words", "à la carte", "2 new rows", "n-grams"):
        assert expected in out

    imputer, vectors = oov_vectors.load("model"), KeyedVectors.load("model/vectors.kv")
    assert vectors.index_to_key == [*toy.table.keys, listed, common]
    assert vectors.vectors[:-2].tobytes() == toy.table.vectors.tobytes()
    for vector in (vectors[listed], spacy.load("model/pipeline")(listed)[0].vector):
        np.testing.assert_allclose(vector, imputer.impute([listed])[0], atol=1e-5)
    assert json.loads((tmp_path / "model/report.json").read_text()) == imputer.report
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["model"]


def test_fit_says_when_it_added_nothing_and_its_remedy_works(run, tmp_path, toy):
    out = run(f"{FIT} --no-spacy")[1]
    assert "remembers no words yet" in out
    assert not (tmp_path / "model/pipeline").exists()
    word = next(iter(toy.unseen))
    (tmp_path / "PATH").write_text(f"the {word} is a {word}")
    [remedy] = [line for line in out.splitlines() if "oov-vectors learn" in line]
    assert run(remedy.replace("oov-vectors", ""))[0] == 0
    assert word in KeyedVectors.load("model/vectors.kv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit absent.txt --out new", "absent.txt"),
        ("fit mine/notes.txt --out new", "notes.txt"),
        (FIT, "Add --overwrite"),
        ("fit table.txt --out mine --overwrite", "is not a model"),
        ("fit table.txt --out table.txt --overwrite", "is a file"),
        ("fit table.txt --out table.txt/new", "Cannot write"),
        ("fit table.txt --out new --words absent.txt", "absent.txt"),
        ("fit table.txt --out new --corpus absent", "no corpus files"),
        ("fit table.txt --out new --config table.txt", "Cannot read settings"),
        ("fit table.txt --out stopped", "--resume"),
        ("impute mine word", "not a model folder"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(run, imputer, tmp_path, line, message):
    imputer.save("model")
    for name in ("mine/notes.txt", "stopped.checkpoints/spelling.checkpoint"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("these are my notes\n")
    before = snapshot(tmp_path)
    status, out, err = run(line)
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert message in err
    assert snapshot(tmp_path) == before


def test_a_language_with_no_tokeniser_is_refused_before_the_fit(run, tmp_path, toy):
    write_table(toy.table, "foreign", table_format="spacy")
    (tmp_path / "foreign/meta.json").write_text('{"lang": "zz"}')
    line = "fit foreign --model neighbours --out model"
    status, _, err = run(line)
    assert (status, len(err.splitlines())) == (1, 1)
    assert "cannot tokenise the language 'zz'" in err
    assert run(f"{line} --lang xx")[0] == 0


def test_verbose_lets_the_traceback_through(run):
    with pytest.raises(TableError):
        main(["fit", "absent.txt", "--out", "new", "--verbose"])


def test_overwrite_replaces_a_model_but_no_other_file(run, imputer, tmp_path):
    imputer.save("model")
    for name in ("notes.txt", "vectors.kv.backup"):
        (mine := tmp_path / "model" / name).write_text("mine")
        assert name in run(f"{FIT} --overwrite")[2]
        mine.unlink()
    (tmp_path / "model/vectors.kv.vectors.npy").touch()
    assert run(f"{FIT} --overwrite --no-gensim --no-spacy --seed 5")[0] == 0
    assert oov_vectors.load("model").report["seed"] == 5


def test_a_full_disk_leaves_the_earlier_model_whole(run, imputer, tmp_path, monkeypatch):
    def fill_disk(*_):
        raise OSError(28, "No space left on device")

    imputer.save("model")
    before = snapshot(tmp_path)
    monkeypatch.setattr("oov_vectors.exporting.write_pipeline", fill_disk)
    status, _, err = run(f"{FIT} --overwrite")
    assert (status, "No space left" in err) == (1, True)
    assert snapshot(tmp_path) == before


def test_impute_shows_neighbours_and_reasons(run, model_folder, toy):
    word, sentence = next(iter(toy.unseen)), " ".join(toy.corpus[0])
    out = run("impute --explain", model_folder, word, "APPLE", "😀")[1]
    assert f"words weighed: {toy.stems[0]}" in out
    assert "differs from Apple only by case" in out
    assert "😀: no vector" in out
    [answer] = json.loads(
        run("impute --json --explain", model_folder, word, "--context", sentence)[1]
    )
    assert answer["neighbours"][0]["text"].startswith(toy.stems[0])
    assert answer["explanation"]["sentences"][0]["text"] == sentence
    assert len(answer["vector"]) == toy.table.width


def test_a_sentence_goes_to_the_word_that_it_holds_whole(run, model_folder):
    out = run("impute --json --explain", model_folder, "zap", "zapper", "--context", "the zapper")
    assert [len(answer["explanation"]["sentences"]) for answer in json.loads(out[1])] == [0, 1]


def test_one_file_is_scored_both_as_pairs_and_as_rare_words(run, model_folder, tmp_path):
    (tmp_path / "context").mkdir()
    (tmp_path / "context/zap.txt").write_bytes("the café zap".encode("cp1252"))
    (tmp_path / "crw.txt").write_bytes("café zap 1\nthe zap 2\n".encode("cp1252"))
    command = "evaluate --similarity crw.txt --crw crw.txt --encoding cp1252 --json"
    as_pairs, as_rare_words = json.loads(run(command, model_folder)[1]).values()
    assert "spearman" in as_pairs
    assert "spearman_by_contexts" in as_rare_words


def test_users_words_are_printed_literally(run, model_folder):
    out = run("impute", model_folder, "[bold]apple\x1b[2J\n\udcff")[1]
    assert out.startswith("[bold]apple\\x1b[2J\\n\\udcff: ")


def test_coverage_tells_case_from_truly_unknown_words(run, tmp_path):
    (tmp_path / "notes.txt").write_text("The zap of the zap is a zip.")
    found = json.loads(run("coverage table.txt notes.txt --json")[1])
    assert found == {
        "tokens": {"total": 9, "unknown": 4, "variants": 1, "shared": 0},
        "types": {"total": 8, "unknown": 3, "variants": 1, "shared": 0},
        "commonest": [{"word": "zap", "count": 2}, {"word": "zip", "count": 1}],
    }
    assert "4 (44.4%)" in run("coverage table.txt notes.txt")[1]


def test_coverage_counts_a_models_remembered_words_as_covered(run, imputer, tmp_path):
    imputer.learn(glossary=["zap"]).save(tmp_path / "model")
    (tmp_path / "notes.jsonl").write_text('{"title": "Zap", "text": "the zap is a zip"}')
    command = "coverage model notes.jsonl --text-field title --text-field text"
    found = json.loads(run(command, "--json")[1])
    counts = {"total": 6, "remembered": 2, "unknown": 1, "variants": 0, "shared": 0}
    assert found["tokens"] == counts
    assert found["commonest"] == [{"word": "zip", "count": 1}]
    assert re.search(r"remembered +2 \(33.3%\)", run(command)[1])


def test_the_remedy_for_a_legacy_corpus_leaves_the_tables_keys_alone(run, tmp_path):
    (tmp_path / "notes.txt").write_bytes("the café".encode("cp1252"))
    command = "coverage table.txt notes.txt --json"
    [option] = re.findall(r"--\S*encoding", run(command)[2])
    assert json.loads(run(command, option, "cp1252")[1])["tokens"]["unknown"] == 0


@pytest.mark.parametrize(
    ("modules", "forbidden"),
    [
        ("oov_vectors, oov_vectors_cli", "numpy torch gensim spacy"),
        ("oov_vectors.models.fusion.model, oov_vectors.models.subatt.model", "gensim spacy"),
    ],
)
def test_imports_stay_light(tmp_path, modules, forbidden):
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert not set(loaded.split()) & set(forbidden.split())


def test_impute_says_how_a_word_was_read(run, model_folder, toy):
    first, second = toy.stems[:2]
    typo = first[:2] + first[1:]
    out = run("impute --explain", model_folder, typo, f"{first}_{second}")[1]
    assert f"read as a typo for: {first}\n" in out
    assert re.search(f"read as the words: {first} \\d+%, {second} \\d+%", out)
    assert "read as" not in run("impute --explain --no-correct-typos", model_folder, typo)[1]
    assert f"{first}: imputed" in run("impute --explain --ignore-known", model_folder, first)[1]


def test_unsure_rows_are_left_out_and_the_others_keep_their_confidence(run, tmp_path, toy):
    first, second, *_ = toy.unseen
    (tmp_path / "words.txt").write_text(f"{first}\nqxjwhy\n")
    (tmp_path / "more.txt").write_text(second)
    assert (
        "'qxjwhy': the confidence is below"
        in run(f"{FIT} --words words.txt --min-confidence 0.5")[2]
    )
    run("augment model --words more.txt --out model/vectors.kv --min-confidence 0.5")
    vectors = KeyedVectors.load("model/vectors.kv")
    kept = [vectors.get_vecattr(word, "confidence") for word in vectors.index_to_key[-3:]]
    literal = oov_vectors.load("model").confidence([first, second], correct_typos=False)
    np.testing.assert_allclose(kept, [1, *literal], atol=1e-5)


def test_a_term_that_the_tokeniser_splits_gets_its_sentences(run, model_folder, tmp_path, toy):
    terms = ["qxj-why", "whyq xjq wjx"]
    rng = np.random.default_rng(0)
    sentences = [toy.sentence(n, rng, term) for n, term in enumerate(terms) for _ in range(3)]
    (tmp_path / "words.txt").write_text("\n".join(terms))
    (tmp_path / "notes.txt").write_text("\n".join(map(" ".join, [*toy.corpus[:9], *sentences])))
    run("augment --words words.txt --corpus notes.txt --out new.kv", model_folder)
    found = KeyedVectors.load("new.kv")[terms]
    assert toy.cosines(found[:, None], toy.topic_vectors + 1).argmax(1).tolist() == [0, 1]


def test_the_report_shows_the_corpuss_commonest_unknown_words(run, tmp_path, toy):
    word = next(iter(toy.unseen))
    (tmp_path / "notes.txt").write_text(
        "\n".join(map(" ".join, [*toy.corpus[:50], ["of", word] * 3]))
    )
    run(f"{FIT} --corpus notes.txt --no-spacy")
    page = (tmp_path / "model/report.html").read_text("utf-8")
    assert re.search(f'{word}</bdi><td class="n">3<.*{toy.stems[0]}', page)
