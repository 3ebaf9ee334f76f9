"""Names, hashtags, phrases, emoji and misspellings, for the models that read them."""

import numpy as np
import pytest
from english import TOPICS, english_table

import oov_vectors
from oov_vectors import Source
from oov_vectors._util.arrays import cosines
from oov_vectors.errors import SettingsError
from oov_vectors.retrieval.segmentation import segment
from oov_vectors.text.cases import in_case_of
from oov_vectors.text.emoji import emoji_words
from oov_vectors.text.splitting import split_at_changes, unstretched


@pytest.fixture(scope="module")
def models():
    table = english_table()
    names = ("fusion", "neighbours", "ngram")
    return {name: oov_vectors.fit(table, model=name, compare=False) for name in names}


@pytest.fixture(params=["fusion", "neighbours"])
def model(models, request):
    return models[request.param]


def nearest(imputer, word, topn, sentence=None, **options):
    [found] = imputer.nearest([word], sentence and [[sentence]], topn=topn, **options)
    return {text for text, _ in found}


def likeness(imputer, word, other, **options):
    vectors = imputer.impute([word, other], **options) - imputer.lexicon.mean
    return float(cosines(*vectors))


@pytest.mark.parametrize(
    ("phrase", "words"),
    [
        ("#BlackLivesMatter", "Black Lives Matter"),
        ("#blacklivesmatter", "black lives matter"),
        ("#worldcup2022", "world cup 2022"),
        ("max_retry_count", "max retry count"),
        ("maxRetryCount", "max Retry Count"),
        ("MAX_RETRY_COUNT", "MAX RETRY COUNT"),
        ("high blood pressure", "high blood pressure"),
        ("😡", "pouting face"),
        ("😡😡\ufe0f", "pouting face"),
    ],
)
def test_a_phrase_lands_near_its_words(model, phrase, words):
    assert [part.text for part in model.explain(phrase).parts] == words.split()
    known = {word for word in words.lower().split() if word in model}
    likenesses = cosines(model.table.vectors, model.impute([phrase]))
    assert known <= {model.table.keys[row] for row in np.argsort(-likenesses)[:6]}


def test_a_misspelt_word_of_a_phrase_counts_as_its_correction(models):
    assert likeness(models["fusion"], "blood presure", "blood pressure") > 0.9


@pytest.mark.parametrize(("word", "marker"), [("@worldcup", "@"), ("http://wifi.org/a_b", "http")])
def test_a_mention_or_an_address_is_first_of_all_that(model, word, marker):
    assert nearest(model, word, topn=1) == {marker}


def test_emoji_names_are_used_only_in_english():
    german = oov_vectors.fit(english_table(), model="neighbours", lang="de", compare=False)
    assert german.predict(["😡"]).sources == [Source.NONE]


@pytest.mark.parametrize("word", ["huuuuuungry", "hungryyy", "HUUUUNGRYYYY", "hhhuuunnngry"])
def test_a_stretched_word_is_the_plain_one(model, word):
    assert nearest(model, word, topn=1) == {"hungry"}
    assert model.explain(word).correction == model.correct([word])[0] == in_case_of(word, "hungry")


def test_a_new_chinese_word_takes_after_its_short_parts(model):
    assert nearest(model, "新冠病毒", topn=1) == {"病毒"}
    assert nearest(model, "新冠症状", topn=1) == {"症"}


def test_a_capital_keeps_a_name_from_being_a_typo(models):
    fusion = models["fusion"]
    assert (fusion.explain("venmo").correction, fusion.explain("Venmo").correction) == (
        "venom",
        None,
    )
    assert likeness(fusion, "venmo", "venom") > 0.95 > likeness(fusion, "Venmo", "venom")


def test_typos_can_be_read_literally(model):
    assert model.explain("delivary").correction == "delivery"
    assert model.explain("delivary", correct_typos=False).correction is None
    assert model.explain("huuuuungry", correct_typos=False).correction is None
    corrected, literal = (model.impute(["delivary"], correct_typos=flag) for flag in (True, False))
    assert not np.allclose(corrected, literal, atol=0.05)
    np.testing.assert_array_equal(
        model.augment(["delivary"], correct_typos=False)["delivary"], literal[0]
    )


def test_a_corrected_typo_is_as_sure_as_its_correction(models):
    sure, literal = (
        models["fusion"].confidence(["delivary"], correct_typos=f)[0] for f in (True, False)
    )
    assert sure > 0.75
    assert sure > literal


@pytest.mark.parametrize("name", ["fusion", "neighbours", "ngram"])
def test_correct_mends_typos_in_the_table_or_not_and_leaves_the_rest(models, name):
    typos = {
        "delivary": "delivery",
        "recieve": "receive",
        "Recieve": "Receive",
        "RECIEVE": "RECEIVE",
    }
    right = ["patients", "receive", "Venmo", "Lyft", "#worldcup", "12345", "", "😡", "ab" * 5000]
    assert models[name].correct([*typos, *right]) == [*typos.values(), *right]
    assert models[name].correct([]) == []
    assert (
        models[name].impute(["recieve"]).tobytes()
        == models[name].table.lookup(["recieve"]).tobytes()
    )


def test_a_typo_that_has_the_letters_of_its_correction_is_the_likelier(models):
    words = ["dellivry", "delicory"]  # each is two edits from "delivery"
    found = models["fusion"].predict(words)
    assert found.typo_probabilities[0] > max(found.typo_probabilities[1], 0.99)
    assert models["fusion"].explain("dellivry").correction == "delivery"


def test_a_sentence_places_a_word_whose_spelling_says_nothing(models):
    fusion, sentence = models["fusion"], "the nurse gave ὦὧ-ab to the patient with aspirin"
    assert nearest(fusion, "ὦὧ-ab", 3, sentence) <= set(TOPICS["health"].split()) | {"patients"}


def test_nearest_lists_other_words_within_the_limit(model):
    [known, none] = model.nearest(["BLOOD", "ὦ"], topn=3, limit=30)
    assert none == []
    assert len(known) == 3
    assert {text for text, _ in known} <= set(model.table.keys[:30]) - {"blood"}
    expected = cosines(model.table.lookup(text for text, _ in known), model.table.lookup(["blood"]))
    np.testing.assert_allclose([cosine for _, cosine in known], -np.sort(-expected), atol=1e-5)
    with pytest.raises(SettingsError, match="topn cannot be 0"):
        model.nearest(["blood"], topn=0)


def test_a_run_of_letters_is_cut_around_what_is_unknown(models):
    lexicon = models["fusion"].lexicon
    assert segment("worldxyzzycup", lexicon.ids).parts == ["world", "xyzzy", "cup"]
    assert segment("networking", lexicon.ids, lexicon.ids["networking"]).parts == ["net", "working"]


def test_spellings_are_split_without_a_table():
    assert split_at_changes("HTTPServer2-größeÄnderung") == [
        "HTTP",
        "Server",
        "2",
        "größe",
        "Änderung",
    ]
    assert set(unstretched("cooool")) == {"col", "cool"}
    assert unstretched("XXXVIII") == unstretched("1000") == []
    assert emoji_words("🇫🇷👍🏽") == ["thumbs", "up", "sign", "fr", "flag"]
