"""Pipelines over the toy table."""

import numpy as np
import pytest
import spacy
from spacy.vectors import Vectors


@pytest.fixture(scope="session")
def with_table(toy):
    """``with_table()`` is a blank pipeline that holds the toy table, or the keys and rows given."""

    def make(keys=toy.table.keys, rows=toy.table.vectors):
        nlp = spacy.blank("xx")  # the quickest language to create
        ids = [nlp.vocab.strings.add(key) for key in keys]
        nlp.vocab.vectors = Vectors(data=np.array(rows), keys=ids)
        return nlp

    return make


@pytest.fixture(scope="session")
def with_imputer(with_table, model_folder):
    """``with_imputer(**settings)`` is the same, with the component on a fitted model."""

    def make(**settings):
        nlp = with_table()
        nlp.add_pipe("oov_imputer", config={"model": str(model_folder), **settings})
        return nlp

    return make


@pytest.fixture(scope="session")
def texts(toy):
    """Sentences on each topic in turn, each with an unseen word as its token 4."""
    rng = np.random.default_rng(0)
    return [
        " ".join(toy.sentence(n % 4, rng, word)) for n, word in enumerate(list(toy.unseen)[:12])
    ]
