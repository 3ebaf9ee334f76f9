"""Answer from the models that smoke.py fitted, in an environment that has no torch."""

import sys
from importlib.util import find_spec

import numpy as np

import oov_vectors

assert not find_spec("torch")
word, tokens = "lomating", ["lomas", "lomating", "lomated"]
for model in ("fusion", "ngram", "neighbours"):
    imputer = oov_vectors.load(model)
    np.testing.assert_allclose(imputer.impute([word])[0], np.load(f"{model}.npy"), atol=1e-4)
    assert imputer.explain(word, [tokens]).confidence > 0
    imputer.save(f"{model}-copy")

if "--spacy" in sys.argv:
    import spacy

    nlp = spacy.load("fusion/pipeline")
    np.testing.assert_allclose(nlp(word)[0].vector, np.load("fusion.npy"), atol=1e-4)
    nlp.replace_pipe("oov_imputer", "oov_imputer")  # the bare component
    np.testing.assert_allclose(nlp(word)[0].vector, np.load("neighbours.npy"), atol=1e-4)
else:
    assert not find_spec("spacy")
print("The serving install works.")
