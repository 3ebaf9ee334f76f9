import numpy as np
import pytest
from toy import QUICK_SETTINGS

import oov_vectors
from oov_vectors.corpus.contexts import Contexts
from oov_vectors.layers.running import infer, restored
from oov_vectors.models.fusion.context import ContextBatch, Guess, Ops, revise
from oov_vectors.models.fusion.network import ContextNetwork, SpellingNetwork
from oov_vectors.queries import Queries
from oov_vectors.retrieval.relative_search import SOURCES
from oov_vectors.retrieval.relatives import RelativeIndex
from oov_vectors.tables.lexicon import Lexicon


@pytest.mark.parametrize(
    ("query", "relative", "source"),
    [
        ("#x-café-9", "café", "part"),
        ("pineapple", "apple", "part"),
        ("aplpe", "apple", "edit"),
        ("nev yurk", "new york", "edit"),
        ("xxew yorxx", "new york", "overlap"),
        ("new y", "new york", "prefix"),
        ("ripple", "apple", "suffix"),
    ],
)
def test_each_source_finds_its_kind_of_relative(toy, query, relative, source):
    lexicon = Lexicon.of(toy.table)
    found = RelativeIndex.build(lexicon).find([query], np.array([-1]), 24)
    [standings] = found.standings[found.ids == lexicon.ids[relative]]
    assert standings[SOURCES.index(source)] > 0


@pytest.mark.parametrize("name", ["fusion", "neighbours"])
def test_a_typo_lands_by_its_word(fitted, toy, name):
    words = toy.stems[:40]
    vectors = fitted(name).impute([word[:2] + word[3] + word[2] + word[4:] for word in words])
    assert toy.cosines(vectors, toy.table.lookup(words)).mean() > 0.85


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("known", [[], ["apple", "new york"]])
def test_the_array_functions_equal_the_networks(fitted, toy, known):
    model = fitted("fusion").model
    settings, lexicon, means = model.settings, model.lexicon, model.index.pieces.means
    words = [*list(toy.unseen)[:20], "aplpe", "😀", "", *known]
    own_ids = np.array([lexicon.ids.get(word, -1) for word in words])
    features = model.index.features(Queries.of(words, own_ids))
    assert (features.own_ids is not None) == bool(known)
    sentences = [[[*s, word] for s in toy.corpus[: n % 5]] for n, word in enumerate(words)]
    reading = model.read(Queries.of(words, own_ids))
    batch = ContextBatch.of(Guess.of(reading), Contexts.of(words, sentences, ids=lexicon.ids))

    spelling = restored(
        lambda: SpellingNetwork(lexicon, means, settings.hidden_width), model.spelling
    )
    context = restored(lambda: ContextNetwork(settings, lexicon), model.context)
    on_arrays = [
        *reading[:4],
        *revise(Ops(np, model.context.linear, model.context.get, lexicon.centred), batch),
    ]
    for ours, torchs in zip(
        on_arrays, [*infer(spelling, features)[:4], *infer(context, batch)], strict=True
    ):
        assert ours.dtype == np.float32
        np.testing.assert_allclose(ours, torchs, atol=1e-4, rtol=1e-5)


def test_confidence_follows_the_real_cosine(fitted, toy):
    imputer = fitted("fusion")
    real = toy.cosines(imputer.impute(toy.unseen), list(toy.unseen.values()))
    assert imputer.confidence(toy.unseen).mean() == pytest.approx(real.mean(), abs=0.05)
    assert imputer.confidence(["qwjxhs", "xshdcc", "yjqqwd"]).max() < real.mean() - 0.3


def test_without_a_corpus_sentences_still_help(toy):
    settings = QUICK_SETTINGS["fusion"] | {"epochs": 2}
    imputer = oov_vectors.fit(toy.table, settings=settings, compare=False)
    rng, names = np.random.default_rng(0), toy.topic_words[0][-20:]
    contexts = [[toy.sentence(0, rng, name)] for name in names]
    alone, helped = (
        toy.cosines(
            imputer.predict(names, given, ignore_known=True).vectors, toy.table.lookup(names)
        )
        for given in (None, contexts)
    )
    assert helped.mean() > alone.mean() + 0.1


def test_a_tiny_corpus_is_not_learnt_from(toy, caplog):
    settings = QUICK_SETTINGS["fusion"] | {"epochs": 1}
    imputer = oov_vectors.fit(toy.table, corpus=toy.corpus[:5], settings=settings)
    assert "too small to learn context" in caplog.text
    assert np.isfinite(imputer.impute(["zap"], [toy.corpus[:2]])).all()
