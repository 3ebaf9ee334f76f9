"""The rows that get added to a table: which words, and their vectors."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .._util.arrays import Floats
from .._util.wording import listed
from ..corpus.contexts import Sentence, WordContexts
from ..corpus.documents import Corpus
from ..corpus.terms import may_be_split, sample_terms
from ..inputs import as_sentences, as_words, require_confidence
from ..results import Prediction, Source
from ..tables.table import Table

if TYPE_CHECKING:
    from ..imputer import Imputer

logger = logging.getLogger(__name__)

_WORDS_AT_A_TIME = 8192
_Answers = dict[str, tuple[Floats, float, Source]]


def additions(
    imputer: "Imputer",
    words: Iterable[str],
    contexts: WordContexts,
    correct_typos: bool = True,
    min_confidence: float = 0.0,
) -> Table:
    """Rows for the words that the table lacks. A repeated word pools its sentences."""
    require_confidence(min_confidence)
    words = as_words(words)
    groups = [[] for _ in words] if contexts is None else as_sentences(words, contexts)
    pooled: dict[str, list[Sentence]] = {}
    for word, sentences in zip(words, groups, strict=True):
        if word not in imputer:
            pooled.setdefault(word, []).extend(sentences)
    found = imputer.predict(pooled, pooled.values(), correct_typos=correct_typos)
    return _worth_adding(_by_word(pooled, found), imputer.width, min_confidence)


def corpus_additions(
    imputer: "Imputer",
    words: Iterable[str],
    corpus: Corpus | None,
    min_count: int,
    correct_typos: bool = True,
    min_confidence: float = 0.0,
) -> Table:
    """Rows for the listed words and then a corpus's, commonest first, each from its contexts."""
    if corpus is None:
        return additions(imputer, words, None, correct_typos, min_confidence)
    require_confidence(min_confidence)
    words, per_word = as_words(words), imputer.model.settings.contexts_per_word
    sample = corpus.sample(imputer.lexicon, lang=imputer.lang, per_word=per_word)
    counts, answers = sample.spellings, _Answers()
    common = sorted((w for w in counts if counts[w] >= min_count), key=lambda w: -counts[w])
    keys = [word for word in dict.fromkeys([*words, *common]) if word not in imputer]
    owners = {w: sample.unknown.get(w, sample.unknown.get(w.lower(), -1)) for w in keys}
    for start in range(0, len(keys), _WORDS_AT_A_TIME):
        part = keys[start : start + _WORDS_AT_A_TIME]
        contexts = sample.contexts(np.array([owners[word] for word in part]))
        answers |= _by_word(part, imputer.predict(part, contexts, correct_typos=correct_typos))
    # The sample has single tokens, so a term of several takes a second pass.
    terms = [w for w in words if may_be_split(w) and owners.get(w) == -1 and w not in counts]
    if terms and imputer.reads_context:
        found = sample_terms(corpus.sentences(imputer.lang), terms, per_word)
        prediction = imputer.predict(found, found.values(), correct_typos=correct_typos)
        answers |= _by_word(found, prediction)
    return _worth_adding(answers, imputer.width, min_confidence)


def _by_word(words: Iterable[str], found: Prediction) -> _Answers:
    answers = zip(found.vectors, found.confidences, found.sources, strict=True)
    return dict(zip(words, answers, strict=True))


def _worth_adding(answers: _Answers, width: int, min_confidence: float) -> Table:
    """Leave out, and report, the words that would get zeros or too unsure a vector."""
    blank = [word for word, (_, _, source) in answers.items() if source is Source.NONE]
    _leave_out(answers, blank, "neither spelling nor context gave anything to go on")
    unsure = [word for word, (_, confidence, _) in answers.items() if confidence < min_confidence]
    _leave_out(answers, unsure, f"the confidence is below {min_confidence}")
    vectors, confidences = (np.array([a[n] for a in answers.values()], np.float32) for n in (0, 1))
    return replace(Table.of(answers, vectors.reshape(-1, width)), confidences=confidences)


def _leave_out(answers: _Answers, words: list[str], reason: str) -> None:
    if words:
        logger.warning("No row was added for %s: %s.", listed(words), reason)
    for word in words:
        del answers[word]
