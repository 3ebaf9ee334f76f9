"""What the component does to docs."""

import gc
import tracemalloc
import warnings

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.tokens import Doc, Span
from spacy.vectors import Vectors

from oov_vectors.corpus.contexts import REACH
from oov_vectors.errors import ModelError, SettingsError, TableError

NAME = "qxwjhy"  # spelt like no known word, so that its sentence decides


@pytest.fixture(scope="module")
def nlp(with_imputer):
    return with_imputer()


@pytest.fixture(scope="module")
def sentences(toy):
    """Two sentences about different topics, with NAME as token 4 and 13."""
    rng = np.random.default_rng(1)
    return [toy.sentence(topic, rng, NAME) for topic in (0, 1)]


def cosine(left, right):
    return left @ right / np.linalg.norm(left) / np.linalg.norm(right)


def test_unknown_tokens_get_the_imputers_vector_and_known_ones_keep_theirs(nlp, imputer, texts):
    doc = nlp(texts[0])
    expected = imputer.predict([doc[4].text], [[texts[0].split()]])
    assert_allclose(doc[4].vector, expected.vectors[0], atol=1e-5)
    assert doc[4]._.vector_confidence == pytest.approx(expected.confidences[0])
    assert [token.i for token in doc if token._.is_imputed] == [4]
    assert_array_equal(doc[1].vector, imputer.table.lookup([doc[1].text])[0])
    assert doc[1]._.vector_confidence == 1


def test_a_case_variant_takes_the_known_words_row(nlp):
    known, variant = nlp("café CAFÉ")
    assert_array_equal(variant.vector, known.vector)
    assert variant._.is_imputed


def test_spans_entities_and_docs_reflect_imputed_vectors(nlp, toy):
    doc = nlp.make_doc(" ".join(list(toy.unseen)[:3]))
    assert doc.vector_norm == 0  # which spaCy now caches
    doc = nlp(doc)
    doc.ents = [Span(doc, 0, 2, "THING")]
    rows, other = np.array([token.vector for token in doc]), nlp("the apple")
    expected = [(doc[0], rows[0]), (doc[1:], rows[1:].mean(0)), (doc, rows.mean(0))]
    for item, vector in [*expected, (doc.ents[0], rows[:2].mean(0))]:
        assert item.has_vector
        assert_allclose(item.vector, vector, atol=1e-6)
        assert item.vector_norm == pytest.approx(np.linalg.norm(vector), rel=1e-5)
        for partner in (other, other[:1], other[1], nlp.vocab["apple"]):
            with warnings.catch_warnings(action="error"):
                assert item.similarity(partner) == pytest.approx(
                    cosine(vector, partner.vector), abs=1e-5
                )
        assert other.similarity(item) == pytest.approx(item.similarity(other), abs=1e-5)


def test_one_word_gets_different_fitting_vectors_in_different_sentences(nlp, toy, sentences):
    tokens = [nlp(" ".join(sentence))[4] for sentence in sentences]
    for topic in range(2):
        fits = toy.cosines([token.vector for token in tokens], toy.topic_vectors[topic] + 1)
        assert fits.argmax() == topic
    assert tokens[0].similarity(tokens[1]) < 0.999
    assert tokens[0].similarity(tokens[0]) == 1


def test_context_is_the_sentence_where_sentences_are_set(nlp, imputer, sentences):
    starts = [place == 0 for sentence in sentences for place in range(len(sentence))]
    doc = nlp(Doc(nlp.vocab, words=[*sentences[0], *sentences[1]], sent_starts=starts))
    expected = imputer.impute([NAME, NAME], [[sentence] for sentence in sentences])
    assert_allclose([token.vector for token in doc if token.text == NAME], expected, atol=1e-5)


def test_context_is_otherwise_a_window_without_whitespace(nlp, imputer, toy):
    far, near = toy.topic_words[0][:40], toy.topic_words[1][:REACH]
    doc = nlp(" \n ".join([NAME, *far, *near, NAME, *near, *far]))
    second = [token for token in doc if token.text == NAME][1]
    assert_allclose(second.vector, imputer.impute([NAME], [[[*near, NAME, *near]]])[0], atol=1e-5)


