"""Merged tokens, and tables that are keyed by another attribute than the text."""

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.tokens import Doc
from spacy.vectors import Vectors
from thinc.api import NumpyOps, Ops

from oov_vectors_spacy import attach
from oov_vectors_spacy.feeding import token_vectors


def add_merging(nlp, entity):
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": entity}])
    nlp.add_pipe("merge_entities")


@pytest.mark.parametrize("has_model", [True, False])
@pytest.mark.parametrize("n_unknown", [1, 2])
def test_an_entity_of_unknown_words_is_imputed_after_a_merge(
    with_table, model_folder, imputer, toy, has_model, n_unknown
):
    entity = " ".join([*list(toy.unseen)[:n_unknown], toy.stems[9]][:2])
    add_merging(nlp := with_table(), entity)
    config = {"model": str(model_folder) if has_model else None, "use_context": False}
    nlp.add_pipe("oov_imputer", config=config)
    for doc in (nlp(f"the {entity}"), nlp(f"a {entity}")):
        assert doc[1]._.is_imputed
        assert 0 < doc[1]._.vector_confidence < 1
        assert toy.cosines(doc[1].vector, imputer.impute([entity])[0]) > 0.99
        assert_array_equal(token_vectors(NumpyOps(), [doc], is_train=False).data[1], doc[1].vector)


def test_a_row_that_the_user_gave_a_phrase_stays(with_imputer, toy):
    entity, nlp = " ".join(list(toy.unseen)[:2]), with_imputer()
    nlp.vocab.set_vector(entity, np.arange(toy.table.width, dtype="f"))
    token = nlp(Doc(nlp.vocab, [entity]))[0]
    assert (token.vector.tolist(), token._.is_imputed) == ([*range(toy.table.width)], False)


def test_a_later_merge_is_as_unsure_as_its_parts(with_imputer, toy):
    entity, nlp = " ".join(list(toy.unseen)[:2]), with_imputer()
    parts = nlp(f"the {entity}")[1:]
    add_merging(nlp, entity)
    token = nlp(f"the {entity}")[1]
    assert_allclose(token.vector, parts.vector)
    assert token._.is_imputed
    assert token._.vector_confidence == min(part._.vector_confidence for part in parts)


@pytest.mark.filterwarnings("ignore:.*W109")
def test_a_later_merge_has_the_mean_of_its_own_doc(with_imputer, toy, tmp_path):
    entity, nlp = f"qxwjhy {toy.stems[9]}", with_imputer()
    texts = [" ".join([*words[:5], entity, *words[5:9]]) for words in toy.topic_words]
    expected = [doc[5:7].vector for doc in nlp.pipe(texts)]
    assert not np.allclose(expected[0], expected[1], atol=0.1)
    add_merging(nlp, entity)
    in_workers, docs = list(nlp.pipe(texts, n_process=2)), list(nlp.pipe(texts))
    nlp.to_disk(tmp_path)  # with the first doc's mean in its table
    joined = attach(Doc.from_docs(docs))
    slices = [joined[at + 2 : at + 8].as_doc(copy_user_data=True) for at in range(0, 40, 10)]
    for tokens in (
        *([doc[5] for doc in own] for own in (docs, in_workers, spacy.load(tmp_path).pipe(texts))),
        list(joined)[5::10],
        [attach(doc)[3] for doc in slices],
    ):
        assert_allclose([token.vector for token in tokens], expected, atol=1e-6)
        assert all(token.text == entity and token._.is_imputed for token in tokens)
    fed = token_vectors(NumpyOps(), docs, is_train=True).data[5::10]
    assert_allclose(fed, expected, atol=1e-6)


def test_an_earlier_docs_mean_is_never_taken_for_a_row(with_imputer, imputer, toy):
    entity, nlp = f"qxwjhy {toy.stems[9]}", with_imputer()
    add_merging(nlp, entity)
    nlp(" ".join([*toy.topic_words[0][:5], entity]))
    [token] = nlp.get_pipe("oov_imputer")(Doc(nlp.vocab, [entity]))
    assert_allclose(token.vector, imputer.impute([entity])[0], atol=1e-5)


def test_a_mean_with_zeros_from_a_run_without_the_component_is_not_a_row(with_imputer, toy):
    entity, nlp = f"{next(iter(toy.unseen))} {toy.stems[9]}", with_imputer()
    expected = nlp(entity).vector
    add_merging(nlp, entity)
    nlp(entity, disable=["oov_imputer"])
    assert_allclose(nlp(entity)[0].vector, expected, atol=1e-6)


def test_a_row_that_the_user_gave_a_phrase_outlasts_a_later_merge(with_imputer, toy):
    entity, nlp = " ".join(list(toy.unseen)[:2]), with_imputer()
    add_merging(nlp, entity)
    nlp(entity)
    nlp.vocab.set_vector(entity, row := np.linspace(1, 2, toy.table.width, dtype="f"))
    [token] = nlp(entity)
    assert_array_equal(token.vector, row)
    assert (token._.is_imputed, token._.vector_confidence) == (False, 1)


@pytest.mark.parametrize("imputes_first", [True, False])
def test_a_merge_of_blanks_has_no_vector(with_table, model_folder, imputes_first):
    add_merging(nlp := with_table(), "漢 字")
    nlp.add_pipe("oov_imputer", first=imputes_first or None, config={"model": str(model_folder)})
    [token] = nlp("漢 字")
    assert (token.has_vector, token._.vector_confidence) == (False, 0)


@pytest.mark.parametrize("attr", ["LOWER", "NORM"])
def test_tokens_are_looked_up_by_the_tables_attribute(toy, imputer, model_folder, attr):
    nlp, unseen = spacy.blank("xx"), next(iter(toy.unseen))
    ids = [nlp.vocab.strings.add(key) for key in toy.table.keys]
    nlp.vocab.vectors = Vectors(data=np.array(toy.table.vectors), keys=ids, attr=attr)
    nlp.tokenizer.add_special_case("teh", [{"ORTH": "teh", "NORM": "the"}])
    text = f"APPLE teh {unseen.title()} {toy.stems[5].upper()}"
    stock = nlp(text)
    nlp.add_pipe("oov_imputer", config={"model": str(model_folder)})
    doc = nlp(text)
    for before in filter(lambda token: token.has_vector, stock):
        assert_array_equal(doc[before.i].vector, before.vector)
        assert (doc[before.i].has_vector, doc[before.i]._.is_imputed) == (True, False)
    keys = [getattr(token, f"{attr.lower()}_") for token in doc]
    assert_allclose(doc[2].vector, imputer.impute([unseen], [[keys]])[0], atol=1e-5)


class OnGpu:
    """Like a CuPy array, it takes NumPy's indices, and does not turn into a NumPy array unasked."""

    def __init__(self, values):
        self.values, self.shape, self.size = values, values.shape, values.size

    def reshape(self, shape):
        return OnGpu(self.values.reshape(shape))

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __setitem__(self, index, value):
        self.values[index] = value


class GpuOps(Ops):
    def asarray(self, data, *, dtype=None):
        return OnGpu(np.array(data, dtype))


def test_a_model_on_a_gpu_reads_a_table_that_is_not(with_imputer, toy):
    doc = with_imputer()(f"{toy.stems[9]}  {next(iter(toy.unseen))}")
    fed = token_vectors(GpuOps(), [doc], is_train=False).data
    assert_array_equal(fed.values, [token.vector for token in doc])
