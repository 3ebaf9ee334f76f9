"""What users saved with a release opens, and answers as it did then."""

import json
import pickle
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from spacy.tokens import DocBin

import oov_vectors
from oov_vectors_spacy import attach

ARCHIVES = sorted((Path(__file__).parents[1] / "formats").glob("*.tar.xz"))
MODELS = ["fusion", "fusion-no-corpus", "grm", "subatt", "ngram", "neighbours"]
WITH_SPACYS_PICKLES = pytest.mark.skipif(
    not find_spec("confection._config"), reason="spaCy's own pickles need a spaCy as recent"
)


class Release:
    def __init__(self, folder):
        self.folder, self.answers = folder, dict(np.load(folder / "answers.npz"))
        questions = json.loads((folder / "questions.json").read_text())
        self.words, self.contexts, self.texts = questions.values()

    def unpickle(self, name):
        return pickle.loads((self.folder / f"{name}.pickle").read_bytes())

    def check(self, name, vectors, confidences):
        np.testing.assert_allclose(vectors, self.answers[f"{name}.vectors"], atol=2e-4)
        np.testing.assert_allclose(confidences, self.answers[f"{name}.confidences"], atol=2e-4)

    def check_imputer(self, imputer, name):
        prediction = imputer.predict(self.words, self.contexts)
        self.check(name, prediction.vectors, prediction.confidences)
        assert prediction.sources == self.answers[f"{name}.sources"].tolist()

    def check_docs(self, docs):
        tokens = [token for doc in docs for token in doc]
        self.check("tokens", [t.vector for t in tokens], [t._.vector_confidence for t in tokens])


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name.split(".")[0])
def release(request, tmp_path_factory):
    shutil.unpack_archive(request.param, folder := tmp_path_factory.mktemp("release"))
    return Release(folder)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_answers_alike_also_once_saved_or_pickled_again(release, name, tmp_path):
    imputer = oov_vectors.load(release.folder / name)
    imputer.save(tmp_path)
    for copy in (imputer, oov_vectors.load(tmp_path), pickle.loads(pickle.dumps(imputer))):
        release.check_imputer(copy, name)


def test_a_pickled_imputer(release):
    release.check_imputer(release.unpickle("imputer"), "fusion")


def test_a_saved_pipeline(release):
    release.check_docs(spacy.load(release.folder / "pipeline").pipe(release.texts))


@WITH_SPACYS_PICKLES
def test_a_pickled_pipeline(release):
    release.check_docs(release.unpickle("pipeline").pipe(release.texts))


def test_saved_docs(release):
    vocab = spacy.load(release.folder / "pipeline").vocab
    docs = [*map(attach, DocBin().from_disk(release.folder / "docs.spacy").get_docs(vocab))]
    release.check_docs(docs)


@WITH_SPACYS_PICKLES
def test_a_pickled_doc(release):
    others = spacy.load(release.folder / "pipeline").pipe(release.texts[1:])
    release.check_docs([release.unpickle("doc"), *others])


def test_saved_imputing_vectors(release):
    vectors = KeyedVectors.load(str(release.folder / "imputing.kv"))[release.words]
    np.testing.assert_allclose(vectors, release.answers["alone.vectors"], atol=2e-4)
