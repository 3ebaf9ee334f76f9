"""Other ways to learn a field's words from its documents, and to search them."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import chain

import numpy as np
from gensim.models import FastText
from nltk.stem.snowball import SnowballStemmer
from scipy.sparse import csr_array

from oov_vectors._util.arrays import Floats, unit

from .field import Field

_TOKEN = re.compile(r"\w+(?:-\d+)?")
_REACH = 10
_MIN_USES = 8
# The rest are gensim's defaults, such as a width of 100 and five epochs.
FASTTEXT = {"sg": 1, "min_count": 3, "workers": 1, "seed": 0}

Features = Callable[[list[str]], Floats]


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


class Mapped:
    """Known words keep their rows. Others get a linear map of their features, fitted on those.

    A phrase or a text is the sum of its words' directions, weighted by inverse document frequency.
    """

    def __init__(self, field: Field, learn: Callable[[Field, list[list[str]]], Features]) -> None:
        texts = list(map(tokens, field.texts))
        self._field, self._features = field, learn(field, texts)
        self._n_texts = Counter(chain(*map(set, texts)))
        counts = Counter(chain(*texts))
        known = [word for word, n in counts.items() if n >= _MIN_USES and word in field.table]
        rows = field.table.lookup(known) - field.mean
        self._transform = np.linalg.lstsq(self._features(known), rows, rcond=None)[0]

    def impute(self, words: list[str]) -> Floats:
        return self.encode(words) + self._field.mean

    def encode(self, texts: list[str]) -> Floats:
        field, split = self._field, list(map(tokens, texts))
        words, columns = np.unique(list(chain(*split)), return_inverse=True)
        vectors = self._features(words.tolist()) @ self._transform
        is_known = np.array([word in field.table for word in words])
        vectors[is_known] = field.table.lookup(words[is_known].tolist()) - field.mean
        idf = np.log((len(field.texts) + 2) / np.array([self._n_texts[w] + 1 for w in words]))
        owners = np.repeat(np.arange(len(texts)), list(map(len, split)))
        weights = csr_array((idf[columns], (owners, columns)), (len(texts), len(words)))
        return unit(weights @ unit(vectors))


def a_la_carte(field: Field, texts: list[list[str]]) -> Features:
    """The sum of the rows around a word, averaged over all its uses (Khodak et al., 2018)."""
    numbers = {word: n for n, word in enumerate(dict.fromkeys(["", *chain(*texts)]))}
    stream = np.array([numbers[word] for text in texts for word in text + [""] * _REACH])
    rows = np.zeros((len(numbers), field.table.width), np.float32)
    known = [word for word in numbers if word in field.table]
    rows[[numbers[word] for word in known]] = field.table.lookup(known) - field.mean
    ones, shape = np.ones(len(stream), np.float32), (len(numbers), len(numbers))
    pairs = sum(
        csr_array((ones[gap:], (stream[:-gap], stream[gap:])), shape)
        for gap in range(1, _REACH + 1)
    )
    means = (pairs + pairs.T) @ rows / np.bincount(stream)[:, None]
    means[0] = 0  # the padding, which also stands for the words that no text has
    return lambda words: means[[numbers.get(word, 0) for word in words]]


def fasttext(field: Field, texts: list[list[str]]) -> Features:
    vectors = FastText(texts, **FASTTEXT).wv
    return lambda words: np.c_[unit(vectors[words]), np.ones(len(words))]


def bm25(queries: list[str], texts: list[str]) -> Floats:
    """With English stems and stop words. Shape ``(n_queries, n_texts)``."""
    import bm25s

    stem, index = SnowballStemmer("english").stem, bm25s.BM25()
    options = {"stemmer": lambda words: list(map(stem, words)), "show_progress": False}
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    asked = bm25s.tokenize(queries, return_ids=False, **options)
    return np.array([index.get_scores_from_ids(index.get_tokens_ids(words)) for words in asked])


def joined(*scores: Floats) -> Floats:
    """The sum of each query's standardised scores. Shapes are ``(n_queries, n_texts)``."""
    return sum(unit(own - own.mean(1, keepdims=True)) for own in scores)
