import copy
import functools
from itertools import pairwise

import pytest
import torch
from tiny_transformers import COMMON, FAMILIES, WORDS, save_tiny, sentences

from oov_vectors.adapters.transformers import add_tokens, distillation, snippets
from oov_vectors.errors import InputError, SettingsError, TableError, TrainingError
from oov_vectors.tables.transformers import load_transformer, token_ids

transformers = pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """``tiny(family)`` is a fresh model and tokenizer."""

    @functools.cache
    def load(family, **settings):
        folder = save_tiny(family, tmp_path_factory.mktemp(family), **settings)
        return load_transformer(str(folder), with_heads=True)

    return lambda family, **settings: copy.deepcopy(load(family, **settings))


@pytest.fixture(scope="module")
def distilled(tiny, tmp_path_factory):
    """``distilled(family)`` has the words, and has been saved and loaded as a user would."""

    @functools.cache
    def extend(family):
        (model, tokenizer), folder = tiny(family), tmp_path_factory.mktemp("extended")
        report = add_tokens(model, tokenizer, WORDS)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        return type(model).from_pretrained(folder), tokenizer, report

    return extend


def rows_of(model, tokenizer, words=WORDS):
    return model.get_input_embeddings().weight[[n for (n,) in token_ids(tokenizer, words)]]


@torch.no_grad()
def probabilities(model, tokenizer, texts):
    """Of each token at each place, for texts of one length."""
    inputs = tokenizer(texts, return_tensors="pt")
    labels = {"labels": inputs["input_ids"]} if model.config.is_encoder_decoder else {}
    return model(**inputs, **labels).logits.softmax(2)


@pytest.mark.parametrize("family", FAMILIES)
def test_words_become_single_tokens_that_decode_as_before(tiny, distilled, family):
    (_, old), (_, new, report) = tiny(family), distilled(family)
    assert report.words == WORDS
    assert token_ids(new, WORDS) == [[len(old) + n] for n in range(3)]
    text = "the catnip, dogma hatred. on"
    assert len(new.encode(text)) == len(old.encode("the cat, dog hat. on"))
    assert new.decode(new.encode(text)) == old.decode(old.encode(text))


@pytest.mark.parametrize("family", FAMILIES)
def test_other_text_and_old_weights_are_untouched(tiny, distilled, family):
    (old_model, old), (model, new, _) = tiny(family), distilled(family)
    texts = ("the dogmaple sat on xcatnip", f"a cat{old.unk_token} ran.")
    assert new(*texts) == old(*texts)
    for name, weights in old_model.state_dict().items():
        kept = slice(len(old) if len(weights) == old_model.config.vocab_size else None)
        assert torch.equal(model.state_dict()[name][kept], weights[kept]), name
    assert model.get_output_embeddings().weight is model.get_input_embeddings().weight


@pytest.mark.parametrize("family", ["bert", "gpt2", "t5"])
def test_a_tokenizers_own_added_tokens_keep_their_ids(tiny, family, tmp_path):
    model, tokenizer = tiny(family)
    tokenizer.add_tokens(["<tool>"], special_tokens=True)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    before, n_old = tokenizer.encode("the <tool>"), len(tokenizer)
    for word in WORDS[:2]:
        add_tokens(model, tokenizer, [word], method="pieces")
    tokenizer.save_pretrained(tmp_path)
    loaded = transformers.AutoTokenizer.from_pretrained(tmp_path)
    assert loaded.encode("the <tool>") == before
    assert token_ids(loaded, WORDS[:2]) == [[n_old], [n_old + 1]]


@pytest.mark.parametrize("family", FAMILIES)
def test_distilling_moves_the_states_less_than_the_instant_way(tiny, distilled, family):
    instant, report = add_tokens(*tiny(family), WORDS, method="pieces"), distilled(family)[2]
    assert instant.word_cosine + 0.02 < report.word_cosine < 1


def test_a_decoder_ends_by_matching_its_predictions(tiny, distilled, monkeypatch):
    texts = [f"{first} {second} {word}" for first, second in pairwise(COMMON) for word in WORDS]

    def after_words(model, tokenizer):
        found = torch.stack([probabilities(model, tokenizer, [text])[0, -1] for text in texts])
        return found[:, :n_old].log().log_softmax(1)

    n_old = len(tiny("gpt2")[1])
    monkeypatch.setattr(distillation, "_PREDICTION_RATES", ())
    unfinished = tiny("gpt2")
    add_tokens(*unfinished, WORDS)
    monkeypatch.undo()
    old, rough, fine = (after_words(*m[:2]) for m in (tiny("gpt2"), unfinished, distilled("gpt2")))
    assert (old.exp() * (old - fine)).sum() < 0.9 * (old.exp() * (old - rough)).sum()


def test_the_instant_way_is_the_mean_or_a_decoders_last_piece(tiny):
    bert, gpt2 = tiny("bert"), tiny("gpt2", tie_word_embeddings=False)
    for (model, tokenizer), used in ((bert, slice(None)), (gpt2, slice(-1, None))):
        (pieces,) = token_ids(tokenizer, ["catnip"])
        add_tokens(model, tokenizer, ["catnip"], method="pieces")
        table = model.get_input_embeddings().weight
        torch.testing.assert_close(table[-1], table[pieces[used]].mean(0))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_tied_head_can_write_the_words_but_seldom_does(distilled, family):
    model, tokenizer, _ = distilled(family)
    masked = family in ("bert", "roberta")
    found = probabilities(model, tokenizer, sentences([tokenizer.mask_token] if masked else COMMON))
    places = found[:, 4] if masked else found[:, 1:].flatten(0, 1)
    averages = places.mean(0)[len(tokenizer) - 3 : len(tokenizer)]
    assert averages.min() > 1e-6
    assert averages.max() < 3e-4


