"""Give a released model's answers, from its folder, in an environment that has no torch."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import oov_vectors

assert not find_spec("torch")
words, contexts, texts = json.loads(Path("questions.json").read_bytes()).values()
answers = np.load("answers.npz")
asked = [n for n, own in enumerate(contexts) if not any(isinstance(s, str) for s in own)]
for model in ("fusion", "ngram", "neighbours"):
    imputer = oov_vectors.load(model)
    vectors = imputer.impute([words[n] for n in asked], [contexts[n] for n in asked])
    np.testing.assert_allclose(vectors, answers[f"{model}.vectors"][asked], atol=2e-4)
    assert imputer.explain(words[3], contexts[3]).confidence > 0
    imputer.save(f"{model}-copy")

if "--spacy" in sys.argv:
    import spacy

    nlp = spacy.load("pipeline")
    vectors = [token.vector for doc in nlp.pipe(texts) for token in doc]
    np.testing.assert_allclose(vectors, answers["tokens.vectors"], atol=2e-4)
    nlp.replace_pipe("oov_imputer", "oov_imputer")  # the bare component
    new = next(
        n for n in asked if not contexts[n] and answers["neighbours.sources"][n] == "imputed"
    )
    token = nlp(spacy.tokens.Doc(nlp.vocab, [words[new]]))[0]
    np.testing.assert_allclose(token.vector, answers["neighbours.vectors"][new], atol=2e-4)
else:
    assert not find_spec("spacy")
print("The serving install works.")
