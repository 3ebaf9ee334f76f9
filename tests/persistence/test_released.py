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

FIRST, SECOND = "c42861c", "1bad95f"
MODELS = ["fusion", "fusion-no-corpus", "grm", "subatt", "ngram", "neighbours"]
PINNED = {FIRST: MODELS, SECOND: [*MODELS, "grm-corpus", "grm-paper", "subatt-paper"]}
SINCE_THE_SECOND = pytest.mark.parametrize("release", [SECOND], indirect=True)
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
        if (corrections := self.answers.get(f"{name}.corrections")) is not None:
            assert imputer.correct(self.words, self.contexts) == corrections.tolist()

    def check_docs(self, docs):
        tokens = [token for doc in docs for token in doc]
        self.check("tokens", [t.vector for t in tokens], [t._.vector_confidence for t in tokens])
        if (corrections := self.answers.get("tokens.corrections")) is not None:
            assert [token._.correction or "" for token in tokens] == corrections.tolist()


@pytest.fixture(scope="module", params=PINNED)
def release(request, tmp_path_factory):
    archive = Path(__file__).parents[1] / "formats" / f"{request.param}.tar.xz"
    shutil.unpack_archive(archive, folder := tmp_path_factory.mktemp("release"))
    return Release(folder)


@pytest.mark.parametrize(
    ("release", "name"),
    [(commit, name) for commit, names in PINNED.items() for name in names],
    indirect=["release"],
)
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


@SINCE_THE_SECOND
@pytest.mark.parametrize("name", ["grm", "subatt"])
def test_a_pickled_network(release, name):
    release.check_imputer(release.unpickle(name), name)


@SINCE_THE_SECOND
def test_a_trained_tagger(release):
    docs = spacy.load(release.folder / "tagger").pipe(release.texts)
    labels = [token.ent_type_ for doc in docs for token in doc]
    assert labels == release.answers["tagger.labels"].tolist()


@SINCE_THE_SECOND
def test_a_whole_model_folder(release, tmp_path):
    folder = shutil.copytree(release.folder / "export", tmp_path / "model")
    imputer = spacy.load(folder / "pipeline").get_pipe("oov_imputer").imputer
    release.check_imputer(imputer, "grm")
    added = oov_vectors.export(imputer, folder, words=release.words[:20], overwrite=True)
    saved = KeyedVectors.load(str(release.folder / "export" / "vectors.kv"))
    np.testing.assert_allclose(imputer.impute(added), saved[added], atol=2e-4)


@SINCE_THE_SECOND
def test_a_pickled_vectorizer(release, monkeypatch):
    monkeypatch.chdir(release.folder)
    vectors = release.unpickle("vectorizer").transform(release.texts)
    np.testing.assert_allclose(vectors, release.answers["texts.vectors"], atol=2e-4)


@SINCE_THE_SECOND
def test_pickled_answers(release):
    prediction = release.unpickle("prediction")
    release.check("fusion", prediction.vectors, prediction.confidences)
    imputer = oov_vectors.load(release.folder / "fusion")
    for saved, sentences in zip(release.unpickle("explanations"), release.contexts, strict=False):
        today = imputer.explain(saved.word, sentences)
        for field in ("source", "rule", "correction"):
            assert getattr(today, field) == getattr(saved, field)
        for field in ("words", "pieces", "sentences", "parts"):
            weights = dict(getattr(saved, field))
            assert dict(getattr(today, field)) == pytest.approx(weights, abs=2e-4)


@SINCE_THE_SECOND
def test_a_pickled_table_and_corpus(release):
    table, corpus = release.unpickle("table"), release.unpickle("corpus")
    imputer = oov_vectors.fit(table, model="neighbours", corpus=corpus, lang="xx", compare=False)
    vectors = imputer.impute(release.words, release.contexts)
    np.testing.assert_allclose(vectors, release.answers["neighbours.vectors"], atol=2e-4)
