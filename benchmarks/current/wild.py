"""The words that people really bring: names, jargon, hashtags and phrases."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean

import numpy as np

import oov_vectors
from oov_vectors._util.arrays import Floats, unit
from oov_vectors.tables.read import read_table

from ..jobs import Figures, Job, Results
from ..material import Material
from ..pages import table
from ..workspace import Workspace

N_COMMON = 50_000
N_FUNCTION_WORDS = 100
MISTAKEN = 0.9
TYPICAL_RANKS = range(5000, 150_000)
KINDS = ("PER", "LOC", "ORG", "Chemical", "Disease", "GENE")
STYLES = {
    "camel_case": ("hashtags", lambda words: "#" + "".join(words)),
    "lower_case": ("hashtags", lambda words: "#" + "".join(words).lower()),
    "spaces": ("terms", " ".join),
    "snake_case": ("terms", "_".join),
}

Mentions = dict[str, list[str]]
"""Words, each with the first sentence that it is found in."""


class Wild:
    def __init__(self, workspace: Workspace) -> None:
        self._material = Material(workspace)
        self.imputer = oov_vectors.load(workspace.model("corpus"))
        self.full = read_table(workspace.table("full"))
        self._mean = self.full.vectors.mean(0)

    def names(self) -> list[float]:
        """The share of new names that get a common word's vector."""
        mentions: Mentions = {}
        for word, _, sentence in self._entity_words("test", "ner/conll2003", "ner/wnut17"):
            if word.isalpha() and word[0].isupper() and self._is_new(word):
                mentions.setdefault(word, sentence)
        cosines = (self._to_common(self._vectors(mentions, n)).max(1) for n in (0, 1))
        return [np.mean(found > MISTAKEN) for found in cosines]

    def kinds(self) -> list[float]:
        """Whether new words lie nearest to their own kind's typical word."""
        folders = ("ner/conll2003", "ner/bc5cdr", "ner/bc2gm")
        known, new = defaultdict(set), defaultdict(dict)
        for word, kind, _ in self._entity_words("train", *folders):
            if self.full.index.get(word.lower(), 0) in TYPICAL_RANKS:
                known[kind].add(word.lower())
        for word, kind, sentence in self._entity_words("test", *folders):
            if self._is_new(word):
                new[kind].setdefault(word, sentence)
        rows = [self.full.lookup(known[kind]) for kind in KINDS]
        typical = np.array([unit(group - self._mean).mean(0) for group in rows])
        typical = unit(typical - typical.mean(0))
        accuracies = []
        for n_sentences in (0, 1):
            groups = [self._vectors(new[kind], n_sentences) for kind in KINDS]
            chosen = (((group - self._mean) @ typical.T).argmax(1) for group in groups)
            accuracies.append(fmean(np.mean(c == n) for n, c in enumerate(chosen)))
        return accuracies

    def joined(self) -> Figures:
        """The share of content words that are among the ten common words nearest to the whole."""
        figures, rank = {}, self.full.index
        for style, (source, write) in STYLES.items():
            phrases = [p for p in getattr(self, source) if all(self._is_common(w) for w in p)]
            cosines = self._to_common(self.imputer.impute(map(write, phrases)))
            ranks = ([rank[word.lower()] for word in phrase] for phrase in phrases)
            pairs = zip(ranks, cosines.argpartition(-10)[:, -10:], strict=True)
            figures[style] = fmean(
                n in near for ns, near in pairs for n in ns if n >= N_FUNCTION_WORDS
            )
        return figures

    def stretched(self) -> float:
        """How often the common word nearest to one like *huuuungry* is the plain one."""
        rng, plain = random.Random(0), {}
        for word in self.full.keys[N_FUNCTION_WORDS:5000]:
            if word.isalpha() and len(word) > 3 and self._material.is_in_split(word):
                letter = rng.choice(list(re.finditer("[aeiouy]|.$", word)))
                long = word[: letter.end()] + letter[0] * rng.randint(2, 7) + word[letter.end() :]
                if self._is_new(long):
                    plain[long] = self.full.index[word]
        nearest = self._to_common(self.imputer.impute(plain)).argmax(1)
        return np.mean(nearest == list(plain.values()))

    @cached_property
    def hashtags(self) -> list[list[str]]:
        folders = ("ner/wnut17", "pos/ark", "pos/ritter")
        splits = (self._material.tagged(split, *folders) for split in ("train", "dev", "test"))
        tokens = {token.word for sentences in splits for text in sentences for token in text}
        tags = sorted(token[1:] for token in tokens if re.fullmatch("#([A-Z][a-z]+){2,5}", token))
        return [re.findall("[A-Z][a-z]+", tag) for tag in tags if self._material.is_in_split(tag)]

    @cached_property
    def terms(self) -> list[tuple[str, ...]]:
        """Diseases and chemicals of two to four words, from sentences that name only one."""
        terms = set()
        for sentence in self._material.tagged("test", "ner/ncbi-disease", "ner/bc5cdr"):
            if sum(token.tag.startswith("B") for token in sentence) == 1:
                terms.add(tuple(token.word.lower() for token in sentence if token.tag != "O"))
        return sorted(term for term in terms if 2 <= len(term) <= 4 and "".join(term).isalpha())

    @cached_property
    def _common(self) -> Floats:
        return unit(self.full.vectors[:N_COMMON] - self._mean)

    def _to_common(self, vectors: Floats) -> Floats:
        return unit(vectors - self._mean) @ self._common.T

    def _vectors(self, mentions: Mentions, n_sentences: int) -> Floats:
        return self.imputer.impute(mentions, [[s] * n_sentences for s in mentions.values()])

    def _is_new(self, word: str) -> bool:
        cases = (word, word.lower(), word.title(), word.upper())
        return word.lower() not in self.full and not any(case in self.imputer for case in cases)

    def _is_common(self, word: str) -> bool:
        return self.full.index.get(word.lower(), N_COMMON) < N_COMMON

    def _entity_words(self, split: str, *folders: str) -> Iterator[tuple[str, str, list[str]]]:
        for sentence in self._material.tagged(split, *folders):
            for word, tag, *_ in sentence:
                if tag != "O" and len(word) > 3 and word[0].isalpha():
                    yield word, tag[2:], [token.word for token in sentence]


def measure(workspace: Workspace) -> Figures:
    wild = Wild(workspace)
    alone = wild.joined() | {"stretched": wild.stretched()}
    return alone | {"names": wild.names(), "kinds": wild.kinds()}


def wild_words(results: Results) -> str:
    found = results["wild"]
    rows = [
        ["New names mistaken for a common word", *found["names"]],
        ["New names and terms nearest to their own kind", *found["kinds"]],
        ["Words found in `#CamelCase`", found["camel_case"], None],
        ["In `#lowercase`", found["lower_case"], None],
        ["In a phrase", found["spaces"], None],
        ["In `snake_case`", found["snake_case"], None],
        ["Stretched words nearest to the plain one", found["stretched"], None],
    ]
    return table(["", "Alone", "With a sentence"], rows, 3)


JOBS = [Job("wild", measure, ("tables", "costs/corpus"))]
TABLES = (wild_words,)
