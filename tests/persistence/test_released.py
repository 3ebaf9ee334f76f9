"""What users saved with a release opens. What they stored is exact, and answers stay near."""

import json
import pickle
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file
from spacy.tokens import Doc, DocBin

import oov_vectors
from oov_vectors._util.arrays import cosines
from oov_vectors.errors import ModelError
from oov_vectors_spacy import attach

FIRST, SECOND, THIRD = "c42861c", "1bad95f", "d020a69"
MODELS = ["fusion", "fusion-no-corpus", "grm", "subatt", "ngram", "neighbours"]
PINNED = {FIRST: MODELS, SECOND: [*MODELS, "grm-corpus", "grm-paper", "subatt-paper"]}
PINNED[THIRD] = [*PINNED[SECOND], "neighbours-memory"]
EVERY_MODEL = pytest.mark.parametrize(
    ("release", "name"),
    [(commit, name) for commit, names in PINNED.items() for name in names],
    indirect=["release"],
)
SINCE_THE_SECOND = pytest.mark.parametrize("release", [SECOND, THIRD], indirect=True)
SINCE_THE_THIRD = pytest.mark.parametrize("release", [THIRD], indirect=True)
WITH_SPACYS_PICKLES = pytest.mark.skipif(
    not find_spec("confection._config"), reason="spaCy's own pickles need a spaCy as recent"
)


class Release:
    def __init__(self, folder):
        self.folder, self.answers = folder, dict(np.load(folder / "answers.npz"))
        questions = json.loads((folder / "questions.json").read_text())
        self.words, self.contexts, self.texts = questions.values()
        self.mean = np.load(folder / "fusion/imputer/rows.npy").mean(0)

    def unpickle(self, name):
        return pickle.loads((self.folder / f"{name}.pickle").read_bytes())

    def check_alike(self, readings, name):
        assert np.isfinite(readings).all()
        old = self.answers[f"{name}.vectors"] - self.mean
        has_direction = np.abs(old).max(1) > 1e-4  # one pinned grm answers with the mean itself
        likeness = np.max([cosines(np.array(v) - self.mean, old) for v in readings], 0)
        assert likeness[has_direction].mean() > 0.9

    def check_imputer(self, imputer, name):
        prediction = imputer.predict(self.words, self.contexts)
        if imputer.model.name == "neighbours":
            self.check_quality(imputer)
        else:
            # Some earlier models read typos as they stand, so either reading may be the old one.
            literal = imputer.impute(self.words, self.contexts, correct_typos=False)
            self.check_alike([prediction.vectors, literal], name)
        assert ((prediction.confidences >= 0) & (prediction.confidences <= 1)).all()

    def check_quality(self, imputer):
        """Its formula has given way to a network, which is to be no worse on the table's words."""
        keys, lexicon = imputer.table.keys, imputer.lexicon
        found = imputer.forget().predict(keys, ignore_known=True, correct_typos=False).vectors
        real = cosines(found - lexicon.mean, imputer.table.lookup(keys) - lexicon.mean).mean()
        assert real > imputer.report["cosine"]["neighbours"]

    def check_pipeline(self, nlp):
        self.check_alike([[t.vector for doc in nlp.pipe(self.texts) for t in doc]], "tokens")

    def check_stored_docs(self, docs):
        tokens = [token for doc in docs for token in doc]
        found = {
            "vectors": [token.vector for token in tokens],
            "confidences": [token._.vector_confidence for token in tokens],
            "corrections": [token._.correction or "" for token in tokens],
        }
        for field, values in found.items():
            if f"tokens.{field}" in self.answers:
                assert_array_equal(values, self.answers[f"tokens.{field}"][: len(tokens)])


@pytest.fixture(scope="module", params=PINNED)
def release(request, tmp_path_factory):
    archive = Path(__file__).parents[1] / "formats" / f"{request.param}.tar.xz"
    shutil.unpack_archive(archive, folder := tmp_path_factory.mktemp("release"))
    return Release(folder)