def test_occurrences_can_be_pooled(with_imputer, imputer, sentences):
    nlp = with_imputer(pool_occurrences=True)
    nlp.add_pipe("sentencizer", first=True)
    text = " ".join([*sentences[0], *sentences[1]])
    doc, _ = nlp.pipe([text, f"an apple {NAME}"])
    expected = imputer.impute([NAME, NAME], [sentences, sentences])
    assert_allclose([token.vector for token in doc if token.text == NAME], expected, atol=1e-5)


def test_context_can_be_switched_off(with_imputer, imputer, texts):
    token = with_imputer(use_context=False)(texts[0])[4]
    assert_allclose(token.vector, imputer.impute([token.text])[0], atol=1e-5)


def test_below_min_confidence_a_token_stays_without_a_vector(nlp, with_imputer, texts):
    confidences = [doc[4]._.vector_confidence for doc in nlp.pipe(texts)]
    threshold = float(np.median(confidences))
    wary = with_imputer(min_confidence=threshold)
    tokens = [doc[4] for doc in wary.pipe(nlp.pipe(texts))]  # a second pass replaces the first
    expected = [confidence >= threshold for confidence in confidences]
    assert set(expected) == {True, False}
    assert [(t.has_vector, t._.is_imputed, t.vector.any()) for t in tokens] == [
        (kept, kept, kept) for kept in expected
    ]
    with pytest.raises(SettingsError, match="min_confidence"):
        with_imputer(min_confidence=50)


def test_whitespace_and_words_with_nothing_to_go_on_are_left_alone(nlp):
    for token in (nlp("the \n\n apple")[1], nlp("☃")[0]):
        assert (token.has_vector, token._.is_imputed, token._.vector_confidence) == (
            False,
            False,
            0,
        )
    assert nlp("").vector_norm == 0
    with pytest.warns(UserWarning, match="W008"):
        assert nlp("☃")[0].similarity(nlp("apple")) == 0


def test_retokenising_leaves_no_stale_vector(with_imputer, texts):
    nlp = with_imputer()
    doc = nlp(texts[0])
    word = doc[4].text
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[4], [word[:5], word[5:]], heads=[doc[3], doc[3]])
    assert not any((doc[4].has_vector, doc[4].vector.any(), doc[4]._.is_imputed))
    assert nlp(doc)[4]._.is_imputed

    doc = nlp(texts[0])
    mean = doc[4:6].vector
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])
    assert_allclose(doc[4].vector, mean)


def test_a_stream_of_new_words_leaves_nothing_behind(with_imputer, toy):
    nlp = with_imputer()

    def serve(request):
        with nlp.memory_zone():
            doc = nlp(" ".join(f"{stem}x{request}" for stem in toy.stems))
            assert all(token.has_vector for token in doc)
        return len(nlp.vocab.strings), nlp.vocab.vectors.shape, nlp.vocab.vectors.n_keys

    def memory_after(requests):
        assert all(serve(request) == sizes for request in requests)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    sizes = serve(0)
    tracemalloc.start()
    early, late = memory_after(range(1, 4)), memory_after(range(4, 14))
    tracemalloc.stop()
    assert late - early < 10 * len(toy.stems) * toy.table.vectors[0].nbytes / 2


def test_without_a_model_it_builds_one(with_table, toy, texts):
    nlp = with_table()
    nlp.add_pipe("oov_imputer")
    tokens = [nlp(text)[4] for text in texts]
    assert (
        toy.cosines([t.vector for t in tokens], [toy.unseen[t.text] for t in tokens]).mean() > 0.6
    )


def test_a_pruned_table_is_not_disturbed(with_table, texts):
    nlp = with_table()
    nlp.vocab.prune_vectors(400)
    before = nlp.vocab.vectors.to_bytes(exclude=["strings"])
    nlp.add_pipe("oov_imputer")
    assert nlp(texts[0])[4].has_vector
    assert nlp.vocab.vectors.to_bytes(exclude=["strings"]) == before


