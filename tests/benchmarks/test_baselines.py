"""The comparison systems learn the toy language, and keep the promises of the model protocol."""

import functools
import itertools

import numpy as np
import pytest

from benchmarks.studies.baselines import BASELINES
from benchmarks.studies.systems import train
from oov_vectors.corpus.documents import Corpus
from oov_vectors.tables.lexicon import Lexicon

QUICK = {"epochs": 12, "batch_size": 32, "learning_rate": 0.01}
SPELLERS = ["bos", "love", "attentive-mimicking", "hice"]
READERS = [name for name, kind in BASELINES.items() if kind.reads_context]


@pytest.fixture(scope="module")
def baseline(toy):
    lexicon = Lexicon.of(toy.table)
    sample = Corpus(toy.corpus).sample(lexicon, lang="en", per_word=32, seed=0)

    @functools.cache
    def fit(name):
        settings = QUICK if name in SPELLERS else {}
        return train(name, settings, lexicon, sample if name in READERS else None)[0]

    return fit


@pytest.mark.parametrize("name", SPELLERS)
def test_spelling_places_unseen_forms(baseline, toy, name):
    vectors = baseline(name).impute(toy.unseen)
    assert toy.cosines(vectors, list(toy.unseen.values())).mean() > 0.4


@pytest.mark.parametrize("name", READERS)
def test_sentences_place_an_opaque_name(baseline, toy, name):
    rng, topics = np.random.default_rng(0), range(len(toy.topic_vectors))
    contexts = [[toy.sentence(topic, rng, around="qqq") for _ in range(8)] for topic in topics]
    vectors = baseline(name).impute(["qqq"] * len(topics), contexts)
    likeness = toy.cosines(vectors[:, None], toy.topic_vectors[None] + 1)
    assert likeness.argmax(1).tolist() == list(topics)


@pytest.mark.parametrize("name", BASELINES)
def test_an_answer_does_not_depend_on_its_batch(baseline, toy, name):
    rng, words = np.random.default_rng(0), [*list(toy.unseen)[:3], "x", "語", "ba" * 40]
    contexts = [[toy.sentence(0, rng, around=w) for _ in range(n % 3)] for n, w in enumerate(words)]
    together = baseline(name).impute(words, contexts)
    alone = [baseline(name).impute([w], [c])[0] for w, c in zip(words, contexts, strict=True)]
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together, alone, atol=1e-4)


def test_zeros_fall_back_on_lower_case(baseline, toy):
    capitalised, unknown = baseline("zeros").impute([toy.stems[0].title(), "qqq"])
    assert (capitalised == toy.table.lookup([toy.stems[0]])).all()
    assert not unknown.any()


def test_timed_training_goes_on_until_its_time_is_up(toy, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr("time.process_time", lambda: next(ticks))
    settings, lexicon = {"epochs": 1, "learning_rate": 0.02}, Lexicon.of(toy.table)
    short, long = (train("bos", settings, lexicon, None, seconds)[1] for seconds in (20, 200))
    assert 1 < len(short["validation"]["bos"]) < len(long["validation"]["bos"]) / 5
    assert 200 < long["cpu_seconds"] < 210
