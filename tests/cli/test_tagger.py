import json
import shutil
import textwrap
from pathlib import Path

import pytest
import spacy
import torch
from spacy.cli.train import train as spacy_train

from oov_vectors.exporting import write_pipeline
from oov_vectors_cli import main
from oov_vectors_spacy.taggers import training
from oov_vectors_spacy.taggers.training import SHIPPED, read_config, read_config_text, train

QUICK = {
    "nlp.lang": "xx",
    "training.max_steps": 45,
    "training.eval_frequency": 40,
    "training.batcher.size": 60,
}
QUICK_OPTIONS = " ".join(f"--set {key}={value}" for key, value in QUICK.items())
TASKS = {
    "bilstm-crf": ("entities", "the\tO\n{word}\t{entity}\n.\tO\n\n", "entity_f1"),
    "lstm-tagger": ("tags", "the\t!\n{word}\t{topic}\n\n", "accuracy"),
    "cnn-tagger": ("tags", "the\t!\n{word}\t{topic}\n\n", "accuracy"),
    "cnn-classifier": ("classes", "the {word} .\t{topic}\n", "accuracy"),
}


@pytest.fixture(autouse=True)
def workspace(toy, model_folder, tmp_path, monkeypatch):
    """A model, and for each task files whose label is a word's topic. Test words are unseen."""
    shutil.copytree(model_folder, tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    topics = {stem: number % 4 for number, stem in enumerate(toy.stems)}
    for task, template, _ in TASKS.values():
        for split, words in {"train": toy.stems, "test": list(toy.unseen)[::4]}.items():
            rows = ((word, topics[word[:6]]) for word in words)
            lines = [
                template.format(word=w, topic=t, entity=f"B-T{t}" if t else "O") for w, t in rows
            ]
            (tmp_path / f"{task}.{split}").write_text("".join(lines))


@pytest.fixture
def tagger(capsys):
    """Run the command, and return its exit status, stdout and stderr."""

    def run(arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main(["tagger", *arguments.split()])
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("name", SHIPPED)
def test_each_config_trains_with_spacy_and_labels_unseen_words(tagger, name):
    task, _, measure = TASKS[name]
    assert tagger(f"config {name} --out my.cfg")[0] == 0
    paths = {"paths.train": f"{task}.train", "paths.imputer": "model"}
    spacy_train("my.cfg", "out", overrides=QUICK | paths)
    shutil.rmtree("model")
    status, printed, _ = tagger(f"score out/model-last {task}.test --json")
    unknown = json.loads(printed)["unknown"]
    assert (status, unknown["count"]) == (0, 40)
    assert unknown[measure] > 70  # chance is 25

    rows = [line.split("\t") for line in Path(f"{task}.test").read_text().splitlines() if line]
    raw = " ".join(word for word, _ in rows).replace(" the ", "\n\nthe ")
    Path("raw.txt").write_text(raw)
    status, printed, _ = tagger("predict out/model-last raw.txt")
    found = [line.split("\t") for line in printed.splitlines() if line]
    assert sum(row == true for row, true in zip(found, rows, strict=True)) > 0.7 * len(rows)
    Path("found.tsv").write_text(printed)
    assert json.loads(tagger("score out/model-last found.tsv --json")[1])["all"][measure] == 100

    lines = tagger("predict out/model-last raw.txt --json")[1].splitlines()
    records = list(map(json.loads, lines))
    assert [record["text"] for record in records] == raw.split("\n\n")
    if task == "classes":
        labelled = [[record["text"], record["label"]] for record in records]
    else:
        spans = ((record["text"], span) for record in records for span in record[task])
        labelled = [[text[span["start"] : span["end"]], span["label"]] for text, span in spans]
    assert labelled == [[word, tag.removeprefix("B-")] for word, tag in found if tag != "O"]


def test_training_and_scoring(tagger, imputer, toy, tmp_path):
    write_pipeline(imputer, tmp_path / "table")
    command = f"train cnn-tagger tags.train --vectors table --out out {QUICK_OPTIONS}"
    assert "Pass --lang en" in tagger(command)[2]
    command += " --set nlp.lang=en"
    status, printed, progress = tagger(command)
    assert (status, printed) == (0, "Wrote out. Open it with spacy.load('out').\n")
    assert "Step 45" in progress  # the last one, though it is not at a round number
    doc = spacy.load("out")(f"the {next(iter(toy.unseen))}")
    assert (doc[0].tag_, doc[1]._.is_imputed) == ("!", True)
    header, everything, unknown = map(str.split, tagger("score out tags.test")[1].splitlines())
    assert header == ["count", "accuracy", "macro", "F1"]
    assert (everything[:2], unknown[:2]) == (["all", "80"], ["unknown", "40"])

    prose = " ".join(toy.stems[:20]) + "."
    Path("wrapped.txt").write_text(textwrap.fill(prose, 40))
    assert json.loads(tagger("predict out wrapped.txt --json --wrapped")[1])["text"] == prose
    for option in ("", "--by-line"):
        assert tagger(f"predict out wrapped.txt --json {option}")[1].count("\n") == 4

    assert "--overwrite" in tagger(command)[2]
    status, _, notices = tagger(f"{command} --overwrite --set training.max_steps=1")
    assert (status, "first pass" in notices, "first pass" in progress) == (0, True, False)


def test_overwrite_deletes_nothing_but_a_pipeline(tagger, tmp_path):
    spacy.blank("xx").to_disk("out")
    shutil.copy("tags.train", "out")
    command = f"train cnn-tagger out/tags.train --imputer model --out out {QUICK_OPTIONS}"
    assert "holds 'tags.train'" in tagger(f"{command} --overwrite")[2]
    assert (tmp_path / "out/tags.train").exists()


def test_a_folder_that_appears_during_training_is_kept(tagger, tmp_path, monkeypatch):
    def train_meanwhile(*_, **options):
        (tmp_path / "out").mkdir()
        (tmp_path / "out/notes.txt").write_text("mine")
        return spacy.blank("xx")

    monkeypatch.setattr("oov_vectors_spacy.taggers.training.train", train_meanwhile)
    assert tagger("train cnn-tagger tags.train --imputer model --out out")[0] == 1
    assert (tmp_path / "out/notes.txt").read_text() == "mine"


def test_the_best_step_is_kept(tmp_path):
    """Training moves away from these development labels, so the best step is an early one."""
    (tmp_path / "dev").write_text("the\t0\n\n" * 3 + "apple\t!\n")
    paths = {"paths.train": "tags.train", "paths.dev": "dev", "paths.imputer": "model"}
    checkpoints = []
    nlp = train(read_config("lstm-tagger", QUICK | paths), checkpoints.append)
    scores = [checkpoint.score for checkpoint in checkpoints]
    assert scores[-1] < max(scores)
    hits = 3 * (nlp("the")[0].tag_ == "0") + (nlp("apple")[0].tag_ == "!")
    assert 25 * hits == max(scores)


def test_a_config_is_printed(tagger):
    assert tagger("config bilstm-crf")[1] == read_config_text("bilstm-crf")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("config bert", "There is no config bert. Give a file, or bilstm-crf"),
        ("config cnn-tagger --out tags.train", "tags.train exists"),
        ("score model tags.test", "model is not a spaCy pipeline"),
        ("train cnn-tagger tags.train --out model --overwrite", "so it is kept"),
        ("train cnn-tagger tags.train --out out", "--imputer"),
        ("train cnn-tagger tags.train --out out --vectors tags.test", "not a spaCy pipeline"),
        ("train cnn-tagger tags.train --out out --imputer nowhere", "nowhere does not exist"),
        ("train cnn-tagger nowhere --out out --imputer model", "Cannot read nowhere"),
        ("train bilstm-crf tags.train --out out --imputer model", "not an entity tag"),
        ("train cnn-classifier one --out out --imputer model", "only one class"),
        ("train tags.train tags.train --out out --imputer model", "config is not valid"),
        ("train cnn-tagger tags.train --out out --imputer model --lang qq", "language 'qq'"),
        ("train cnn-tagger tags.train --out out --set dropout", "SECTION.KEY=VALUE"),
        ("train cnn-tagger tags.train --out out --set training.drop=1", "no setting training.drop"),
    ],
)
def test_a_fault_is_one_line(tagger, tmp_path, arguments, message):
    (tmp_path / "one").write_text("".join(f"text {number}\tyes\n" for number in range(20)))
    status, printed, complaint = tagger(arguments)
    assert (status, printed, complaint.count("\n")) == (1, "", 1)
    assert message in complaint
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_is_read_however_it_was_saved(tmp_path, encoding):
    text = read_config_text("cnn-tagger")
    (tmp_path / "my.cfg").write_text(text, encoding=encoding, newline="\r\n")
    assert read_config("my.cfg", {}) == read_config("cnn-tagger", {})


