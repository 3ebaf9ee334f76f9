"""Spelling correction, also of the misspellings that are keys of the table."""

import numpy as np

from ..._util.arrays import Floats, Ints, cosines, run_starts
from ...queries import Queries
from ...retrieval.likeness import compare
from ...retrieval.relatives import RelativeIndex
from ...tables.lexicon import Lexicon
from ...text.spellings import MAX_LENGTH
from ...text.splitting import is_capitalised, is_word
from .phrases import stretched_word

_INDEXED_WORDS = 100_000
_MAX_EDITS = 2
_LONG_WORD = 8  # beyond which a model may find one edit more
_RARER = 3  # a misspelt key's rank is at least this many times its correction's
_ALWAYS_RIGHT, _MOSTLY_RIGHT = 0.01, 0.06  # the commonest words of a table, as shares
_THRESHOLD = 4.0
_LIKENESS_WEIGHT, _MAX_LIKENESS = 6, 0.6  # of the cosine between a key and its correction
_NEW_LIKENESS = 0.25  # stands in for that cosine


def doubtful(words: list[str], lexicon: Lexicon) -> tuple[list[int], Ints]:
    """The positions of the words that could be typos, and every word's id."""
    ids = lexicon.find(words)
    rare = np.flatnonzero((ids < 0) | (ids >= _ALWAYS_RIGHT * len(lexicon))).tolist()
    return [n for n in rare if 2 < len(words[n]) <= MAX_LENGTH and is_word(words[n])], ids


class Speller:
    """Takes a model's correction of a new word if it has one, and otherwise is a noisy channel."""

    def __init__(self, lexicon: Lexicon, index: RelativeIndex | None) -> None:
        is_indexed = np.arange(len(lexicon)) < _INDEXED_WORDS
        self._lexicon, self._index = (
            lexicon,
            index or RelativeIndex.build(lexicon.subset(is_indexed)),
        )

    def correct(self, queries: Queries, proposed: Ints) -> Ints:
        """The id of the word that each query misspells, or -1, as in the model's ``proposed``."""
        lexicon, spellings = self._lexicon, queries.spellings
        edits = compare(spellings.words, (lexicon.forms[w] for w in proposed.tolist())).edits
        is_near = edits <= _MAX_EDITS + (spellings.lengths > _LONG_WORD)
        is_taken = is_near & (proposed >= 0) & (queries.own_ids < 0)
        meant = np.where(is_taken, proposed, self._by_edits(queries))
        # The nearest key may be a misspelling itself.
        keys = meant[meant >= 0]
        again = self._by_edits(Queries.of([lexicon.forms[key] for key in keys], keys))
        meant[meant >= 0] = np.where(again >= 0, again, keys)
        for position, own in enumerate(queries.own_ids.tolist()):
            plain = stretched_word(queries.words[position], own, lexicon)
            if plain >= 0 and (own < 0 or _RARER * plain < own):
                meant[position] = plain
        return meant

    def _by_edits(self, queries: Queries) -> Ints:
        """Scores are log-odds, roughly, that a query misspells a word."""
        if not len(queries):
            return np.empty(0, int)
        size = len(self._lexicon)
        offset = size / 3000 + 1  # the very commonest words are all about as likely
        ranks = np.where(queries.own_ids >= 0, queries.own_ids, _RARER * size)
        limits = np.floor((ranks + offset) / _RARER - offset).astype(np.int64) + 1
        owners, ids = self._index.near(queries.spellings.words, limits, _MAX_EDITS)
        scores = np.log((ranks[owners] + offset) / (ids + offset)).clip(max=5)
        scores -= np.log(np.maximum(_MOSTLY_RIGHT * size / (ranks + 1), 1))[owners]
        scores += self._by_spelling(queries, owners, ids) - _THRESHOLD
        hopeful = scores + _LIKENESS_WEIGHT * _MAX_LIKENESS > 0  # the others' rows need no reading
        hopeful[hopeful] = [is_word(self._lexicon.forms[word]) for word in ids[hopeful].tolist()]
        owners, ids, scores = owners[hopeful], ids[hopeful], scores[hopeful]
        scores += _LIKENESS_WEIGHT * self._likeness(queries.own_ids[owners], ids)
        order = np.lexsort((ids, -scores, owners))
        best = order[run_starts(owners[order])]
        meant = np.full(len(queries), -1)
        meant[owners[best]] = np.where(scores[best] > 0, ids[best], -1)
        return meant

    def _likeness(self, own_ids: Ints, ids: Ints) -> Floats:
        """A misspelt key is used as its correction is, only less often."""
        lexicon, is_key = self._lexicon, own_ids >= 0
        meanings = (lexicon.without_frequency(lexicon.centred(w[is_key])) for w in (own_ids, ids))
        likeness = np.full(len(ids), _NEW_LIKENESS)
        likeness[is_key] = cosines(*meanings).clip(max=_MAX_LIKENESS)
        return likeness

    def _by_spelling(self, queries: Queries, owners: Ints, ids: Ints) -> Floats:
        """The arguments list pairs of a query and a word."""
        like = compare(
            map(queries.spellings.words.__getitem__, owners.tolist()),
            map(self._lexicon.forms.__getitem__, ids.tolist()),
        )
        by_case = map(self._name_penalty, queries.words, queries.own_ids.tolist())
        shorter = np.minimum(like.query_length, like.relative_length)
        is_as_long = like.query_length == like.relative_length
        is_swap = is_as_long & (like.edits == 1) & (like.prefix + like.suffix < shorter - 1)
        is_ending = (like.prefix == shorter) | (like.prefix == shorter - 1) & (like.suffix == 0)
        against = [
            2.5 * (like.edits - 1),
            is_as_long & ~is_swap,  # one letter for another often makes a word
            4 * is_ending,  # more often grammar than a mistake
            1.5 * (like.prefix == 0),
            np.where(is_swap, 0.45, 0.7) * np.maximum(7 - like.query_length, 0),
            np.array(list(by_case))[owners],
        ]
        return np.asarray(is_swap - np.sum(against, 0))

    def _name_penalty(self, word: str, own_id: int) -> float:
        """A capital suggests a name, unless the table mostly has the word without one."""
        if not is_capitalised(word):
            return 0
        if own_id < 0:
            return 3
        return 0.3 if self._lexicon.is_cased and self._lexicon.words[own_id].islower() else 1.5
