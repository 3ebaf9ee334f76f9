"""Merged tokens, and tables that are keyed by another attribute than the text."""

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.vectors import Vectors
from thinc.api import NumpyOps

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
    token = nlp(spacy.tokens.Doc(nlp.vocab, [entity]))[0]
    assert (token.vector.tolist(), token._.is_imputed) == ([*range(toy.table.width)], False)


def test_a_later_merge_is_as_unsure_as_its_parts(with_imputer, toy):
    entity, nlp = " ".join(list(toy.unseen)[:2]), with_imputer()
    parts = nlp(f"the {entity}")[1:]
    add_merging(nlp, entity)
    token = nlp(f"the {entity}")[1]
    assert_allclose(token.vector, parts.vector)
    assert token._.is_imputed
    assert token._.vector_confidence == min(part._.vector_confidence for part in parts)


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
