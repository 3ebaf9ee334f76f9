"""A made-up language in which a word's vector is its topic's, its stem's and its ending's."""

import itertools

import numpy as np

from oov_vectors.tables.table import Table

ENDINGS = ["", "s", "ed", "ing", "ness", "ly"]
FUNCTION_WORDS = ["the", "a", "of", "and", "is", "."]
SPECIAL_KEYS = ["Apple", "apple", "café", "New York"]
N_TOPICS = 4

QUICK_SETTINGS = {
    "fusion": {"epochs": 6, "context_epochs": 12, "hidden_width": 48, "batch_size": 64},
    "grm": {
        "epochs": 6,
        "synonym_positives": 0,
        "n_pieces": 300,
        "batch_size": 64,
        "learning_rate": 0.01,
    },
    "subatt": {"epochs": 8, "batch_size": 32, "learning_rate": 0.005},
    "ngram": {},
    "neighbours": {},
}


class Toy:
    """``table`` lacks one form of each stem; ``unseen`` maps those forms to their true vectors."""

    def __init__(self, n_stems=160, width=24, seed=0, noise=0.2):
        rng = np.random.default_rng(seed)
        syllables = ["".join(pair) for pair in itertools.product("bdfgklmnprtvz", "aeiou")]
        self.stems = list(dict.fromkeys("".join(rng.choice(syllables, 3)) for _ in range(n_stems)))
        self.topic_vectors = rng.normal(size=(N_TOPICS, width))
        ending_vectors = 0.4 * rng.normal(size=(len(ENDINGS), width))
        known = {word: rng.normal(size=width) for word in FUNCTION_WORDS + SPECIAL_KEYS}
        self.unseen, self.topic_words = {}, [[] for _ in range(N_TOPICS)]
        stem_vectors = rng.normal(size=(len(self.stems), width))
        for (e, ending), (s, stem) in itertools.product(enumerate(ENDINGS), enumerate(self.stems)):
            vector = self.topic_vectors[s % N_TOPICS] + stem_vectors[s] + ending_vectors[e]
            vector += noise * rng.normal(size=width)
            if e == 1 + s % (len(ENDINGS) - 1):
                self.unseen[stem + ending] = vector + 1
            else:
                known[stem + ending] = vector
                self.topic_words[s % N_TOPICS].append(stem + ending)
        # Names, which only their sentences can place.
        for number in range(n_stems):
            name = "".join(rng.choice(list("cdhjqswxy"), 6))
            known[name] = self.topic_vectors[number % N_TOPICS] + 0.5 * rng.normal(size=width)
            self.topic_words[number % N_TOPICS].append(name)
        self.table = Table.of(known, np.array(list(known.values()), np.float32) + 1)
        self.corpus = [self.sentence(n % N_TOPICS, rng) for n in range(10 * n_stems)]

    def sentence(self, topic, rng, around=None):
        """Tokens on a topic, with the word ``around`` in their middle."""
        words = rng.choice(self.topic_words[topic], 6).tolist()
        return ["the", *words[:3], *([around] if around else []), "of", *words[3:], "."]

    def cosines(self, vectors, truths):
        """Centred cosines."""
        mean = self.table.vectors.mean(0)
        left, right = np.asarray(vectors) - mean, np.asarray(truths) - mean
        return (
            (left * right).sum(-1) / np.linalg.norm(left, axis=-1) / np.linalg.norm(right, axis=-1)
        )
