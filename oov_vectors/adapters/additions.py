"""The rows that get added to a table: which words, and their vectors."""

import logging
from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from .._util.arrays import Floats
from .._util.limits import DEFAULT_MIN_COUNT
from .._util.wording import listed
from ..persistence.parts import Parts
from ..results import Prediction, Source
from ..text.arguments import as_sentences, as_words
from ..text.contexts import Contexts, Sentence, WordContexts
from ..text.corpus import Corpus

logger = logging.getLogger(__name__)

_WORDS_AT_A_TIME = 8192


class Predictor(Protocol):
    """As much of an ``Imputer`` as its adapters use, so that it can call them without a cycle."""

    parts: Parts

    def predict(
        self, words: Iterable[str], contexts: WordContexts | Contexts = None
    ) -> Prediction: ...


class Additions(NamedTuple):
    """New keys, and their vectors of shape ``(n_keys, width)``."""

    keys: list[str]
    vectors: Floats


def additions(imputer: Predictor, words: Iterable[str], contexts: WordContexts) -> Additions:
    """Rows for the words that the table lacks. A repeated word pools its sentences."""
    words = as_words(words)
    groups = [[] for _ in words] if contexts is None else as_sentences(words, contexts)
    pooled: dict[str, list[Sentence]] = {}
    for word, sentences in zip(words, groups, strict=True):
        if word not in imputer.parts.lexicon.table:
            pooled.setdefault(word, []).extend(sentences)
    return _informed(imputer, list(pooled), [imputer.predict(list(pooled), list(pooled.values()))])


def corpus_additions(
    imputer: Predictor,
    words: Iterable[str],
    corpus: Corpus | None,
    min_count: int = DEFAULT_MIN_COUNT,
) -> Additions:
    """Rows for the listed words and then a corpus's, commonest first, each from its contexts."""
    if corpus is None:
        return additions(imputer, words, None)
    lexicon, per_word = imputer.parts.lexicon, imputer.parts.model.settings.contexts_per_word
    sample = corpus.sample(lexicon, lang=imputer.parts.lang, per_word=per_word)
    counts = sample.spellings
    common = sorted((w for w in counts if counts[w] >= min_count), key=lambda w: -counts[w])
    keys = [word for word in dict.fromkeys([*words, *common]) if word not in lexicon.table]
    predictions = []
    for start in range(0, len(keys), _WORDS_AT_A_TIME):
        part = keys[start : start + _WORDS_AT_A_TIME]
        owners = np.array([sample.unknown.get(w, sample.unknown.get(w.lower(), -1)) for w in part])
        predictions.append(imputer.predict(part, sample.contexts(owners)))
    return _informed(imputer, keys, predictions)


def _informed(imputer: Predictor, words: list[str], predictions: list[Prediction]) -> Additions:
    """Leave out, and report, the words that would get zeros."""
    keep = np.array([s is not Source.NONE for p in predictions for s in p.sources], bool)
    if skipped := [words[position] for position in np.flatnonzero(~keep)]:
        logger.warning(
            "No row was added for %s: neither spelling nor context gave anything to go on.",
            listed(skipped),
        )
    none = np.empty((0, imputer.parts.lexicon.width), np.float32)
    vectors = np.concatenate([none, *(prediction.vectors for prediction in predictions)])
    return Additions([words[position] for position in np.flatnonzero(keep)], vectors[keep])
