"""Vectors for whole texts."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from oov_vectors.adapters.sklearn import TextVectorizer
from oov_vectors.errors import InputError, ModelError, SettingsError


def test_a_text_is_the_mean_of_its_tokens_each_in_its_own_context(imputer, toy):
    word, (left, right) = "qxjwhy", (words[:30] for words in toy.topic_words[:2])
    tokens = [word, *left, *right, word]
    found = imputer.embed([tokens, " ".join(tokens), [], "ὦ"])
    imputed = imputer.impute([word, word], [[[word, *left]], [[*right, word]]])
    expected = np.concatenate([imputed, imputer.impute(left + right)]).mean(0)
    np.testing.assert_allclose(found, [expected, expected, 0 * expected, 0 * expected], atol=1e-5)
    assert imputer.embed([]).shape == (0, imputer.width)


@pytest.mark.parametrize("texts", ["one text", pd.DataFrame({"text": ["a"]}), ["a", np.nan]])
def test_what_is_not_a_list_of_texts_is_refused(imputer, texts):
    with pytest.raises(InputError, match="string"):
        imputer.embed(texts)


def test_the_vectorizer_feeds_a_classifier_and_travels_light(model_folder, imputer, toy):
    texts, topics = pd.Series(map(" ".join, toy.corpus[:80])), np.arange(80) % 4
    vectorizer = TextVectorizer(model=model_folder)
    classifier = make_pipeline(vectorizer, LogisticRegression())
    assert cross_val_score(classifier, texts, topics, cv=2).mean() > 0.9
    message = pickle.dumps(vectorizer.fit(texts))
    assert len(message) < 1000
    for copy in (pickle.loads(message), clone(vectorizer)):
        np.testing.assert_allclose(copy.transform(texts), imputer.embed(texts), atol=1e-6)


def test_a_pickled_vectorizer_refuses_only_what_changes_its_features(imputer, fitted, tmp_path):
    imputer.save(tmp_path)
    messages = [pickle.dumps(TextVectorizer(tmp_path, m).fit()) for m in ("embed", "encode")]

    def require_refusal(message):
        with pytest.raises(ModelError, match="not the model that this TextVectorizer was fitted"):
            pickle.loads(message).transform(["apple"])

    imputer.learn(glossary={"qxjwhy": "apple"}).save(tmp_path)
    assert pickle.loads(messages[0]).transform(["apple"]).any()
    require_refusal(messages[1])
    fitted("ngram").save(tmp_path)
    require_refusal(messages[0])
    imputer.save(tmp_path)
    assert all(pickle.loads(message).transform(["apple"]).any() for message in messages)


def test_the_vectorizer_takes_either_method_and_says_that_it_takes_strings(
    model_folder, imputer, toy
):
    texts = [f"the {toy.stems[0][:-1]}q of {toy.stems[1]}"]
    vectorizer = TextVectorizer(model_folder, method="encode", correct_typos=False)
    expected = imputer.encode(texts, correct_typos=False)
    np.testing.assert_array_equal(vectorizer.fit_transform(texts), expected)
    tags = get_tags(vectorizer).input_tags
    assert (tags.string, tags.two_d_array) == (True, False)
    with pytest.raises(SettingsError, match="embed or encode"):
        TextVectorizer(model_folder, method="mean").fit()


def test_a_long_text_is_embedded_in_slices_to_the_same_vector(imputer, toy, monkeypatch):
    tokens = [token for sentence in toy.corpus[:20] for token in [*sentence, "qxjwhy"]]
    whole = imputer.embed([tokens, tokens[:30]]), imputer.encode([tokens, tokens[:30]])
    monkeypatch.setattr("oov_vectors.texts._WORDS_AT_A_TIME", 17)
    sliced = imputer.embed([tokens, tokens[:30]]), imputer.encode([tokens, tokens[:30]])
    np.testing.assert_allclose(sliced, whole, atol=1e-5)


def test_embed_reads_a_word_as_impute_does(fitted, toy):
    imputer, (first, second, other) = fitted("fusion"), toy.stems[:3]
    tokens = [first, second, other, first + second]
    expected = imputer.impute(tokens, [[tokens]] * len(tokens)).mean(0)
    spaced = [*tokens[:3], "\n", " ", tokens[3]]
    np.testing.assert_allclose(imputer.embed([tokens, spaced]), [expected] * 2, atol=1e-5)