@pytest.mark.parametrize("name", ["meta.json", "tokenizer", "vocab/strings.json", "tagger/model"])
def test_a_cut_pipeline_is_refused_in_one_line(tagger, tmp_path, name):
    nlp = spacy.blank("xx")
    nlp.add_pipe("tagger").add_label("X")
    nlp.initialize()
    nlp.to_disk("cut")
    file = tmp_path / "cut" / name
    file.write_bytes(file.read_bytes()[:20])
    status, _, message = tagger("score cut tags.test")
    assert (status, message.count("\n")) == (1, 1)
    assert "cut is damaged or cut off" in message


def test_a_chinese_classifier_reads_words_and_not_characters(tmp_path):
    (tmp_path / "zh.tsv").write_bytes(("我们喜欢熊猫\t1\n我们喜欢竹子\t0\n" * 5).encode())
    paths = {"paths.train": "zh.tsv", "paths.imputer": "model"}
    nlp = train(read_config("cnn-classifier", paths | {"nlp.lang": "zh", "training.max_steps": 1}))
    assert [token.text for token in nlp.make_doc("喜欢熊猫")] == ["喜欢", "熊猫"]


def test_a_gpu_is_handed_to_spacy_or_refused_with_the_remedy(tagger, gpu, monkeypatch):
    command = f"train cnn-tagger tags.train --imputer model --out out {QUICK_OPTIONS} --device"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(training, "is_installed", lambda package: True)
    monkeypatch.setattr("thinc.util.has_cupy", False)  # as when it is there, and cannot load
    for cuda, cupy in [("12.6", "cupy-cuda12x"), ("13.0", "cupy-cuda13x")]:
        monkeypatch.setattr(torch.version, "cuda", cuda)
        status, _, message = tagger(f"{command} cuda:1")
        assert status == 1
        assert f"pip install {cupy}" in message
    status, _, message = tagger(f"{command} auto --set training.max_steps=1")
    assert status == 0
    assert "Using the CPU" in message
    shutil.rmtree("out")
    monkeypatch.setattr(training, "require_gpu", (cards := []).append)
    assert tagger(f"{command} cuda:1 --set training.max_steps=1")[0] == 0
    assert cards == [1]


def test_a_tagger_that_fills_the_device_names_the_setting(tagger, monkeypatch):
    def fill(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(spacy.Language, "update", fill)
    status, _, message = tagger("train cnn-tagger tags.train --imputer model --out out --lang xx")
    assert status == 1
    assert "training.batcher" in message
