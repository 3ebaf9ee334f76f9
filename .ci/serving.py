"""Answer from a release's model folders, in an environment that has no torch."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import oov_vectors
from oov_vectors._util.arrays import cosines

assert not find_spec("torch")
words, contexts, texts = json.loads(Path("questions.json").read_bytes()).values()
answers, mean = np.load("answers.npz"), np.load("fusion/imputer/rows.npy").mean(0)


def check_alike(vectors: np.ndarray, released: np.ndarray) -> None:
    """The promise for computed answers, as docs/formats.md gives it."""
    assert cosines(vectors - mean, released - mean).mean() > 0.9


asked = [n for n, own in enumerate(contexts) if not any(isinstance(s, str) for s in own)]
for model in ("fusion", "ngram", "neighbours"):
    imputer = oov_vectors.load(model)
    vectors = imputer.impute([words[n] for n in asked], [contexts[n] for n in asked])
    assert np.isfinite(vectors).all()
    if model != "neighbours":  # it opens as another model, whose quality the tests check
        check_alike(vectors, answers[f"{model}.vectors"][asked])
    assert imputer.explain(words[3], contexts[3]).confidence > 0
    imputer.save(f"{model}-copy")

if "--spacy" in sys.argv:
    import spacy

    nlp = spacy.load("pipeline")
    vectors = np.array([token.vector for doc in nlp.pipe(texts) for token in doc])
    check_alike(vectors, answers["tokens.vectors"])
    nlp.replace_pipe("oov_imputer", "oov_imputer")  # the bare component
    token = nlp("lomating")[0]
    assert token._.is_imputed
    np.testing.assert_allclose(token.vector, imputer.impute([token.text])[0], atol=2e-4)
else:
    assert not find_spec("spacy")
print("The serving install works.")
