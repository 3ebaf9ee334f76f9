"""What holds for every model."""

import json
import os
import pickle
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oov_vectors
from oov_vectors import Source
from oov_vectors.models import REGISTRY
from oov_vectors.models.fusion.context import revise

ODD_STRINGS = [
    "",
    " ",
    "\t\n",
    "😀",
    "漢",
    "e\u0301\u0301",
    "\x00\x1b",
    "\ud800",
    "ab" * 5000,
    "##",
]
quick = settings(max_examples=25, derandomize=True, deadline=None)


@pytest.fixture(scope="module", params=REGISTRY)
def model(request, fitted):
    return fitted(request.param)


@pytest.fixture(scope="module")
def questions(toy):
    rng = np.random.default_rng(1)
    words = list(toy.unseen)[:20] + ODD_STRINGS
    return words, [[toy.sentence(n % 4, rng, w) for _ in range(n % 3)] for n, w in enumerate(words)]


def test_known_words_keep_their_bits(model, toy):
    prediction = model.predict(toy.table.keys)
    assert prediction.vectors.tobytes() == toy.table.vectors.tobytes()
    assert set(prediction.sources) == {Source.KNOWN}
    assert (prediction.confidences == 1).all()


def test_augmenting_keeps_known_rows_first_and_unchanged(model, toy):
    new = list(toy.unseen)[:3]
    augmented = model.augment([*new, new[0], "apple"])
    assert augmented.index_to_key == [*toy.table.keys, *new]
    assert augmented.vectors[:-3].tobytes() == toy.table.vectors.tobytes()
    assert new[0] not in model


def test_unseen_words_land_near_their_true_vectors(model, toy):
    vectors, truths = model.impute(toy.unseen), np.array(list(toy.unseen.values()))
    assert vectors.dtype == np.float32
    assert toy.cosines(vectors, truths).mean() > 0.65
    ratios = np.linalg.norm(vectors, axis=1) / np.linalg.norm(truths, axis=1)
    assert 0.7 < np.median(ratios) < 1.2


def test_answers_do_not_depend_on_batch_order_or_thread(model, questions):
    words, contexts = questions
    together = model.predict(words, contexts)
    with ThreadPoolExecutor(4) as pool:
        singly = list(pool.map(lambda w, c: model.predict([w], [c]), words[::-1], contexts[::-1]))
    for field in ("vectors", "confidences"):
        expected = np.concatenate([getattr(answer, field) for answer in singly])[::-1]
        np.testing.assert_allclose(getattr(together, field), expected, atol=2e-5)