def test_a_pipeline_without_a_plain_table_is_refused(model_folder):
    nlp = spacy.blank("xx")
    nlp.add_pipe("oov_imputer")
    with pytest.raises(TableError, match=r"no vector table.*oov-vectors fit"):
        nlp("word")
    nlp.vocab.vectors = Vectors(data=np.ones((9, 24), "f"), mode="floret", minn=2, maxn=3)
    for config in ({}, {"model": str(model_folder)}):
        nlp.replace_pipe("oov_imputer", "oov_imputer", config=config)
        with pytest.raises(TableError, match="floret"):
            nlp("word")


def test_a_blank_pipeline_gets_the_models_table(nlp, model_folder, texts):
    blank = spacy.blank("xx")
    blank.add_pipe("oov_imputer", config={"model": str(model_folder)})
    with blank.memory_zone():
        blank(texts[0])
    doc = blank(texts[0])
    assert_array_equal(doc.vector, nlp(texts[0]).vector)
    assert [token.i for token in doc if token._.is_imputed] == [4]


def test_a_model_from_another_space_is_refused(with_table, toy, model_folder):
    keys, rows = toy.table.keys, toy.table.vectors
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(24, 24)))[0].astype("f")
    for nlp, message in [
        (with_table(keys, rows @ rotation), "another vector space"),
        (with_table(keys, rows[:, :10]), "width 10"),
        (with_table([f"{key}_" for key in keys], rows), "shares no key"),
    ]:
        nlp.add_pipe("oov_imputer", config={"model": str(model_folder)})
        with pytest.raises(ModelError, match=message):
            nlp("word")


def test_a_subset_or_an_augmented_copy_is_the_same_space(with_table, toy, model_folder):
    keys, rows = toy.table.keys, toy.table.vectors
    nlp = with_table([*keys[1:], "added"], np.vstack([rows[1:], np.ones((1, 24), "f")]))
    nlp.add_pipe("oov_imputer", config={"model": str(model_folder)})
    doc = nlp(f"{keys[0]} added")
    assert_array_equal([token.vector for token in doc], [rows[0], np.ones(24)])
    assert not any(token._.is_imputed for token in doc)


def test_each_occurrence_in_a_sentence_has_its_own_context(with_imputer, fitted, toy):
    nlp, (left, right) = with_imputer(), (words[:20] for words in toy.topic_words[:2])
    nlp.get_pipe("oov_imputer").imputer = fusion = fitted("fusion")
    doc = nlp(" ".join([*left, "qxjwhy", "of", "qxjwhy", *right]))
    contexts = [[[*left, "qxjwhy", "of", "?", *right]], [[*left, "?", "of", "qxjwhy", *right]]]
    expected = fusion.impute(["qxjwhy"] * 2, contexts)
    np.testing.assert_allclose([doc[20].vector, doc[22].vector], expected, atol=1e-5)
    assert not np.allclose(*expected, atol=1e-3)


def test_corrections_can_be_turned_off(with_imputer, imputer, toy):
    typo = toy.stems[0][:2] + toy.stems[0][1:]
    [corrected], [literal] = (with_imputer(correct_typos=flag)(typo) for flag in (True, False))
    assert (corrected._.correction, literal._.correction) == (toy.stems[0], None)
    np.testing.assert_allclose(literal.vector, imputer.impute([typo], correct_typos=False)[0])


@pytest.mark.parametrize("pattern", ["{}{}", "{}{}2024", "{}_{}"])
def test_a_hashtag_in_running_text_is_read_as_when_alone(with_imputer, imputer, toy, pattern):
    word, nlp = pattern.format(*toy.stems[:2]), with_imputer(use_context=False)
    doc = nlp(f"the #{word} of # {word} #apple")
    assert [token.text for token in doc] == ["the", "#", word, "of", "#", word, "#", "apple"]
    expected = imputer.predict([f"#{word}", word, "apple"])
    assert_allclose([doc[n].vector for n in (2, 5, 7)], expected.vectors, atol=1e-5)
    assert doc[2]._.vector_confidence == pytest.approx(expected.confidences[0])
    assert {part.text for part in imputer.explain(f"#{word}").parts} >= {*toy.stems[:2]}
