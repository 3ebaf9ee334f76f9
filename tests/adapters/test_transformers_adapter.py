import shutil
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tiny_bert import SPECIAL_TOKENS, save_tiny_bert
from tokenizers import ByteLevelBPETokenizer

import oov_vectors
from oov_vectors.adapters.additions import additions
from oov_vectors.adapters.transformers import add_words
from oov_vectors.adapters.transformers.imputed import write_transformer
from oov_vectors.errors import ModelError, OutputError, SettingsError, TableError
from oov_vectors.tables.read import read_table
from oov_vectors.tables.transformers import table_from_transformer

transformers = pytest.importorskip("transformers")


def load(folder):
    return (
        transformers.AutoModelForMaskedLM.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
    )


@pytest.fixture(scope="module")
def bert(toy, tmp_path_factory):
    return save_tiny_bert(toy, tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def bert_imputer(bert):
    return oov_vectors.fit(bert, model="neighbours")


@pytest.fixture(scope="module")
def unseen(toy):
    return list(toy.unseen)[:3]


@pytest.fixture(scope="module")
def augmented(bert, bert_imputer, unseen, tmp_path_factory):
    folder = tmp_path_factory.mktemp("augmented")
    write_transformer(bert_imputer.table, str(bert), folder, additions(bert_imputer, unseen, None))
    return folder


@pytest.mark.parametrize("prefix", ["", "hf:"])
def test_the_table_has_whole_words_and_the_pieces_have_the_rest(bert, toy, prefix):
    table = read_table(f"{prefix}{bert}")
    np.testing.assert_array_equal(table.lookup(toy.stems), toy.table.lookup(toy.stems))
    assert not any(key.startswith("##") for key in table.keys)
    model, tokenizer = load(bert)
    assert set(tokenizer.get_vocab()) - set(table.pieces.keys) == set(SPECIAL_TOKENS)
    ending = model.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids("##ing")]
    np.testing.assert_array_equal(table.pieces.lookup(["##ing"])[0], ending.detach())


def test_new_words_are_single_tokens_with_imputed_embeddings(augmented, bert_imputer, unseen):
    model, tokenizer = load(augmented)
    text = f"{unseen[0].upper()} {unseen[1]},{unseen[2]}."
    assert tokenizer.tokenize(text) == [unseen[0], unseen[1], ",", unseen[2], "."]
    rows = model.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids(unseen)]
    np.testing.assert_allclose(rows.detach(), bert_imputer.impute(unseen), atol=1e-5)


def test_other_text_gives_the_same_tokens_and_predictions(bert, augmented, toy, unseen):
    (old_model, old_tokenizer), (model, tokenizer) = load(bert), load(augmented)
    text = f"The {toy.stems[0]} of {unseen[0]}x and x{unseen[1]}."
    inputs = old_tokenizer(text, return_tensors="pt")
    assert tokenizer(text)["input_ids"] == inputs["input_ids"][0].tolist()
    logits = model(**inputs).logits
    assert logits.shape[-1] == len(old_tokenizer) + 3
    torch.testing.assert_close(logits[..., :-3], old_model(**inputs).logits)


def test_every_old_weight_is_kept_and_stays_tied(bert, augmented):
    old, new = (load_file(folder / "model.safetensors") for folder in (bert, augmented))
    assert "bert.pooler.dense.weight" in old
    for name, weights in old.items():
        assert torch.equal(new[name][: len(weights)], weights), name
    model, _ = load(augmented)
    assert model.get_output_embeddings().weight is model.get_input_embeddings().weight


def test_an_untied_head_starts_from_the_words_pieces(toy, bert_imputer, unseen, tmp_path):
    model, tokenizer = load(save_tiny_bert(toy, tmp_path, tie_word_embeddings=False))
    pieces = tokenizer.encode(unseen[0], add_special_tokens=False)
    add_words(bert_imputer, model, tokenizer, unseen[:1])
    head = model.get_output_embeddings()
    torch.testing.assert_close(head.weight[-1], head.weight[pieces].mean(0))
    torch.testing.assert_close(head.bias[-1], head.bias[pieces].mean(0))


def test_an_untied_heads_bias_survives_saving(toy, bert_imputer, unseen, tmp_path):
    old = save_tiny_bert(toy, tmp_path / "old", tie_word_embeddings=False)
    new = additions(bert_imputer, unseen, None)
    write_transformer(bert_imputer.table, str(old), tmp_path / "new", new)
    before, after = (load(tmp_path / name)[0](torch.arange(9)[None]) for name in ("old", "new"))
    torch.testing.assert_close(after.logits[..., :-3], before.logits)


def test_each_word_is_added_once_and_misfits_are_named(bert, bert_imputer, toy, unseen, caplog):
    model, tokenizer = load(bert)
    word, misfits = unseen[0], ["##ing", f"{unseen[1]}\ud800"]
    words = [word, word.title(), toy.stems[0].upper(), *misfits, word]
    assert add_words(bert_imputer, model, tokenizer, words) == [word]
    assert all(repr(misfit) in caplog.text for misfit in misfits)
    assert add_words(bert_imputer, model, tokenizer, words) == []
    assert len(model.get_input_embeddings().weight) == len(tokenizer)
    assert word not in table_from_transformer(model, tokenizer)


def test_another_vector_space_is_refused_before_anything_changes(bert, bert_imputer, unseen):
    model, tokenizer = load(bert)
    model.get_input_embeddings().weight.data.neg_()
    with pytest.raises(ModelError, match="another table"):
        add_words(bert_imputer, model, tokenizer, unseen)
    assert len(tokenizer.tokenize(unseen[0])) > 1


def test_a_saved_model_is_never_replaced(bert, bert_imputer):
    with pytest.raises(OutputError, match="already exists"):
        write_transformer(bert_imputer.table, str(bert), bert, additions(bert_imputer, [], None))


def test_byte_level_models_can_be_read_but_take_no_imputed_words(bert_imputer, tmp_path):
    trainee = ByteLevelBPETokenizer()
    trainee.train_from_iterator(["so the cat the cat"] * 5, show_progress=False)
    trainee.save(str(tmp_path / "bpe.json"))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(tmp_path / "bpe.json"))
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=4, n_layer=1, n_head=1)
    model = transformers.GPT2Model(config)
    table = table_from_transformer(model, tokenizer)
    assert {"the", "cat"} <= set(table.keys)
    assert "so" not in table
    assert "##so" in table.pieces
    with pytest.raises(TableError, match="only to a WordPiece tokenizer"):
        add_words(bert_imputer, model, tokenizer, ["cats"])


@pytest.mark.parametrize("kept", [["config.json"], ["config.json", "model.safetensors"]])
def test_an_incomplete_folder_is_refused(bert, tmp_path, kept):
    for name in kept:
        shutil.copy(bert / name, tmp_path)
    with pytest.raises(TableError, match="tokenizer"):
        read_table(tmp_path)


@pytest.mark.parametrize("missing", ["torch", "transformers"])
def test_without_the_extra_the_error_gives_the_command(bert, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(SettingsError, match=r'pip install "\.\[transformers\]"'):
        read_table(f"hf:{bert}")