@EVERY_MODEL
def test_a_model_answers_alike_also_once_saved_or_pickled_again(release, name, tmp_path):
    imputer = oov_vectors.load(release.folder / name)
    release.check_imputer(imputer, name)
    imputer.save(tmp_path)
    asked = release.words[:100], release.contexts[:100]
    for copy in (oov_vectors.load(tmp_path), pickle.loads(pickle.dumps(imputer))):
        assert_allclose(copy.impute(*asked), imputer.impute(*asked), atol=1e-5)


@EVERY_MODEL
def test_what_a_model_stored_comes_back_exactly(release, name, tmp_path):
    old, new = release.folder / name / "imputer", tmp_path / "imputer"
    oov_vectors.load(old).save(tmp_path)
    for file in ("keys.json", "rows.npy"):
        read = np.load if file == "rows.npy" else lambda path: json.loads(path.read_text())
        assert_array_equal(read(new / file), read(old / file), strict=True)
    before, after = (load_file(folder / "model.safetensors") for folder in (old, new))
    if name.startswith("neighbours"):
        return  # it stored only an index of the keys
    weights = [key for key in before if key.startswith("model.") and ".wholes." not in key]
    changed = {
        key.split(".")[2] for key in weights if not np.array_equal(before[key], after.get(key))
    }
    # Only the layers that weighed typos, or that have since gained an input, may differ.
    of_typos = {"typo_scores", "slip_scores", "joined_score", "describe_guess", "describe_relative"}
    assert changed <= (of_typos if name.startswith("fusion") else set())


@SINCE_THE_THIRD
@pytest.mark.parametrize("name", ["fusion", "grm", "neighbours-memory"])
def test_a_memory_comes_back_exactly(release, name, tmp_path):
    saved = json.loads(str(release.answers[f"{name}.terms"]))
    oov_vectors.load(release.folder / name).save(tmp_path)
    for imputer in map(oov_vectors.load, (release.folder / name, tmp_path)):
        found = [(word, list(term[:3])) for word, term in imputer.terms.items()]
        assert found == [(word, term[:3]) for word, term in saved.items()]
        vectors = imputer.impute(imputer.terms, correct_typos=False)
        assert_array_equal(vectors, release.answers[f"{name}.term_vectors"])


@pytest.mark.parametrize("name", ["fusion", "grm", "subatt", "ngram", "neighbours"])
def test_a_model_can_learn_and_save(release, name, tmp_path):
    before = oov_vectors.load(release.folder / name)
    before.learn([f"zorblax {text}" for text in release.texts]).save(tmp_path)
    terms = oov_vectors.load(tmp_path).terms
    assert terms["zorblax"].count == len(release.texts)
    assert set(before.terms) <= set(terms)


def test_an_earlier_untrained_model_advises_saving_it_again(release, caplog, tmp_path):
    oov_vectors.load(release.folder / "neighbours").save(tmp_path)
    oov_vectors.load(tmp_path)
    assert caplog.text.count("Save it again") == 1


def test_a_pickled_imputer(release):
    release.check_imputer(release.unpickle("imputer"), "fusion")


def test_a_saved_pipeline(release):
    release.check_pipeline(spacy.load(release.folder / "pipeline"))


@WITH_SPACYS_PICKLES
def test_a_pickled_pipeline(release):
    release.check_pipeline(release.unpickle("pipeline"))


@SINCE_THE_THIRD
@WITH_SPACYS_PICKLES
def test_a_pipeline_with_no_fit(release):
    saved = spacy.load(release.folder / "untrained-pipeline")
    for nlp in (saved, release.unpickle("untrained-pipeline")):
        release.check_imputer(nlp.get_pipe("oov_imputer").imputer, "neighbours")
        assert nlp(saved.get_pipe("oov_imputer").imputer.table.keys[0] + "ed")[0].has_vector


def test_saved_docs(release):
    vocab = spacy.load(release.folder / "pipeline").vocab
    docs = DocBin().from_disk(release.folder / "docs.spacy").get_docs(vocab)
    release.check_stored_docs(map(attach, docs))


@WITH_SPACYS_PICKLES
def test_a_pickled_doc(release):
    release.check_stored_docs([attach(release.unpickle("doc"))])


def test_saved_imputing_vectors(release):
    vectors = KeyedVectors.load(str(release.folder / "imputing.kv"))[release.words]
    release.check_alike([vectors], "alone")


