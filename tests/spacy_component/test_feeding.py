import pickle

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.training import Example
from thinc.api import fix_random_seed
from tiny_spacy import TOK2VEC

from oov_vectors.errors import SettingsError

COMPONENTS = {
    "tagger": {"tok2vec": TOK2VEC},
    "parser": {"tok2vec": TOK2VEC},
    "ner": {"tok2vec": TOK2VEC},
    "textcat": {
        "@architectures": "spacy.TextCatReduce.v1",
        "tok2vec": TOK2VEC,
        "exclusive_classes": True,
        "use_reduce_mean": True,
        **dict.fromkeys(["use_reduce_first", "use_reduce_last", "use_reduce_max"], False),
    },
}


def examples(nlp, texts):
    gold = {
        "tags": [*"ABABABABAB"],
        "heads": [0] * 10,
        "deps": ["ROOT", *["dep"] * 9],
        "entities": ["U-X", *"OOOOOOOOO"],
        "cats": {"yes": 1, "no": 0},
    }
    return [Example.from_dict(nlp.make_doc(text), gold) for text in texts]


def encodings(nlp, text):
    """What each component's encoder makes of the text, once it has been through the pipeline."""
    doc = nlp(text)
    encoders = [nlp.get_pipe(name).model.get_ref("tok2vec") for name in COMPONENTS]
    return [np.vstack(encoder.predict([doc])) for encoder in encoders]


@pytest.fixture(scope="module")
def trained(with_table, texts, tmp_path_factory):
    """The folder of a pipeline whose four stock components read the table."""
    fix_random_seed(0)
    nlp = with_table()
    for name, model in COMPONENTS.items():
        nlp.add_pipe(name, config={"model": model})
    nlp.initialize(lambda: examples(nlp, texts))
    nlp.to_disk(folder := tmp_path_factory.mktemp("trained"))
    return folder


@pytest.fixture
def fed(trained, model_folder):
    nlp = spacy.load(trained)
    config = {"model": str(model_folder), "feed_models": True}
    nlp.add_pipe("oov_imputer", first=True, config=config)
    return nlp


def test_models_see_an_imputed_vector_as_they_would_a_row(fed, trained, texts, tmp_path, caplog):
    stock = spacy.load(trained)
    unfed = encodings(stock, texts[0])
    token = fed(texts[0])[4]
    stock.vocab.set_vector(token.text, token.vector)
    fed.to_disk(tmp_path)
    for nlp in (fed, spacy.load(tmp_path)):
        found = zip(encodings(nlp, texts[0]), encodings(stock, texts[0]), unfed, strict=True)
        for encoding, with_row, without in found:
            assert_array_equal(encoding, with_row)
            assert not np.allclose(encoding, without)
    assert not caplog.text


def test_text_without_unknown_words_gives_exactly_the_old_predictions(fed, trained, toy):
    stock, text = spacy.load(trained), " \n".join(toy.corpus[0])
    assert fed(text).to_json() == stock(text).to_json()
    for encoding, old in zip(encodings(fed, text), encodings(stock, text), strict=True):
        assert_array_equal(encoding, old)
    assert len(fed("")) == 0


def test_models_are_not_fed_unless_asked(trained, model_folder, texts):
    nlp = spacy.load(trained)
    before = encodings(nlp, texts[0])
    nlp.add_pipe("oov_imputer", first=True, config={"model": str(model_folder)})
    assert_array_equal(encodings(nlp, texts[0])[0], before[0])


def test_standing_after_the_models_is_reported_once(trained, model_folder, texts, caplog):
    nlp = spacy.load(trained)
    nlp.add_pipe(
        "oov_imputer", after="parser", config={"model": str(model_folder), "feed_models": True}
    )
    nlp(texts[0]), nlp(texts[1])
    [message] = caplog.messages
    assert "cannot feed tagger, parser, because it runs later. Add it with first=True" in message


def test_having_nothing_to_feed_is_reported(with_imputer, caplog):
    with_imputer(feed_models=True)("word")
    assert "feed_models does nothing" in caplog.text


def test_fine_tuning_learns_from_imputed_vectors(fed, texts):
    doc = fed(texts[0])
    layer = next(n for n in fed.get_pipe("tagger").model.walk() if n.name == "static_vectors")
    output, backprop = layer.begin_update([doc])
    backprop(output)
    expected = output.data.T @ np.array([token.vector for token in doc])
    assert_allclose(layer.get_grad("W"), expected, rtol=1e-4, atol=1e-4)

    fed.update(examples(fed, texts), annotates=["oov_imputer"], exclude=["parser"])
    with pytest.raises(SettingsError, match="annotating_components"):
        fed.update(examples(fed, texts))


def test_corrections_reach_both_the_vectors_and_the_spelling_features(
    with_table, texts, model_folder, toy
):
    nlp = with_table()
    for name, model in COMPONENTS.items():
        nlp.add_pipe(
            name, config={"model": model | {"tok2vec": TOK2VEC | {"subword_features": True}}}
        )
    nlp.initialize(lambda: examples(nlp, texts))
    word = toy.stems[0]
    right, typo = f"the {word} of", f"the {word[:2]}{word[3]}{word[2]}{word[4:]} of"
    expected = encodings(nlp, right)
    config = {"model": str(model_folder), "feed_models": True, "feed_corrections": True}
    nlp.add_pipe("oov_imputer", first=True, config=config)
    assert nlp(typo).text == typo
    assert [token._.correction for token in nlp(typo)] == [None, word, None]
    for text in (right, typo):
        for found, wanted in zip(encodings(nlp, text), expected, strict=True):
            assert_allclose(found, wanted, atol=1e-6)


def test_feeding_corrections_needs_feeding(with_imputer):
    with pytest.raises(SettingsError, match="needs feed_models"):
        with_imputer(feed_corrections=True)


@pytest.mark.parametrize("corrections", [False, True])
def test_removing_the_component_leaves_a_stock_pipeline(trained, model_folder, texts, corrections):
    nlp = spacy.load(trained)
    unfed = encodings(nlp, texts[0])
    config = {"model": str(model_folder), "feed_models": True, "feed_corrections": corrections}
    nlp.add_pipe("oov_imputer", first=True, config=config)
    nlp.add_pipe("oov_imputer", name="second", config={"model": str(model_folder)})
    nlp(texts[0])
    assert b"oov_vectors" not in pickle.dumps(nlp.remove_pipe("textcat")[1].model)

    _, removed = nlp.remove_pipe("oov_imputer")
    removed(nlp.make_doc(texts[0]))
    assert all(doc[4].has_vector for doc in nlp.pipe(texts[:2], n_process=2))
    nlp.remove_pipe("second")
    assert not {"remove_pipe", "_multiprocessing_pipe"} & set(vars(nlp))
    assert not any(b"oov_vectors" in pickle.dumps(pipe.model) for _, pipe in nlp.pipeline)
    encoder = nlp.get_pipe("tagger").model.get_ref("tok2vec")
    assert_array_equal(np.vstack(encoder.predict([nlp(texts[0])])), unfed[0])
    assert nlp.update(examples(nlp, texts), exclude=["parser"])["tagger"] > 0
