"""The test words and data sets of the test split, or of the tuning split."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from oov_vectors.corpus.documents import Corpus
from oov_vectors.evaluation.tasks import (
    RareWords,
    RatedPair,
    read_analogies,
    read_pairs,
    read_rare_words,
)
from oov_vectors.io.files import read_lines
from oov_vectors.tables.read import read_table
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import Tagged, read_tagged

from .jobs import Figures, Job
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
        """This split's half of Wikipedia's list."""
        pairs = self.misspellings("wikipedia").items()
        return {typo: word for typo, word in pairs if self.is_in_split(word)}

    def misspellings(self, name: str) -> dict[str, str]:
        lines = read_lines(self._data / f"misspellings/{name}.dat")
        return dict(line.lower().split("->") for line in lines if line)

    def is_in_split(self, text: str) -> bool:
        return zlib.crc32(text.lower().encode()) % 2 == self._dev

    def tagged(self, split: str, *folders: str) -> list[list[Tagged]]:
        paths = (self._workspace.labelled(folder, split) for folder in folders)
        return [sentence for path in paths for sentence in read_tagged(path, Layout())]

    @cached_property
    def drawn_sentences(self) -> dict[str, list[list[str]]]:
        """What :func:`draw_sentences` kept."""
        return self._workspace.kept("test-words")

    def _pairs(self, file: str) -> list[RatedPair]:
        pairs = read_pairs(self._data / "similarity" / file)
        return [RatedPair(first.lower(), second.lower(), rating) for first, second, rating in pairs]


def draw_sentences(workspace: Workspace) -> Figures:
    """A random few from the corpus, for each test word that has enough."""
    wanted = set(Material(workspace).test_words(read_table(workspace.table("full")).keys))
    found, rng = defaultdict(list), np.random.default_rng(0)
    for sentence in Corpus(workspace.corpus).sentences("en"):
        if len(sentence) >= _SHORTEST_SENTENCE:
            for word in wanted.intersection(map(str.lower, sentence)):
                found[word].append(sentence)
    drawn = {
        word: [group[n] for n in rng.choice(len(group), N_SENTENCES, replace=False)]
        for word, group in sorted(found.items())
        if len(group) >= N_SENTENCES
    }
    workspace.keep("test-words", drawn)
    return {"words": len(drawn)}


SENTENCES = Job("contexts/test-words", draw_sentences, needs=("tables",))