def test_a_bare_decoder_gets_the_rows_that_its_head_would_need(tiny, distilled):
    model, tokenizer = tiny("gpt2")
    add_tokens(model.base_model, tokenizer, WORDS)
    torch.testing.assert_close(rows_of(model, tokenizer), rows_of(*distilled("gpt2")[:2]))


def test_the_model_and_the_global_state_are_left_as_they_came(tiny, distilled):
    model, tokenizer = tiny("bert")
    model.train().bert.embeddings.eval()
    model.cls.predictions.bias.requires_grad_(False)

    def state():
        modes = [module.training for module in model.modules()]
        flags = [(weights.requires_grad, weights.grad) for weights in model.parameters()]
        return modes, flags, torch.get_rng_state().tolist()

    before = state()
    with torch.inference_mode():
        add_tokens(model, tokenizer, WORDS, device="cpu")
    assert state() == before
    assert torch.equal(rows_of(model, tokenizer), rows_of(*distilled("bert")[:2]))


def test_a_half_precision_model_keeps_its_type(tiny):
    model, tokenizer = tiny("gpt2")
    assert add_tokens(model.bfloat16(), tokenizer, WORDS).word_cosine > 0
    assert {weights.dtype for weights in model.parameters()} == {torch.bfloat16}


def test_a_full_device_is_an_error_that_adds_nothing(tiny):
    def fill(*_):
        raise RuntimeError("MPS backend out of memory (MPS allocated: 8.9 GB)")

    model, tokenizer = tiny("bert")
    n_tokens = len(tokenizer)
    model.base_model.register_forward_hook(fill)
    with pytest.raises(TrainingError, match="ran out of memory"):
        add_tokens(model, tokenizer, WORDS)
    assert len(tokenizer) == n_tokens


@pytest.mark.gpu
def test_the_model_comes_back_from_the_gpu(tiny, distilled):
    model, tokenizer = tiny("gpt2")
    report = add_tokens(model, tokenizer, WORDS, device="cuda")
    assert model.device.type == "cpu"
    assert report.word_cosine == pytest.approx(distilled("gpt2")[2].word_cosine, abs=0.05)


def test_words_that_cannot_be_one_token_are_named(tiny, caplog):
    misfits = ["cat-nip", "big hat", "cat\ud800", "", "x" * 60]
    report = add_tokens(*tiny("gpt2"), ["cat", *misfits, "catnip", "catnip"], method="pieces")
    assert (report.words, sorted(report.refused)) == (["catnip"], sorted(misfits))
    assert all(repr(misfit) in caplog.text for misfit in misfits[:4])


def test_contexts_are_trained_on_unless_they_are_held_out(tiny):
    def row(texts):
        model, tokenizer = tiny("bert")
        report = add_tokens(model, tokenizer, ["catnip"], [texts])
        return rows_of(model, tokenizer, ["catnip"]), report.n_passages

    text = "big red Catnip sat on"
    (invented, _), (trained, n_held_out) = row([]), row([text])
    assert not torch.equal(trained, invented)
    assert n_held_out == 0
    untrained, n_held_out = row([*COMMON[:9], text])
    assert torch.equal(untrained, row([*COMMON[:9], "the hat catnip ran to"])[0])
    assert n_held_out == 1


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_a_corpus_gives_the_words_that_save_the_most(tiny, family):
    # The commonest saves one token each time, and the longest is there only once.
    corpus = [*sentences(["cats", "cats", "dogmatic,", "hatefully"]), "the " + "ab" * 20]
    model, tokenizer = tiny(family)
    old = copy.deepcopy(tokenizer)
    report = add_tokens(model, tokenizer, corpus=iter(corpus), n_words=2, method="pieces")
    assert report.words == ["hatefully", "dogmatic"]
    held_out = " ".join(["", *corpus[9::10]]).strip()
    saved = len(old.tokenize(held_out)) - len(tokenizer.tokenize(held_out))
    assert (report.n_passages, report.tokens_before - report.tokens_after) == (4, saved)


def test_a_large_corpus_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr(snippets, "_MAX_PASSAGES", 50)
    kept = [int(text) for text in snippets.sample_passages([str(n)] for n in range(1000))]
    assert len(kept) == 50
    assert 400 < sum(kept) / 50 < 600


def test_a_failure_changes_nothing(tiny):
    model, tokenizer = tiny("bert")
    n_tokens = len(tokenizer)
    model.bert.embeddings.LayerNorm.weight.data.fill_(torch.inf)
    with pytest.raises(TrainingError, match="not finite"):
        add_tokens(model, tokenizer, WORDS)
    assert len(tokenizer) == len(model.get_input_embeddings().weight) == n_tokens


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, InputError, "no words"),
        ({"words": WORDS, "corpus": []}, InputError, "no text"),
        ({"words": "catnip"}, InputError, "list of strings"),
        ({"words": WORDS, "contexts": [[]]}, InputError, "3 words but 1"),
        ({"words": WORDS, "method": "mean"}, SettingsError, "distil or pieces"),
        ({"words": WORDS, "device": "tpu"}, SettingsError, "no device"),
        ({"corpus": ["a b"], "n_words": 0}, SettingsError, "one word or more"),
    ],
)
def test_bad_arguments_are_refused(tiny, arguments, error, message):
    with pytest.raises(error, match=message):
        add_tokens(*tiny("bert"), **arguments)


def test_another_models_tokenizer_is_refused(tiny):
    with pytest.raises(TableError, match="more tokens than the model"):
        add_tokens(tiny("bert")[0], tiny("gpt2")[1], WORDS)