@SINCE_THE_SECOND
@pytest.mark.parametrize("name", ["grm", "subatt"])
def test_a_pickled_network(release, name):
    release.check_imputer(release.unpickle(name), name)


@pytest.mark.parametrize("release", [SECOND], indirect=True)
def test_a_tagger_without_a_score_changes_only_the_labels_of_typos_that_it_missed(release):
    tokens = [t for doc in spacy.load(release.folder / "tagger").pipe(release.texts) for t in doc]
    is_corrected = np.array([bool(token._.correction) for token in tokens])
    is_newly_corrected = is_corrected & (release.answers["tokens.corrections"] == "")
    labels = np.array([token.ent_type_ for token in tokens])
    assert is_newly_corrected.mean() < 0.02
    assert ((labels == release.answers["tagger.labels"]) | is_newly_corrected).all()


@SINCE_THE_THIRD
def test_a_tagger_scores_within_a_point_of_its_old_figure(release):
    sentences, gold, old = json.loads((release.folder / "tagger.json").read_text()).values()
    nlp = spacy.load(release.folder / "tagger")
    docs = nlp.pipe(Doc(nlp.vocab, words) for words in sentences)
    assert np.equal([token.ent_type_ for doc in docs for token in doc], gold).mean() >= old - 0.01


@SINCE_THE_SECOND
def test_a_whole_model_folder(release, tmp_path):
    folder = shutil.copytree(release.folder / "export", tmp_path / "model")
    imputer = spacy.load(folder / "pipeline").get_pipe("oov_imputer").imputer
    release.check_imputer(imputer, "grm")
    added = oov_vectors.export(imputer, folder, words=release.words[:20], overwrite=True)
    old = KeyedVectors.load(str(release.folder / "export" / "vectors.kv"))
    assert set(old.key_to_index) == {*imputer.table.keys, *added}


@SINCE_THE_SECOND
def test_a_pickled_vectorizer(release, monkeypatch):
    monkeypatch.chdir(release.folder)
    release.check_alike([release.unpickle("vectorizer").transform(release.texts)], "texts")


@SINCE_THE_THIRD
def test_a_pickled_vectorizer_that_encodes(release, monkeypatch):
    monkeypatch.chdir(release.folder)
    vectors = release.unpickle("encoder").transform(release.texts)
    assert_allclose(vectors, oov_vectors.load("fusion").encode(release.texts), atol=1e-5)


@SINCE_THE_THIRD
def test_pickled_vectorizers_accept_their_model_once_it_is_upgraded(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release.folder, tmp_path / "copy"))
    embedder, encoder = (release.unpickle(name) for name in ("vectorizer", "encoder"))
    oov_vectors.load(encoder.model).save(encoder.model)
    assert encoder.transform(release.texts).any()
    for model in {embedder.model, encoder.model}:
        oov_vectors.load(model).learn(glossary=["zorblax"]).save(model)
    assert embedder.transform(release.texts).any()
    with pytest.raises(ModelError, match="not the model"):
        release.unpickle("encoder").transform(release.texts)


@SINCE_THE_SECOND
def test_pickled_answers(release):
    prediction = release.unpickle("prediction")
    assert_array_equal(prediction.vectors, release.answers["fusion.vectors"])
    assert_array_equal(prediction.confidences, release.answers["fusion.confidences"])
    assert len(prediction.corrections) == len(release.words)
    for n, saved in enumerate(release.unpickle("explanations")):
        assert (saved.word, saved.source) == (release.words[n], prediction.sources[n])
        assert saved.confidence == pytest.approx(prediction.confidences[n], abs=1e-4)


@SINCE_THE_SECOND
def test_a_pickled_table_and_corpus(release):
    table, corpus = release.unpickle("table"), release.unpickle("corpus")
    assert_array_equal(table.vectors, np.load(release.folder / "fusion/imputer/rows.npy"))
    imputer = oov_vectors.fit(table, model="ngram", corpus=corpus, lang="xx", compare=False)
    assert imputer.memory.usage.n_documents == 50
    release.check_imputer(imputer, "ngram")
