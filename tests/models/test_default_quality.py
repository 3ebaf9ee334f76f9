"""The default model with its default settings, on a table as noisy as real ones."""

import numpy as np
from toy import Toy

import oov_vectors


def test_the_defaults_keep_their_quality():
    toy, rng = Toy(n_stems=300, noise=1.2), np.random.default_rng(0)
    imputer = oov_vectors.fit(toy.table, corpus=toy.corpus)
    assert imputer.model.settings.frequency_damping > 0  # `adapt` left the defaults alone
    typos = [word[:2] + word[3] + word[2] + word[4:] for word in toy.stems]
    nearest = [near[0].text for near in imputer.nearest(typos, topn=1)]
    names = ["".join(rng.choice(list("cdhjqswxy"), 6)) for _ in range(100)]
    placed = imputer.impute(names, [[toy.sentence(n % 4, rng, w)] for n, w in enumerate(names)])
    scores = {
        "spelling": toy.cosines(imputer.impute(toy.unseen), list(toy.unseen.values())).mean(),
        "typos": np.mean(np.array(nearest) == toy.stems),
        "corrections": np.mean(np.array(imputer.correct(typos)) == toy.stems),
        "context": toy.cosines(placed, np.tile(toy.topic_vectors + 1, (25, 1))).mean(),
    }
    floors = {"spelling": 0.655, "typos": 0.98, "corrections": 0.98, "context": 0.88}
    assert {name: score for name, score in scores.items() if score < floors[name]} == {}
    assert imputer.report["cosine"]["fusion"] > 0.465
