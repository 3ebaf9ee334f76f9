"""The shipped configs' models, on small docs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import load_model_from_config
from thinc.api import fix_random_seed

from oov_vectors.errors import SettingsError
from oov_vectors_spacy.labelled.corpora import Task
from oov_vectors_spacy.taggers.architectures import bilstm_encoder, imputed_embed
from oov_vectors_spacy.taggers.scoring import Scores, score
from oov_vectors_spacy.taggers.training import SHIPPED, read_config

GOLD = {
    "tags": [*"AB!BABABAB"],
    "entities": ["B-X", "L-X", "O", "-", "U-Y", *"OOOOO"],
    "cats": {"yes": 1, "no": 0},
}


@pytest.fixture(scope="module")
def start(model_folder, texts):
    """``start(name)`` is that config's pipeline after a few updates, and its examples."""

    def start(name):
        fix_random_seed(0)
        config = read_config(name, {"paths.imputer": str(model_folder), "nlp.lang": "xx"})
        nlp = load_model_from_config(config, auto_fill=True)
        examples = [Example.from_dict(nlp.make_doc(text), GOLD) for text in texts[:3]]
        examples.insert(1, Example.from_dict(nlp.make_doc(""), {}))
        nlp.initialize(lambda: examples)
        for _ in range(3):
            nlp.update(examples, annotates=["oov_imputer"])
        return nlp, examples

    return start


@pytest.mark.parametrize("name", SHIPPED)
def test_no_output_depends_on_the_rest_of_the_batch(start, texts, name):
    nlp, _ = start(name)
    model = nlp.pipeline[-1][1].model
    docs = list(nlp.pipe(["apple", "", " ".join(texts[:4]), "the apple is", texts[5]]))
    for doc, together in zip(docs, model.predict(docs), strict=True):
        if len(doc):
            assert np.ptp(together) > 1e-5
            assert_allclose(together, model.predict([doc])[0], atol=1e-5, rtol=1e-4)
    assert docs[1].cats == nlp("").cats


@pytest.mark.parametrize("name", SHIPPED)
def test_training_without_the_imputers_annotations_is_an_error(start, name):
    nlp, examples = start(name)
    with pytest.raises(SettingsError, match="annotating_components"):
        nlp.update(examples)


def test_the_entity_taggers_gradients_match_finite_differences(start):
    """Through the CRF, the LSTM and the projection, with thinc and PyTorch both on the way."""
    nlp, examples = start("bilstm-crf")
    ner = nlp.get_pipe("ner")
    docs = [nlp.get_pipe("oov_imputer")(example.predicted) for example in examples]
    ner.update(examples)
    parameters = [(node, name) for node in ner.model.walk() for name in node.param_names]
    gradients = [node.get_grad(name).copy() for node, name in parameters]
    assert "transitions" in {name for _, name in parameters}
    for (node, name), gradient in zip(parameters, gradients, strict=True):
        value, size, losses = node.get_param(name).copy(), np.linalg.norm(gradient), []
        for step in (1e-2, -1e-2):
            node.set_param(name, value + step * gradient / size)
            losses.append(ner.get_loss(examples, ner.model.predict(docs))[0])
        node.set_param(name, value)
        assert (losses[0] - losses[1]) / 2e-2 == pytest.approx(size, rel=0.02)


def test_the_entity_tagger_gives_legal_tags_and_keeps_earlier_entities(start, texts):
    nlp, _ = start("bilstm-crf")
    ner = nlp.get_pipe("ner")
    transitions = ner.model.get_param("transitions")
    transitions[:, ner.tags.index("I-X")] = 100  # which cannot begin or end a sequence
    assert ner.predict([nlp(texts[0])]) == [["B-X", *["I-X"] * 8, "L-X"]]
    assert [len(ent) for ent in nlp(texts[0]).ents] == [10]

    doc = nlp.make_doc(texts[0])
    doc.ents = [Span(doc, 1, 2, "GIVEN")]
    assert [ent.label_ for ent in nlp(doc).ents] == ["GIVEN"]


def test_entities_may_run_over_a_line_break_but_never_begin_or_end_in_one(start):
    nlp, _ = start("bilstm-crf")
    ner = nlp.get_pipe("ner")
    ner.model.get_param("transitions")[:, ner.tags.index("I-X")] = 100
    docs = nlp.pipe(["\n the old\napple \n\nthe  new apple\t\n", "\n", ""])
    assert [[ent.text for ent in doc.ents] for doc in docs] == [
        ["the old\napple", "the  new apple"],
        [],
        [],
    ]


def test_the_embedding_reads_imputed_vectors_and_can_tell_shapes_apart(with_imputer, texts):
    nlp = with_imputer()
    doc, cases = nlp(texts[0]), nlp("café CAFÉ")
    plain, shaped = (imputed_embed(6, shape).initialize(X=[doc]) for shape in (False, True))
    weights = next(node for node in plain.walk() if node.name == "linear").get_param("W")
    expected = np.array([token.vector for token in doc]) @ weights.T
    assert_allclose(plain.predict([doc])[0], expected, atol=1e-5)
    assert_array_equal(*plain.predict([cases])[0])
    assert not np.allclose(*shaped.predict([cases])[0])


def test_the_embedding_can_scale_vectors_by_their_confidence(with_imputer, texts):
    doc = with_imputer()(texts[0])
    confidences = np.array([token._.vector_confidence for token in doc])
    assert ((confidences > 0) & (confidences < 1)).any()
    read = imputed_embed(6, scale_by_confidence=True).layers[0].predict([doc]).data
    assert_allclose(read, [token.vector for token in doc] * confidences[:, None], atol=1e-6)


def test_an_odd_lstm_width_is_refused():
    with pytest.raises(SettingsError, match="even width"):
        bilstm_encoder(7, 1)


def test_scores_on_all_tokens_and_on_unknown_ones(with_table):
    vocab, words = with_table().vocab, ["the", "zzz", "apple", "qqq"]
    gold = Doc(vocab, words=words, tags=[*"ABAB"], ents=["B-X", "I-X", "B-Y", "O"])
    guess = Doc(vocab, words=words, tags=[*"ABAA"], ents=["B-X", "I-X", "O", "B-Y"])
    assert score([gold], [guess], Task.TAGS) == {
        "all": Scores(4, 75, pytest.approx((80 + 200 / 3) / 2), None),
        "unknown": Scores(2, 50, pytest.approx((0 + 200 / 3) / 2), None),
    }
    assert score([gold], [guess], Task.ENTITIES) == {
        "all": Scores(4, 50, 50, 50),
        "unknown": Scores(2, 50, pytest.approx(100 / 3), pytest.approx(200 / 3)),
    }
    gold, guess = (Doc(vocab, words=["apple"]) for _ in range(2))
    gold.cats, guess.cats = {"a": 1, "b": 0}, {"a": 0.6, "b": 0.4}
    assert score([gold], [guess], Task.CLASSES) == {
        "all": Scores(1, 100, 100, None),
        "unknown": Scores(0, None, None, None),
    }
