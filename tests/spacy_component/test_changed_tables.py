"""A pipeline's table that is changed, before the first text or after it."""

import pickle

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.vectors import Vectors

from oov_vectors.errors import ModelError
from oov_vectors.tables.table import Table, in_same_space


def overwrite(nlp):
    nlp.vocab.vectors.data[:] = nlp.vocab.vectors.data[:, ::-1].copy()


def replace_array(nlp):
    nlp.vocab.vectors.data = -nlp.vocab.vectors.data


def replace_table(nlp):
    old = nlp.vocab.vectors
    nlp.vocab.vectors = Vectors(data=old.data.copy(), keys=list(old.key2row)[::-1])


def retrain_the_commonest(nlp):
    vectors = nlp.vocab.vectors
    for key in list(vectors.key2row)[: int(0.09 * vectors.n_keys)]:
        nlp.vocab.set_vector(key, -vectors[key])


CHANGES = [overwrite, replace_array, replace_table, retrain_the_commonest]


@pytest.fixture(params=["added", "loaded"])
def nlp(request, with_imputer, tmp_path):
    """Once loaded, the imputer reads the vocab's own array, so the two always agree."""
    if request.param == "added":
        return with_imputer()
    with_imputer().to_disk(tmp_path / "saved")
    return spacy.load(tmp_path / "saved")


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("n_earlier", [0, 1])
def test_a_table_that_has_left_the_space_is_refused(nlp, texts, change, n_earlier, tmp_path):
    list(nlp.pipe(texts[:n_earlier]))
    change(nlp)
    copy = pickle.loads(pickle.dumps(nlp))
    for use in (lambda: nlp(texts[0]), lambda: nlp.to_disk(tmp_path), lambda: copy(texts[0])):
        with pytest.raises(ModelError, match=r"another vector space.*oov-vectors fit"):
            use()


def test_a_few_rows_set_by_the_user_are_fine(nlp, toy, texts):
    nlp(texts[0])
    row = np.ones(toy.table.width, "f")
    for word in [*toy.table.keys[:10], *list(toy.unseen)[-150:]]:
        nlp.vocab.set_vector(word, row)
    copy = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    for doc in (nlp(texts[0]), copy(texts[0])):
        assert_array_equal(doc[0].vector, row)
        assert doc[4]._.is_imputed


def test_docs_from_another_table_are_refused(with_imputer, with_table, toy, texts):
    nlp, same, other = with_imputer(), with_table(), with_table(rows=-toy.table.vectors)
    assert_array_equal(nlp(same(texts[0])).vector, nlp(texts[0]).vector)
    with pytest.raises(ModelError, match="another vector space"):
        nlp(other(texts[0]))


@pytest.mark.parametrize("change", [overwrite, replace_array])
def test_the_training_free_model_follows_the_table(with_table, texts, change):
    used, fresh = with_table(), with_table()
    for nlp in (used, fresh):
        nlp.add_pipe("oov_imputer")
    used(texts[0])
    change(used), change(fresh)
    assert_allclose(used(texts[0])[4].vector, fresh(texts[0])[4].vector, atol=1e-5)


def test_tables_differ_if_their_commonest_words_do(toy):
    rows = toy.table.vectors.copy()
    rows[:10] *= -1
    assert in_same_space(toy.table, Table.of(toy.table.keys, rows))
    rows[10 : int(0.09 * len(rows))] *= -1
    assert not in_same_space(toy.table, Table.of(toy.table.keys, rows))
