"""``learn`` and ``forget`` on a whole model folder."""

import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from string import ascii_letters, ascii_lowercase, ascii_uppercase

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors

import oov_vectors
from oov_vectors.errors import OutputError
from oov_vectors.updating import update
from oov_vectors_cli.app import main


@pytest.fixture(scope="module")
def exported(imputer, tmp_path_factory):
    oov_vectors.export(imputer.forget(), folder := tmp_path_factory.mktemp("exported") / "model")
    return folder


@pytest.fixture
def run(exported, toy, tmp_path, monkeypatch, capsys):
    """Run a command beside a model and two months' notes; give its exit status and all it said."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(exported, "model")
    rng = np.random.default_rng(0)
    for name, words in {"may": ["zorblax"] * 3 + ["hapaxword"], "june": ["quuxly"] * 3}.items():
        Path(name).write_text("\n".join(" ".join([*toy.sentence(0, rng, w), ";"]) for w in words))

    def run(line):
        with pytest.raises(SystemExit) as ending:
            main([*line.split(), *["--workers", "1"] * ("--corpus" in line)])
        return ending.value.code, "".join(capsys.readouterr())

    return run


def files_with(text):
    files = (path for path in Path("model").rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes().lower()]


def added_rows(toy):
    return KeyedVectors.load("model/vectors.kv").index_to_key[len(toy.table) :]


def test_a_glossarys_columns_can_be_named(run):
    Path("terms.csv").write_text("Sinn,Kurz,Wer\nthe apple,zorblax,nobodyx\n")
    assert (
        run("learn model --glossary terms.csv --term-column Kurz --definition-column Sinn")[0] == 0
    )
    assert oov_vectors.load("model").memory.glossary == {"zorblax": ["the apple"]}


def test_each_month_adds_to_the_model_and_all_its_exports(run, toy):
    Path("more.txt").write_text("qxjwhy")
    Path("terms.csv").write_text("term,definition\nzorblax,<b>apple</b> pie\n")
    run("augment model --words more.txt --out model/vectors.kv")
    run("learn model --corpus may --glossary terms.csv")
    status, said = run("learn model --corpus june")
    assert status == 0
    assert "model remembers 2 words, 1 of them new." in said
    assert "No row" not in said
    assert added_rows(toy) == ["qxjwhy", "zorblax", "quuxly"]
    words = ["zorblax", "quuxly"]
    expected = oov_vectors.load("model").impute(words)
    np.testing.assert_array_equal(KeyedVectors.load("model/vectors.kv")[words], expected)
    doc = spacy.load("model/pipeline")("zorblax quuxly")
    np.testing.assert_array_equal([token.vector for token in doc], expected)
    page = Path("model/report.html").read_text("utf-8")
    assert page.index("<b>98.4%</b>") < page.index("&lt;b&gt;apple") < page.index("How well")
    assert "remembered from 3 occurrences, as <b>" in run("impute model --words terms.csv")[1]


def test_no_file_has_a_rare_word_a_sentence_or_a_forgotten_word(run, toy):
    run("learn model --corpus may --corpus june")
    assert not files_with("hapaxword")
    assert not files_with(Path("may").read_text()[:20])
    assert len(files_with("zorblax")) == 4
    assert run("forget model Zorblax")[1] == (
        "model has forgotten 1 word, and remembers 1.\n  Forgotten: 'zorblax'\n"
    )
    assert not files_with("zorblax")
    assert added_rows(toy) == ["quuxly"]
    run("forget model")
    assert not files_with("quuxly")


def made_up_secrets(rng):
    """Each with the stretches of it that would give it away."""

    def some(alphabet, n):
        return "".join(rng.choice(list(alphabet), n))

    def secret(template, alphabet, *sizes):
        parts = [some(alphabet, n) for n in sizes]
        return template.format(*parts), parts

    small, mixed, digits = ascii_lowercase, ascii_letters + "0123456789", "123456789"
    return [
        secret("{}.{}@{}.com", small, 7, 8, 7),
        secret("<{}+{}@mail.example>", small, 7, 7),
        secret("https://{}.example/a-b?token={}", mixed, 8, 12),
        secret("{}.io/{}", small, 8, 8),
        secret("@{}", small, 9),
        secret("/home/{}/notes", small, 8),
        secret("password={}", small, 8),
        secret("sk-live-{}", mixed, 24),
        secret("ghp_{}", mixed, 36),
        secret("AKIA{}", ascii_uppercase + "234567", 16),
        secret("{}/{}+{}==", mixed, 8, 20, 8),
        secret("{}-{}-{}-{}-{}", "0123456789abcdef", 8, 4, 4, 4, 12),
        secret("{}-{}-{}-{}", ascii_uppercase + digits, 5, 5, 5, 5),
        secret("{}", small, 28),
        secret("DE{}{}", digits, 10, 10),
        secret("GB29 NWBK {} {} {} {}", digits, 4, 4, 4, 2),
        secret("+31 ({}) {}-{}", digits, 3, 3, 4),
        secret("{} {} {} {}", digits, 4, 4, 4, 4),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_no_file_has_a_secret_and_none_a_name_once_it_is_forgotten(run, toy, seed):
    rng = np.random.default_rng(seed)
    secrets = made_up_secrets(rng)
    first, last = ("".join(rng.choice(list("hjqwxy"), 7)).title() for _ in range(2))
    names = [
        f"{first} {last}",
        f"{last.lower()}84",
        f"#team{last.lower()}",
        f"{last}Lab",
        f"{first}-led",
    ]
    names += [f"#{first}{last}".lower(), f"{last.upper()}_2", f"{first} zinc fence ({first[0]}ZF)"]
    words = ["CYP3A4", "log4j", "H3K27me3", "Node.js"]
    used = rng.permutation([*(text for text, _ in secrets), *names, *words] * 3).tolist()
    Path("mail").write_text("\n\n".join(" ".join(toy.sentence(0, rng, word)) for word in used))
    run("learn model --corpus mail")
    imputer = oov_vectors.load("model")
    assert set(words) <= set(imputer.terms)
    parts = [part.lower() for _, parts in secrets for part in parts]
    # A few characters occur by chance among a file's bytes, so those are sought among its words.
    assert not [part for part in parts if len(part) > 6 and files_with(part)]
    held = {*imputer.memory.usage.counts, *imputer.memory.entries.words, *added_rows(toy)}
    assert {word.lower() for word in held}.isdisjoint([*parts, "nwbk", "gb29"])
    assert all(w in imputer.terms or imputer.predictor.variants.key_for(w) for w in held)

    Path("more").write_text(f"{last}ville2")
    run("augment model --words more --out model/vectors.kv")
    assert len(files_with(last.lower())) == 4
    if seed % 2:
        oov_vectors.load("model").forget([f"{first} {last}"]).save("model")
    else:
        Path("names").write_text(f"{first} {last}\t")
        assert f"'{last}Lab'" in run("forget model --words names")[1]
    assert not files_with(first.lower()) + files_with(last.lower())
    assert set(words) <= set(added_rows(toy))
    assert run("verify model")[0] == 0


def test_a_secret_that_is_listed_is_remembered_and_forgotten_whole(imputer):
    listed = ["help@zorblax.com", "555-867-5309"]
    learnt = imputer.learn([f"the {word} is a" for word in listed * 2], glossary=listed)
    assert [learnt.terms[word].count for word in listed] == [2, 2]
    assert b"5309" not in pickle.dumps(learnt.forget(["555 867 5309"]))


def test_forget_names_what_went_and_what_only_has_the_letters(run):
    Path("names").write_text("Ann\nannexin\n#annis\nAnnLab\nann84\nIL-6\nIL-2\nC++\nC-reactive")
    run("learn model --words names")
    _, gone, kept, *_ = run("forget model Ann IL-6 C++")[1].splitlines()
    assert gone == "  Forgotten: '#annis', 'Ann', 'AnnLab', 'C++', 'IL-6', 'ann84'"
    assert kept == "  Kept, since they only contain the letters: 'annexin'"
    Path("none").touch()
    run("forget model --words none")
    assert len(oov_vectors.load("model").terms) == 3


def test_learn_says_what_changed_and_the_report_marks_the_new_words(run, toy):
    key, typo = toy.topic_words[0][-1], toy.stems[0][:3] + toy.stems[0][2:]
    Path("one").write_text(f"the zorblax of {key.upper()} is a .\n\n" * 2)
    Path("two").write_text(
        f"the {key} of a {toy.stems[0]} .\n\n" * 60 + f"the {typo} is a .\n\n" * 2
    )
    Path("terms.csv").write_text("term,definition\nzorblax,the apple\n")
    run("learn model --corpus one")
    said = run("learn model --corpus two --glossary terms.csv")[1].splitlines()
    assert said[1:5] == [
        f"  1 added: '{typo}'",
        f"  1 dropped: '{key.upper()}'",
        "  1 newly defined: 'zorblax'",
        f"  1 newly read as typos: '{typo}'",
    ]
    assert re.findall(r"(\w+)</bdi> <mark>new", Path("model/report.html").read_text("utf-8")) == [
        typo
    ]


def test_the_report_gives_the_share_of_words_that_share_a_row(toy, tmp_path):
    rows = toy.table.key_rows.copy()
    rows[-1] = rows[20]
    texts = [f"the {toy.table.keys[20]} of {toy.table.keys[-1]} ."]
    for name, table in {"pruned": replace(toy.table, key_rows=rows), "whole": toy.table}.items():
        imputer = oov_vectors.fit(table, model="neighbours", compare=False).learn(texts * 2)
        oov_vectors.export(imputer, tmp_path / name, gensim=False, spacy=False)
    assert "<b>25.00%</b> of them have only" in (tmp_path / "pruned/report.html").read_text("utf-8")
    assert "of them have only" not in (tmp_path / "whole/report.html").read_text("utf-8")


@pytest.mark.parametrize("has_record", [True, False])
def test_the_exports_options_stay_with_the_folder(run, toy, has_record):
    typo = toy.stems[0][:3] + toy.stems[0][2:]
    Path("text").write_text(
        f"the {toy.stems[0]} is a .\n\n" * 60 + f"a {typo} of .\n\nthe qxq .\n\n" * 2
    )
    run("learn model --corpus text --corpus may --corpus june")
    imputer = oov_vectors.load("model")
    assert imputer.terms[typo].correction
    unsure, surer = sorted(["qxq", "zorblax"], key=lambda word: imputer.terms[word].confidence)
    least = imputer.terms[unsure].confidence + 0.001
    run(f"learn model --corpus may --min-confidence {least} --no-correct-typos")
    if not has_record:  # as earlier releases wrote it
        Path("model/exports.json").unlink()
    run("forget model quuxly")
    run("augment model --out model/vectors.kv")
    assert sorted(added_rows(toy)) == sorted([typo, surer])
    [literal] = imputer.impute([typo], correct_typos=False)
    np.testing.assert_array_equal(KeyedVectors.load("model/vectors.kv")[typo], literal)
    run("learn model --corpus may --min-confidence 0")
    assert unsure in added_rows(toy)


def test_only_what_changed_is_written_again(run):
    def files():
        return {p.as_posix(): p.stat() for p in Path("model").rglob("*") if p.is_file()}

    before = files()
    run("learn model --corpus may")
    written = {
        name
        for name, new in files().items()
        if name not in before or new.st_ino != before[name].st_ino
    }
    of_imputer = {"config.json", "memory.safetensors"}
    assert {Path(name).name for name in written} == {
        *of_imputer,
        "vectors.kv",
        "exports.json",
        "report.html",
        "report.json",
    }
    assert {status.st_nlink for status in files().values()} == {1}


def test_a_pipeline_that_was_used_and_saved_is_written_afresh(run):
    (nlp := spacy.load("model/pipeline"))("quuxly")
    nlp.to_disk("model/pipeline")
    assert files_with("quuxly")
    run("forget model quuxly")
    assert not files_with("quuxly")


@pytest.mark.parametrize("lacking", ["pipeline", "exports.json"])
def test_verify_finds_exports_of_another_imputer(run, lacking):
    run("learn model --corpus may")
    oov_vectors.load("model").forget(["zorblax"]).save("other")
    shutil.rmtree("model/imputer")
    Path("other/imputer").rename("model/imputer")
    Path("model", lacking).rename("elsewhere")
    status, said = run("verify model")
    assert (status, "are not those of its imputer" in said) == (1, True)


def test_saving_another_tables_model_beside_the_exports_is_refused(run, toy):
    table = replace(toy.table, vectors=-toy.table.vectors)
    with pytest.raises(OutputError, match=r"oov_vectors\.export"):
        oov_vectors.fit(table, model="neighbours", compare=False).save("model")
    assert run("verify model")[0] == 0


def test_learning_into_another_folder_leaves_the_first_alone(run):
    assert run("learn model --corpus may --out next")[0] == 0
    assert not files_with("zorblax")
    assert "zorblax" in KeyedVectors.load("next/vectors.kv")
    assert "--overwrite" in run("learn model --corpus june --out next")[1]


def test_augment_with_no_words_converts_what_is_remembered(run):
    run("learn model --corpus may")
    assert "and 1 new" in run("augment model --out all.txt")[1]
    assert KeyedVectors.load_word2vec_format("all.txt").index_to_key[-1] == "zorblax"


def test_augmenting_the_folders_own_vectors_leaves_remembered_rows_as_the_model_has_them(run):
    run("learn model --corpus may")
    Path("july").write_text(Path("june").read_text() + "\nthe zorblax of apple")
    assert "and 1 new" in run("augment model --corpus july --out model/vectors.kv")[1]
    [expected] = oov_vectors.load("model").impute(["zorblax"])
    np.testing.assert_array_equal(KeyedVectors.load("model/vectors.kv")["zorblax"], expected)


def test_two_at_once_lose_neithers_work(run, toy):
    def learn(month):
        update(Path("model"), oov_vectors.load, lambda imputer: imputer.learn(month))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(learn, ["may", "june"]))
    assert set(oov_vectors.load("model").terms) == set(added_rows(toy)) == {"zorblax", "quuxly"}


def test_a_failure_or_a_file_of_the_users_leaves_the_folder_as_it_was(run):
    Path("empty").touch()
    assert run("learn model --corpus empty")[0] == 1
    Path("model/notes.txt").write_text("mine")
    status, said = run("learn model --corpus may")
    assert (status, "notes.txt" in said) == (1, True)
    assert not oov_vectors.load("model").terms


@pytest.mark.parametrize(("release", "name"), [("c42861c", "fusion"), ("1bad95f", "export")])
def test_a_released_model_opens_with_no_memory_and_learns(run, release, name):
    shutil.unpack_archive(Path(__file__).parents[1] / "formats" / f"{release}.tar.xz", "old")
    before = oov_vectors.load(folder := Path("old", name))
    assert not before.terms
    Path("notes").write_text(" ".join([*before.table.keys[:20], "zorblax"] * 2))
    assert run(f"learn {folder} --corpus notes --tokenised")[0] == 0
    assert oov_vectors.load(folder).terms["zorblax"].count == 2
