import numpy as np
import pytest


@pytest.fixture(scope="session")
def write(toy):
    """``write(word, topic, n)`` is so many sentences on that topic, each with the word in it."""

    def write(word, topic, n, seed=0):
        rng = np.random.default_rng([topic, seed])
        return [" ".join(toy.sentence(topic, rng, word)) for _ in range(n)]

    return write


@pytest.fixture(scope="session")
def topics_of(toy):
    """The topic that each vector is nearest to."""
    return lambda rows: toy.cosines(rows[:, None], toy.topic_vectors + 1).argmax(1).tolist()
