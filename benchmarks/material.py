"""The test words and data sets of the test split, or of the tuning split."""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from oov_vectors.corpus.documents import Corpus
from oov_vectors.evaluation.datasets import (
    RareWords,
    RatedPair,
    read_analogies,
    read_pairs,
    read_rare_words,
)
from oov_vectors.io.files import read_lines

from .workspace import Workspace

SIMILARITY_SETS = ("rareword", "men", "simlex999", "rel353", "simverb3500", "mturk771")
N_SENTENCES = 8
_SHORTEST_SENTENCE = 6


class Material:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._data, self._dev = workspace, workspace.data, workspace.dev

    def test_words(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if zlib.crc32(key.encode()) % 100 == self._dev]

    @cached_property
    def rare_words(self) -> RareWords:
        return read_rare_words(self._data / "crw" / ("crw-dev" if self._dev else "crw-562"))

    @cached_property
    def similarity_sets(self) -> dict[str, list[RatedPair]]:
        return {name: self._pairs(f"{name}.txt") for name in SIMILARITY_SETS}

    @cached_property
    def card660(self) -> list[RatedPair]:
        return self._pairs("card660.tsv")

    @cached_property
    def analogies(self) -> list[list[str]]:
        return read_analogies(self._data / "analogy/questions-words.txt.gz")

    @cached_property
    def corrections(self) -> dict[str, str]:
        lines = read_lines(self._data / "misspellings/wikipedia.dat")
        pairs = (line.lower().split("->") for line in lines if line)
        return {typo: word for typo, word in pairs if zlib.crc32(word.encode()) % 2 == self._dev}

    @cached_property
    def drawn_sentences(self) -> dict[str, list[list[str]]]:
        """What :meth:`draw_sentences` gave for the test words."""
        return pickle.loads(self._workspace.contexts("test-words").read_bytes())

    def draw_sentences(self, words: list[str]) -> dict[str, list[list[str]]]:
        """A random few from the corpus, for each word that has enough."""
        wanted, found = set(words), defaultdict(list)
        for sentence in Corpus(self._workspace.corpus).sentences("en"):
            if len(sentence) >= _SHORTEST_SENTENCE:
                for word in wanted.intersection(map(str.lower, sentence)):
                    found[word].append(sentence)
        rng = np.random.default_rng(0)
        return {
            word: [group[n] for n in rng.choice(len(group), N_SENTENCES, replace=False)]
            for word, group in sorted(found.items())
            if len(group) >= N_SENTENCES
        }

    def _pairs(self, file: str) -> list[RatedPair]:
        pairs = read_pairs(self._data / "similarity" / file)
        return [RatedPair(first.lower(), second.lower(), rating) for first, second, rating in pairs]
