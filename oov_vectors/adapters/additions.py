"""The rows that get added to a table: which words, and their vectors."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from .._util.wording import listed
from ..corpus.contexts import Sentence, Sentences, WordContexts
from ..errors import logger
from ..inputs import as_sentences, as_words, require_confidence
from ..persistence.formats import Fitted
from ..results import Source
from ..tables.table import Table


def additions(
    imputer: Fitted,
    words: Iterable[str] = (),
    contexts: WordContexts = None,
    correct_typos: bool = True,
    min_confidence: float = 0.0,
    *,
    min_count: int | None = 1,
) -> Table:
    """Rows for the words that the table lacks, and then for the memory's.

    A repeated word pools its sentences.

    :param min_count: For the words of the remembered documents; None leaves the memory's out.
    """
    require_confidence(min_confidence)
    words = as_words(words)
    groups = [[] for _ in words] if contexts is None else as_sentences(words, contexts)
    pooled: dict[str, list[Sentence]] = {}
    for word, sentences in zip(words, groups, strict=True):
        pooled.setdefault(word, []).extend(sentences)
    remembered = [] if min_count is None else remembered_words(imputer, min_count)
    lexicon = imputer.lexicon
    keys = [word for word in dict.fromkeys([*pooled, *remembered]) if word not in lexicon.table]
    groups = as_sentences(keys, [pooled.get(key, []) for key in keys])
    given = Sentences(keys, groups, lexicon, imputer.lang)
    found = imputer.predictor.run(keys, given, correct_typos=correct_typos)

    is_blank = np.array([source is Source.NONE for source in found.sources], bool)
    is_unsure = ~is_blank & (found.confidences < min_confidence)
    asked = {*pooled, *imputer.memory.glossary}  # nobody misses a row for the documents' commas
    _report(asked, compress(keys, is_blank), "neither spelling nor context gave anything to go on")
    _report(asked, compress(keys, is_unsure), f"the confidence is below {min_confidence}")
    kept = ~is_blank & ~is_unsure
    table = Table.of(compress(keys, kept), found.vectors[kept])
    return replace(table, confidences=found.confidences[kept])


def remembered_words(imputer: Fitted, min_count: int) -> list[str]:
    """The glossary's terms, and then the documents' spellings, commonest first."""
    memory, terms = imputer.memory, imputer.memory.terms
    as_key = str if imputer.lexicon.is_cased else str.lower
    counted = (
        *zip(terms.words, terms.counts.tolist(), strict=True),
        *((as_key(w), n) for w, n in memory.usage.counts.items()),
    )
    ranked = sorted(counted, key=lambda pair: -pair[1])
    return [*memory.glossary, *(word for word, count in ranked if count >= min_count)]


def _report(asked: set[str], left_out: Iterable[str], reason: str) -> None:
    if words := [word for word in left_out if word in asked]:
        logger.warning("No row was added for %s: %s.", listed(words), reason)
