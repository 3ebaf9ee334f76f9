"""The first step of the pass: the words that have a vector already."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .._util.arrays import Floats, Ints, cosines
from ..corpus.contexts import Given
from ..models.sentences import topics
from ..phrases.finding import Phrase
from ..queries import Evidence
from ..results import Source
from ..tables.lexicon import Lexicon
from ..tables.variants import Match, Variants
from ..text.splitting import is_capitalised
from ..vocabulary import Vocabulary

# Log-odds. A short word with capitals after its first is as often an abbreviation of its own.
_SAME, _ABBREVIATION = 3.0, 0.4
_MAX_ABBREVIATION = 6
# A rare word's cosine with its own sentences is about 0.3, and with others' 0.
# An abbreviation's row is a blend of its senses, so it must fit better to be worth keeping.
_SENTENCE_WEIGHT, _EVEN_FIT, _ABBREVIATION_FIT = 15, 0.12, 0.26
_FULL_TOPIC = 0.2  # the length below which sentences have too few rare words to say much


@dataclass(eq=False)
class Record:
    """What the pass has found for some words. The mappings are by position.

    :param vectors: In the table's space. Shape ``(n_words, width)``.
    :param confidences: Shape ``(n_words,)``, like the next three.
    :param term_ids: In the vocabulary, or -1.
    :param meant: The id of the word that each new word or term misspells, or -1.
    :param probabilities: Of its likeliest correction.
    :param unsettled: The positions of the words that take no row of the table.
    """

    words: list[str]
    contexts: Given
    vectors: Floats
    confidences: Floats
    sources: list[Source]
    term_ids: Ints
    meant: Ints
    probabilities: Floats
    unsettled: Ints
    variants: dict[int, Match]
    phrases: dict[int, Phrase] = field(default_factory=dict)
    evidence: dict[int, Evidence] = field(default_factory=dict)


def look_up(
    words: list[str], contexts: Given, vocabulary: Vocabulary, variants: Variants | None
) -> Record:
    """A key, then a term, then a variant of a key.

    :param variants: None hides the table, so that only terms are found.
    """
    table, size = vocabulary.lexicon.table, len(words)
    rows = table.vectors  # the one check that their file is still as it was
    keys = table.index.positions(words) if variants else np.full(size, -1)
    vectors = np.asarray(rows[table.key_rows[keys]], np.float32)
    others = ((keys < 0) | ~np.isfinite(np.einsum("ij->i", vectors))).nonzero()[0].tolist()
    confidences, sources = np.ones(size, np.float32), [Source.KNOWN] * size
    term_ids, matches = np.full(size, -1), {}
    for n in others:
        sources[n] = Source.IMPUTED
        if (term := vocabulary.term_id(words[n])) >= 0:
            term_ids[n] = term
        elif variants and (match := variants.match(words[n])):
            matches[n] = match
    if guessed := [n for n, match in matches.items() if match.is_guess]:
        pairs = [(words[n], matches[n].key) for n in guessed]
        about = topics(contexts.select(np.array(guessed)), vocabulary.lexicon)
        confidences[guessed] = same_word_probabilities(pairs, about, vocabulary.lexicon)
        matches = {n: match for n, match in matches.items() if confidences[n] >= 0.5}
    if matches:
        found = table.index.positions([match.key for match in matches.values()])
        vectors[list(matches)] = rows[table.key_rows[found]]
    for n in matches:
        sources[n] = Source.VARIANT
    unsettled = np.array([n for n in others if n not in matches], int)
    meant, probabilities = np.full(size, -1), np.zeros(size, np.float32)
    answers = vectors, confidences, sources, term_ids, meant, probabilities
    return Record(words, contexts, *answers, unsettled, matches)


def same_word_probabilities(
    guesses: Sequence[tuple[str, str]], topics: Floats, lexicon: Lexicon
) -> Floats:
    """:param guesses: Each word, and its key.
    :param topics: Of their sentences; zeros for a word with none. Shape ``(n_words, width)``.
    """
    is_abbreviation = [len(w) <= _MAX_ABBREVIATION and is_capitalised(w[1:]) for w, _ in guesses]
    fits = cosines(lexicon.centred(lexicon.find(key for _, key in guesses)), topics)
    weights = _SENTENCE_WEIGHT * np.minimum(np.linalg.norm(topics, axis=1) / _FULL_TOPIC, 1)
    fits -= np.where(is_abbreviation, _ABBREVIATION_FIT, _EVEN_FIT)
    odds = np.where(is_abbreviation, _ABBREVIATION, _SAME) + weights * fits
    return np.asarray(1 / (1 + np.exp(-odds)))