def test_saving_moving_and_pickling_change_nothing(model, questions, tmp_path):
    model.save(tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "second")
    for copy in (oov_vectors.load(moved), pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(copy.impute(*questions), model.impute(*questions), atol=1e-6)
        assert copy.report == model.report


def test_answers_are_the_same_in_a_process_with_another_hash_seed(fitted, questions, tmp_path):
    for name in REGISTRY:
        fitted(name).save(tmp_path / name)
    program = (
        "import json, sys, oov_vectors; questions = json.load(sys.stdin);"
        "print(json.dumps([oov_vectors.load(f).impute(*questions).tolist() for f in sys.argv[1:]]))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program, *REGISTRY],
        input=json.dumps(questions).encode(),
        cwd=tmp_path,
        env={**os.environ, "PYTHONHASHSEED": "77"},
    )
    expected = [fitted(name).impute(*questions) for name in REGISTRY]
    np.testing.assert_allclose(json.loads(output), expected, atol=2e-5)


@quick
@given(words=st.lists(st.text(st.characters()) | st.sampled_from(ODD_STRINGS), max_size=4))
def test_any_string_gives_a_finite_vector(model, words):
    prediction = model.predict(words, [[f"the {word} of apple"] for word in words])
    assert prediction.vectors.shape == (len(words), model.width)
    assert np.isfinite(prediction.vectors).all()
    assert ((prediction.confidences >= 0) & (prediction.confidences <= 1)).all()


@pytest.mark.parametrize("word", ["", "😀", "漢"])
def test_with_nothing_to_go_on_the_vector_is_zeros(model, word):
    prediction = model.predict([word], [["ὦ ὦ"]])
    assert not prediction.vectors.any()
    assert (prediction.confidences[0], prediction.sources[0]) == (0, Source.NONE)
    assert model.explain(word).words == ()


def test_explanations_name_real_evidence_heaviest_first(model, toy):
    word, sentences = next(iter(toy.unseen)), ["ὦ ὦ", " ".join(toy.corpus[0]), toy.corpus[1]]
    explanation = model.explain(word, sentences)
    assert explanation.confidence == model.confidence([word], [sentences])[0]
    assert explanation.words or explanation.pieces
    assert all(text in model for text, _ in explanation.words)
    spelt = [text.strip("<>#") for text, _ in explanation.pieces if not text.startswith("shape")]
    assert all(piece in word for piece in spelt)
    expected = {sentences[1], " ".join(sentences[2])} if model.reads_context else set()
    assert {text for text, _ in explanation.sentences} == expected
    for evidence in (explanation.words, explanation.pieces, explanation.sentences):
        weights = [weight for _, weight in evidence]
        assert weights == sorted(weights, reverse=True)
        assert sum(weights) <= 1.001


@pytest.mark.parametrize("name", ["fusion", "subatt", "neighbours"])
def test_sentences_pull_a_name_towards_their_topic(fitted, toy, name):
    rng = np.random.default_rng(2)
    contexts = [[toy.sentence(topic, rng, "qxjwhy") for _ in range(4)] for topic in range(4)]
    vectors = fitted(name).impute(["qxjwhy"] * 4, contexts)
    fits = toy.cosines(vectors[:, None], toy.topic_vectors[None] + 1)
    assert fits.argmax(0).tolist() == [0, 1, 2, 3]


@quick
@given(data=st.data())
def test_case_and_normal_form_variants_get_the_known_row(imputer, toy, data):
    key = data.draw(st.sampled_from(["café", "New York", *toy.stems[:5]]))
    cased = "".join(c.upper() if data.draw(st.booleans()) else c for c in key)
    variant = unicodedata.normalize(data.draw(st.sampled_from(["NFC", "NFD", "NFKD"])), cased)
    assert imputer.impute([variant]).tobytes() == toy.table.lookup([key]).tobytes()
    assert (variant in imputer) == (variant == key)


def test_keys_that_differ_by_case_stay_distinct(imputer, toy):
    prediction = imputer.predict(["Apple", "apple", "APPLE"])
    np.testing.assert_array_equal(prediction.vectors, toy.table.lookup(["Apple", "apple", "Apple"]))
    assert prediction.sources == [Source.KNOWN, Source.KNOWN, Source.VARIANT]
    assert imputer.explain("APPLE").rule == "case"
    assert imputer.explain("cafe\u0301").rule == "Unicode normal form"


@pytest.mark.parametrize("name", ["fusion", "subatt"])
def test_sentences_past_the_counted_ones_move_a_vector_less(fitted, toy, name, monkeypatch):
    imputer, sentence = fitted(name), toy.sentence(0, np.random.default_rng(0), around="zzyzx")
    asked = ["zzyzx"] * 2, [[sentence] * 8, [sentence] * 128]
    few, many = imputer.impute(*asked)
    monkeypatch.setattr(revise, "__defaults__", (10_000,))
    if name == "subatt":
        settings = replace(imputer.model.settings, counted_sentences=10_000)
        imputer = replace(imputer, model=replace(imputer.model, settings=settings))
    few_counted, many_counted = imputer.impute(*asked)
    np.testing.assert_array_equal(few, few_counted)
    assert np.linalg.norm(many - few) < np.linalg.norm(many_counted - few)
