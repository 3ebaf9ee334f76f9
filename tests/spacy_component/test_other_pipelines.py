"""The component behaves the same however it came into its pipeline."""

import functools
import gc
import pickle
import weakref

import numpy as np
import pytest
import spacy
from numpy.testing import assert_allclose, assert_array_equal
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from thinc.api import fix_random_seed
from tiny_spacy import TOK2VEC

from oov_vectors.errors import ModelError

pytestmark = pytest.mark.filterwarnings("ignore:.*W113")  # that a source has another table

NAME = "oov_imputer"
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 8}


def add_encoder(nlp):
    """A stock component that reads the table, and leaves what it made of it in ``doc.tensor``."""
    fix_random_seed(0)
    nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
    nlp.initialize()
    return nlp


def tensor(nlp, texts):
    return np.array([doc.tensor for doc in nlp.pipe(texts)])


class Ways:
    """Each method gives a pipeline of the component and an encoder."""

    def __init__(self, with_table, config, texts, folder):
        self._with_table, self._config, self._texts, self._folder = (
            with_table,
            config,
            texts,
            folder,
        )

    def added(self):
        nlp = add_encoder(self._with_table())
        nlp.add_pipe(NAME, first=True, config=self._config)
        return nlp

    def sourced(self):
        return self._sourcing(self._used())

    def sourced_unused(self):
        return self._sourcing(self.added())

    def sourced_twice_and_unpickled(self):
        source = pickle.loads(pickle.dumps(self.sourced()))
        return pickle.loads(pickle.dumps(self._sourcing(source)))

    def loaded(self):
        self.sourced().to_disk(self._folder / "saved")
        return spacy.load(self._folder / "saved")

    def unpickled(self):
        return pickle.loads(pickle.dumps(self._used()))

    def trained(self):
        return self._train({"factory": NAME, **self._config})

    def sourced_and_trained(self):
        self._used().to_disk(self._folder / "source")
        return self._train({"source": str(self._folder / "source")})

    def _used(self):
        (nlp := self.added())(self._texts[0])
        return nlp

    def _sourcing(self, source):
        nlp = add_encoder(self._with_table())
        assert nlp.add_pipe(NAME, first=True, source=source) is nlp.get_pipe(NAME)
        return nlp

    def _train(self, block):
        """From a config that names no table."""
        nlp, data = spacy.blank("xx"), self._folder / "data.spacy"
        docs = [Doc(nlp.vocab, text.split(), tags=[*"ABABABABAB"]) for text in self._texts]
        DocBin(docs=docs).to_disk(data)
        nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
        nlp.add_pipe("tagger", config={"model": {"tok2vec": LISTENER}})
        config = nlp.config.copy()
        config["nlp"]["pipeline"].insert(0, NAME)
        config["components"][NAME] = block
        config["paths"].update(train=str(data), dev=str(data))
        config["training"].update(max_steps=2, eval_frequency=1, annotating_components=[NAME])
        config.to_disk(self._folder / "config.cfg")
        train(self._folder / "config.cfg", self._folder / "trained")
        return spacy.load(self._folder / "trained" / "model-last")


@pytest.fixture(scope="module")
def ways(with_table, model_folder, texts, tmp_path_factory):
    def make(feed_models):
        config = {"model": str(model_folder), "feed_models": feed_models}
        return Ways(with_table, config, texts, tmp_path_factory.mktemp("ways"))

    return make


@pytest.fixture(scope="module")
def made(ways):
    return functools.cache(lambda way, feed_models: getattr(ways(feed_models), way)())


@pytest.mark.parametrize("n_process", [1, 2])
@pytest.mark.parametrize("feed_models", [False, True])
@pytest.mark.parametrize("way", [name for name in vars(Ways) if not name.startswith("_")])
def test_it_behaves_the_same(made, with_table, imputer, texts, way, feed_models, n_process):
    nlp = made(way, feed_models)
    docs = list(nlp.pipe(texts, n_process=n_process, batch_size=6))
    words = [doc[4].text for doc in docs]
    expected = imputer.predict(words, [[text.split()] for text in texts])
    assert_allclose([doc[4].vector for doc in docs], expected.vectors, atol=1e-5)
    assert_allclose([doc[4]._.vector_confidence for doc in docs], expected.confidences, atol=1e-5)
    assert [[token.i for token in doc if token._.is_imputed] for doc in docs] == [[4]] * len(docs)

    stock = add_encoder(with_table())
    stock.get_pipe("tok2vec").model.from_bytes(nlp.get_pipe("tok2vec").model.to_bytes())
    for word, vector in zip(words, expected.vectors, strict=True) if feed_models else ():
        stock.vocab.set_vector(word, vector)
    assert_allclose([doc.tensor for doc in docs], tensor(stock, texts), atol=1e-4)


@pytest.mark.parametrize("feed_models", [False, True])
def test_training_is_the_same_with_a_sourced_component(made, texts, feed_models):
    added, sourced = (made(way, feed_models) for way in ("trained", "sourced_and_trained"))
    assert_allclose(tensor(sourced, texts), tensor(added, texts), atol=1e-4)


def test_the_two_pipelines_are_independent(ways, with_table, texts):
    source, nlp = ways(True).added(), add_encoder(with_table())
    expected = tensor(source, texts)
    nlp.add_pipe(NAME, name="guesser", first=True, source=source)
    assert source.get_pipe(NAME).name == NAME
    source.remove_pipe(NAME)
    gone = weakref.ref(source)
    del source
    gc.collect()
    assert gone() is None
    assert_array_equal(tensor(nlp, texts), expected)


def test_pipelines_that_share_a_model_are_each_fed_as_they_say(ways, with_table, texts):
    fed, unfed = ways(True).added(), ways(False).added()
    expected = tensor(fed, texts), tensor(unfed, texts)
    unfed.remove_pipe("tok2vec")
    unfed.add_pipe("tok2vec", source=fed)
    assert_array_equal(tensor(unfed, texts), expected[1])
    unfed.remove_pipe("tok2vec")  # which restores the layers of both
    assert_array_equal(tensor(fed, texts), expected[0])


@pytest.mark.parametrize("is_used", [False, True])
def test_sourcing_into_another_space_is_refused(with_imputer, with_table, toy, tmp_path, is_used):
    source, nlp = with_imputer(), with_table(rows=-toy.table.vectors)
    list(source.pipe(["word"] * is_used))
    nlp.add_pipe(NAME, source=source)
    for use in (lambda: nlp("word"), lambda: nlp.to_disk(tmp_path), nlp.to_bytes):
        with pytest.raises(ModelError, match="another vector space"):
            use()
    assert source(toy.stems[0] + "x")[0].has_vector


@pytest.mark.parametrize("n_keys", [0, 300])
def test_sourcing_into_less_of_a_table_works_and_saves(
    with_imputer, with_table, toy, texts, tmp_path, n_keys
):
    source = with_imputer()
    expected = [doc.vector for doc in source.pipe(texts)]

    def sourcing():
        keys, rows = toy.table.keys[:n_keys], toy.table.vectors[:n_keys]
        nlp = with_table(keys, rows) if n_keys else spacy.blank("xx")
        nlp.add_pipe(NAME, source=source)
        return nlp

    sourcing().to_disk(tmp_path)
    from_bytes = type(source).from_config(source.config).from_bytes(sourcing().to_bytes())
    for nlp in (sourcing(), spacy.load(tmp_path), from_bytes):
        assert_allclose([doc.vector for doc in nlp.pipe(texts)], expected, atol=1e-5)
