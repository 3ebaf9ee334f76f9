"""No model lets a target see its own vector."""

import dataclasses

import numpy as np
import pytest

from oov_vectors.models import recipe_for
from oov_vectors.queries import Queries


@pytest.mark.parametrize("name", ["fusion", "grm", "neighbours"])
def test_a_targets_estimate_does_not_move_with_its_own_row(fitted, name):
    imputer = fitted(name)
    lexicon, target = imputer.lexicon, 200
    rows = lexicon.table.vectors.copy()
    rows[lexicon.rows[target]] = 2 * lexicon.mean - rows[lexicon.rows[target]]
    changed = dataclasses.replace(lexicon, table=dataclasses.replace(lexicon.table, vectors=rows))

    def movement(own_id):
        queries = Queries.of([lexicon.words[target]], np.array([own_id]))
        before, after = (
            recipe_for(name).refit(imputer.model, x).estimate(queries).vectors
            for x in (lexicon, changed)
        )
        return np.linalg.norm(before - after)

    # The piece means of these two are rounded to bytes, which is all that may differ.
    assert movement(target) < (0.01 if name in ("fusion", "neighbours") else 1e-5)
    assert movement(-1) > 0.05


def test_ignore_known_imputes_known_words(fitted, toy):
    words = toy.table.keys[200:260]
    prediction = fitted("fusion").predict([word.upper() for word in words], ignore_known=True)
    fits = toy.cosines(prediction.vectors, toy.table.lookup(words))
    assert set(prediction.sources) == {"imputed"}
    assert fits.mean() > 0.8
    assert fits.max() < 0.999
