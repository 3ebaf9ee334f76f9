"""Vectors for whole texts: the mean of their words', or a weighed and whitened sum for search."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ._util.arrays import Floats, Ints, default_errstate, expand, norms, unit
from ._util.rows import group_sums
from .corpus.contexts import Contexts, Sentence, text_batches
from .memory.state import Memory
from .memory.weighting import TABLE_DOCUMENTS, Rarity, weighted_sums
from .prediction.predictor import Predictor
from .tables.lexicon import Lexicon

_WORDS_AT_A_TIME = 20_000
_PAIRS_AT_A_TIME = 500_000  # of a text and one of its words
_SPREAD_WORDS = 20_000
_SHRINKAGE = 0.05  # of the mean variance, so that directions which no text takes stay small


@dataclass(frozen=True, eq=False)
class Texts:
    """Answers for :class:`Imputer`, which checks the arguments and documents them."""

    lexicon: Lexicon
    predictor: Predictor
    memory: Memory

    @default_errstate()
    def embed(self, texts: Iterable[Sentence], correct_typos: bool) -> Floats:
        return self._stacked(self._means(batch, correct_typos) for batch in self._batches(texts))

    @default_errstate()
    def encode(self, texts: Iterable[Sentence], correct_typos: bool) -> Floats:
        sums = (self._sums(bags, correct_typos) for bags in self._bags(texts))
        return self._stacked(map(self._whitened, sums))

    def _batches(self, texts: Iterable[Sentence]) -> Iterator[list[list[list[str]]]]:
        """As :func:`text_batches`, with each term as one token."""
        for batch in text_batches(texts, self.predictor.lang):
            yield [list(map(self.predictor.term_finder.joined, text)) for text in batch]

    def _means(self, texts: list[list[list[str]]], correct_typos: bool) -> Floats:
        """:param texts: Each one's sentences' tokens."""
        lexicon, sentences = self.lexicon, list(chain(*texts))
        words, numbers = list(chain(*sentences)), _owners(map(len, sentences))
        owners, ids = _owners(map(len, texts))[numbers], lexicon.find(words)
        sums, counts = np.zeros((len(texts), lexicon.width)), np.zeros(len(texts))
        for start in range(0, len(words), _WORDS_AT_A_TIME):
            part = slice(start, start + _WORDS_AT_A_TIME)
            is_read = np.array([word not in lexicon.table for word in words[part]], bool)
            places = start + np.flatnonzero(is_read)
            contexts = Contexts.around(ids, numbers, places, is_read.astype(int))
            vectors = self.predictor.run(words[part], contexts, correct_typos=correct_typos).vectors
            sums += group_sums(vectors, owners[part], len(texts))
            counts += np.bincount(owners[part], vectors.any(1), len(texts))
        return np.asarray(sums / counts.clip(1)[:, None])

    def _bags(self, texts: Iterable[Sentence]) -> Iterator[list[Counter[str]]]:
        """Many texts at a time, so that the words which they share are looked up once."""
        bags, n_pairs = [], 0
        for batch in self._batches(texts):
            bags += (more := [Counter(chain(*sentences)) for sentences in batch])
            if (n_pairs := n_pairs + sum(map(len, more))) >= _PAIRS_AT_A_TIME:
                yield bags
                bags, n_pairs = [], 0
        yield bags

    def _sums(self, bags: list[Counter[str]], correct_typos: bool) -> Floats:
        lexicon, words = self.lexicon, list(dict.fromkeys(chain(*bags)))
        numbers = dict(zip(words, range(len(words)), strict=True))
        ids = np.fromiter(map(numbers.__getitem__, chain(*bags)), np.int64)
        counts = np.fromiter(chain(*(bag.values() for bag in bags)), np.int64)
        texts, sums = _owners(map(len, bags)), np.zeros((len(bags), lexicon.width), np.float32)
        for start in range(0, len(words), _WORDS_AT_A_TIME):
            part = words[start : start + _WORDS_AT_A_TIME]
            rows = lexicon.directions(self.predictor.run(part, correct_typos=correct_typos).vectors)
            own = (ids >= start) & (ids < start + len(part))
            # Each word is to be as long as any other once whitened, though estimates are smoother.
            idf = self._rarity.of(part) / norms(rows @ self._whitening[1])[:, 0].clip(1e-6)
            sums += weighted_sums(rows, idf, ids[own] - start, counts[own], texts[own], len(bags))
        return sums

    def _whitened(self, sums: Floats) -> Floats:
        mean, matrix = self._whitening
        return np.asarray(unit((unit(sums) - mean) @ matrix) * sums.any(1, keepdims=True))

    @cached_property
    def _rarity(self) -> Rarity:
        return Rarity(self.lexicon, self.memory.usage)

    @cached_property
    def _whitening(self) -> tuple[Floats, Floats]:
        """What all documents share, and a matrix that evens out the variance of the rest."""
        lexicon = self.lexicon
        ids = np.arange(min(len(lexicon), _SPREAD_WORDS))
        rows = np.c_[unit(lexicon.centred(ids)), np.ones(len(ids))]
        moments = self.memory.moments + TABLE_DOCUMENTS * rows.T @ rows / len(ids)
        mean, squares = moments[-1, :-1] / moments[-1, -1], moments[:-1, :-1] / moments[-1, -1]
        variances, axes = np.linalg.eigh(squares - np.outer(mean, mean))
        return mean, axes * (variances + _SHRINKAGE * variances.mean()) ** -0.5 @ axes.T

    def _stacked(self, blocks: Iterable[Floats]) -> Floats:
        none = np.empty((0, self.lexicon.width))
        return np.concatenate([none, *(b.astype(np.float32) for b in blocks)], dtype=np.float32)


def _owners(sizes: Iterable[int]) -> Ints:
    return expand(np.fromiter(sizes, np.int64))[0]
