"""The rows that get added to a table: which words, and their vectors."""

import logging
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.limits import DEFAULT_MIN_COUNT
from .._util.wording import listed
from ..corpus.contexts import Contexts, Sentence, WordContexts
from ..corpus.documents import Corpus
from ..corpus.terms import may_be_split, sample_terms
from ..inputs import as_sentences, as_words, require_confidence
from ..persistence.parts import Parts
from ..results import Prediction, Source

logger = logging.getLogger(__name__)

_WORDS_AT_A_TIME = 8192


class Predictor(Protocol):
    """As much of an ``Imputer`` as its adapters use, so that it can call them without a cycle."""

    parts: Parts

    def predict(
        self,
        words: Iterable[str],
        contexts: WordContexts | Contexts = None,
        *,
        correct_typos: bool = True,
    ) -> Prediction: ...


class Additions(NamedTuple):
    """New keys, their vectors of shape ``(n_keys, width)``, and the confidence of each."""

    keys: list[str]
    vectors: Floats
    confidences: Floats


def additions(
    imputer: Predictor,
    words: Iterable[str],
    contexts: WordContexts,
    *,
    correct_typos: bool = True,
    min_confidence: float = 0.0,
) -> Additions:
    """Rows for the words that the table lacks. A repeated word pools its sentences."""
    require_confidence(min_confidence)
    words = as_words(words)
    groups = [[] for _ in words] if contexts is None else as_sentences(words, contexts)
    pooled: dict[str, list[Sentence]] = {}
    for word, sentences in zip(words, groups, strict=True):
        if word not in imputer.parts.lexicon.table:
            pooled.setdefault(word, []).extend(sentences)
    found = imputer.predict(list(pooled), list(pooled.values()), correct_typos=correct_typos)
    return _worth_adding(list(pooled), found, min_confidence)


def corpus_additions(
    imputer: Predictor,
    words: Iterable[str],
    corpus: Corpus | None,
    min_count: int = DEFAULT_MIN_COUNT,
    *,
    correct_typos: bool = True,
    min_confidence: float = 0.0,
) -> Additions:
    """Rows for the listed words and then a corpus's, commonest first, each from its contexts."""
    if corpus is None:
        return additions(
            imputer, words, None, correct_typos=correct_typos, min_confidence=min_confidence
        )
    require_confidence(min_confidence)
    parts, words = imputer.parts, as_words(words)
    per_word, table = parts.model.settings.contexts_per_word, parts.lexicon.table
    sample = corpus.sample(parts.lexicon, lang=parts.lang, per_word=per_word)
    counts = sample.spellings
    common = sorted((w for w in counts if counts[w] >= min_count), key=lambda w: -counts[w])
    keys = [word for word in dict.fromkeys([*words, *common]) if word not in table]
    owners = np.array([sample.unknown.get(w, sample.unknown.get(w.lower(), -1)) for w in keys], int)

    found = Prediction(
        np.empty((len(keys), table.width), np.float32),
        np.empty(len(keys), np.float32),
        [Source.NONE] * len(keys),
    )

    def fill(positions: Ints, contexts: WordContexts | Contexts) -> None:
        some = imputer.predict([keys[n] for n in positions], contexts, correct_typos=correct_typos)
        found.vectors[positions], found.confidences[positions] = some.vectors, some.confidences
        for position, source in zip(positions.tolist(), some.sources, strict=True):
            found.sources[position] = source

    for part in np.array_split(np.arange(len(keys)), len(keys) // _WORDS_AT_A_TIME + 1):
        fill(part, sample.contexts(owners[part]))
    # The sample has single tokens, so a term of several takes a second pass.
    terms = {
        word: n
        for n, word in enumerate(keys[: len(words)])
        if may_be_split(word) and owners[n] < 0 and word not in counts
    }
    if terms and parts.model.reads_context:
        sentences = sample_terms(corpus.sentences(parts.lang), terms, per_word)
        fill(np.array([terms[term] for term in sentences], int), list(sentences.values()))
    return _worth_adding(keys, found, min_confidence)


def _worth_adding(words: list[str], found: Prediction, min_confidence: float) -> Additions:
    """Leave out, and report, the words that would get zeros or too unsure a vector."""
    is_blank = np.array([source is Source.NONE for source in found.sources], bool)
    is_unsure = ~is_blank & (found.confidences < min_confidence)
    reasons = {
        "neither spelling nor context gave anything to go on": is_blank,
        f"the confidence is below {min_confidence}": is_unsure,
    }
    for reason, chosen in reasons.items():
        if chosen.any():
            logger.warning(
                "No row was added for %s: %s.", listed(list(compress(words, chosen))), reason
            )
    keep = ~(is_blank | is_unsure)
    return Additions(list(compress(words, keep)), found.vectors[keep], found.confidences[keep])
