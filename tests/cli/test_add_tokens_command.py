import json
import sys
from pathlib import Path

import pytest
from tiny_transformers import WORDS, save_tiny, sentences

from oov_vectors.errors import TableError
from oov_vectors_cli import main

transformers = pytest.importorskip("transformers")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command beside a model and its inputs, and return its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    save_tiny("gpt2", Path("model"))
    Path("words.txt").write_text("\n".join([*WORDS, "cat-nip"]))
    Path("known.txt").write_text("the cat")
    Path("cat.txt").write_text("cat")
    Path("corpus.txt").write_text("\n".join(sentences(WORDS)))
    capsys.readouterr()

    def run(options):
        with pytest.raises(SystemExit) as ending:
            main(["add-tokens", *options.split()])
        return ending.value.code, *capsys.readouterr()

    return run


def test_listed_words_are_added_and_reported(run):
    status, out, err = run("model --words words.txt --out new")
    assert status == 0
    assert "Wrote new, with 3 new tokens." in out
    assert "tokens became 3:" in out
    assert "'cat-nip'" in err
    assert transformers.AutoTokenizer.from_pretrained("new").tokenize(" catnip") == ["Ġcatnip"]
    config = json.loads(Path("new/tokenizer_config.json").read_text())
    assert config["tokenizer_class"] == "PreTrainedTokenizerFast"


def test_a_corpus_gives_the_words(run):
    status, out, _ = run("model --corpus corpus.txt --n-words 2 --method pieces --out new --json")
    report = json.loads(out)
    assert (status, len(report["words"]), report["n_passages"]) == (0, 2, 4)
    assert report["tokens_after"] < report["tokens_before"]


def test_a_sentence_transformers_folder_stays_one(run):
    modules = [{"path": path} for path in ("", "1_Pooling", "2_Normalize")]
    kept = {
        "modules.json": json.dumps(modules),
        "sentence_bert_config.json": '{"max_seq_length": 8}',
        "1_Pooling/config.json": '{"pooling_mode_cls_token": true}',
    }
    for name, text in (kept | {"onnx/model.onnx": "stale"}).items():
        Path("model", name).parent.mkdir(exist_ok=True)
        Path("model", name).write_text(text)
    assert run("model --words words.txt --method pieces --out new")[0] == 0
    assert {name: Path("new", name).read_text() for name in kept} == kept
    assert not Path("new/onnx").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("model --out new", "--words FILE or --corpus PATH"),
        ("model --words words.txt --n-words 2 --out new", "Leave it out"),
        ("model --words cat.txt --out new", "No word of cat.txt"),
        ("model --corpus known.txt --out new", "repeats no word"),
        ("model --words words.txt --out model", "already exists"),
        ("model --words words.txt --out new --device tpu", "no device"),
        ("org/name --words words.txt --out new", "write hf:NAME"),
    ],
)
def test_failures_are_one_line_and_write_nothing(run, options, message):
    status, out, err = run(options)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert not Path("new").exists()


def test_tokens_that_auto_tokenizer_would_drop_are_never_reported(run):
    save_tiny("qwen2", Path("qwen"))
    status, out, err = run("qwen --words words.txt --method pieces --out new")
    if status:  # the versions of transformers differ in whether they rebuild Qwen2's tokenizer
        assert (out, Path("new").exists()) == ("", False)
        assert "as a Qwen2Tokenizer, which reads 'catnip' as" in err
    else:
        assert len(transformers.AutoTokenizer.from_pretrained("new").tokenize(" catnip")) == 1


def test_a_config_cannot_choose_code_to_run(run):
    config = json.loads(Path("model/config.json").read_text())
    config |= {
        "architectures": ["AutoModel"],
        "auto_map": {"AutoModel": "own.Model"},
        "attn_implementation": "a kernel",
    }
    Path("model/config.json").write_text(json.dumps(config))
    Path("model/own.py").write_text("open('ran', 'w')")
    assert run("model --words words.txt --method pieces --out new")[0] == 0
    assert not Path("ran").exists()


def test_weights_that_load_otherwise_are_not_kept(run):
    from oov_vectors.adapters.transformers.folder import edited_copy

    def spoil_on_saving(model):
        save = model.save_pretrained
        model.save_pretrained = lambda folder: (save(folder), model.lm_head.weight.data.add_(1))

    with (
        pytest.raises(TableError, match=r"'lm_head\.weight'"),
        edited_copy("model", Path("new")) as (model, _),
    ):
        spoil_on_saving(model)
    assert not Path("new").exists()


@pytest.mark.parametrize("missing", ["torch", "transformers"])
def test_a_missing_package_is_named_with_its_remedy(run, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    status, _, err = run("model --words words.txt --out new")
    assert (status, err.count("\n")) == (1, 1)
    assert 'pip install ".[transformers]"' in err
