"""The component, and what it feeds, answer for a remembered word as the imputer does."""

import pickle

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.ml.staticvectors import StaticVectors
from spacy.tokens import Doc

from oov_vectors.results import Source
from oov_vectors_spacy.taggers.architectures import imputed_embed

NAME, SYMBOL, COMPOUND = "qxwjhyqa", "CAFÉ", "qxw-jhy"  # the table has café
WORDS = [NAME, SYMBOL, COMPOUND]


@pytest.fixture(scope="module")
def learnt(imputer, toy):
    rng = np.random.default_rng(0)
    uses = [toy.sentence(n, rng, word) for n, word in enumerate(WORDS) for _ in range(30)]
    learnt = imputer.learn([*toy.corpus, *uses], glossary={SYMBOL: toy.stems[1]})
    assert set(WORDS) <= set(learnt.terms)
    return learnt


@pytest.fixture(scope="module")
def sentences(toy):
    """Each word as token 4, on a topic that is not its own."""
    rng = np.random.default_rng(1)
    return [toy.sentence(3, rng, word) for word in WORDS]


def run(nlp, sentences, **options):
    return list(nlp.pipe((Doc(nlp.vocab, words) for words in sentences), **options))


def with_reader(nlp):
    """Adds a trained component, whose layer shows the vectors that it reads."""
    layer = StaticVectors(nO=24, nM=24)
    layer.set_param("W", np.eye(24, dtype="f"))
    nlp.add_pipe("sentencizer").model = layer
    return lambda docs: layer.predict(docs).data.reshape(len(docs), -1, 24)


@pytest.mark.parametrize("pool", [False, True])
def test_tokens_have_the_remembered_vector_in_any_sentence_and_any_copy(
    with_imputer, learnt, sentences, tmp_path, pool
):
    nlp, sourcing = with_imputer(pool_occurrences=pool), with_imputer()
    nlp.get_pipe("oov_imputer").imputer = learnt
    nlp.to_disk(tmp_path)
    sourcing.remove_pipe("oov_imputer")
    sourcing.add_pipe("oov_imputer", source=nlp)
    expected = learnt.predict(WORDS)
    for copy in (nlp, sourcing, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        tokens = [doc[4] for doc in run(copy, sentences, n_process=1 + (copy is sourcing))]
        assert_array_equal([token.vector for token in tokens], expected.vectors)
        assert_array_equal([token._.vector_confidence for token in tokens], expected.confidences)
        assert all(token._.is_imputed and not token._.correction for token in tokens)


def test_fed_models_and_taggers_read_it(with_imputer, learnt, sentences):
    nlp = with_imputer(feed_models=True)
    nlp.get_pipe("oov_imputer").imputer, read = learnt, with_reader(nlp)
    docs = run(nlp, sentences)
    assert_array_equal(read(docs)[:, 4], learnt.impute(WORDS))
    assert_array_equal(imputed_embed(8).layers[0].predict(docs).data[4::10], learnt.impute(WORDS))


def test_a_new_imputer_leaves_nothing_of_the_old(with_imputer, imputer, learnt, sentences):
    nlp = with_imputer(feed_models=True)
    read, docs = with_reader(nlp), [Doc(nlp.vocab, words) for words in sentences]
    assert imputer.predict([SYMBOL]).sources == [Source.VARIANT]
    for current in (imputer, learnt, learnt.forget([NAME]), learnt.forget()):
        nlp.get_pipe("oov_imputer").imputer = current
        docs = list(nlp.pipe(docs))
        expected = current.impute(WORDS, [[sentence] for sentence in sentences])
        assert_allclose([doc[4].vector for doc in docs], expected, atol=1e-5)
        assert_allclose(read(docs)[:, 4], expected, atol=1e-5)
