"""Finding the known words that a spelling brings to mind."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from .._util.arrays import (
    Arrays,
    Bools,
    Floats,
    Ints,
    expand,
    places,
    run_starts,
    under_prefix,
    with_prefix,
)
from ..tables.lexicon import Lexicon
from ..text.spellings import Spans, Spellings
from ..text.splitting import is_repetitive
from .postings import ID_BITS, ID_MASK, Postings

SOURCES = ("part", "edit", "overlap", "prefix", "suffix")
# Each source's share of the relatives, when all have plenty.
_QUOTAS = {False: np.array([7, 6, 10, 6, 3]), True: np.array([7, 6, 10, 6, 6])}

_TWO_EDIT_WORDS = 50_000  # only the commonest words are found from two edits away
_TWO_EDIT_LENGTHS = (5, 18)
_NGRAM_SIZES = (4, 6)
_RARE_NGRAM = 64
_NGRAM_WEIGHTS = np.log(500 / np.arange(1, _RARE_NGRAM + 2))  # by how many words have one
_MAX_PART = 20


class Relatives(NamedTuple):
    """Pairs of a query and a known word, query after query.

    :param places: The pair's place among its query's. Shape ``(n_pairs,)``, like the first two.
    :param standings: How high each of :data:`SOURCES` put the word, from 1 for first down to 0 for
        not at all. Shape ``(n_pairs, n_sources)``.
    :param overlaps: The rare n-grams in common, as a share of the query's, weighted by rarity.
    """

    queries: Ints
    ids: Ints
    places: Ints
    standings: Floats
    overlaps: Floats


class _Found(NamedTuple):
    queries: Ints
    ids: Ints
    scores: Floats


@dataclass(frozen=True, eq=False)
class RelativeIndex:
    """Five ways from a spelling to known words, each a few array look-ups for a whole batch.

    :param thorough: Whether to find more words with the query's ending, and parts as short as one
        character in scripts that have such words.
    """

    lexicon: Lexicon
    thorough: bool
    wholes: Postings
    deletions: Postings
    ngrams: Postings
    prefixes: Postings
    suffixes: Postings

    @classmethod
    def build(cls, lexicon: Lexicon, *, thorough: bool = True) -> Self:
        spellings, ids = Spellings(lexicon.forms), np.arange(len(lexicon))
        wholes = spellings.hash(spellings.starts + 1, spellings.stops - 1)
        deleted, shortened = _deletions(spellings, ids < _TWO_EDIT_WORDS)

        # Repetitive words would fill the lists of every ending that they have.
        is_plain = np.array([not (thorough and is_repetitive(form)) for form in lexicon.forms])

        def index(spans: Spans, among: Bools | None = None, **limits: int) -> Postings:
            if among is not None:
                spans = Spans(*(column[among[spans.words]] for column in spans))
            return Postings.of(spellings.hash(spans.starts, spans.stops), spans.words, **limits)

        return cls(
            lexicon,
            thorough,
            Postings.of(wholes, ids),
            Postings.of(np.r_[wholes, shortened], np.r_[ids, deleted], keep_first=4),
            index(spellings.ngrams(*_NGRAM_SIZES), is_plain, drop_over=_RARE_NGRAM),
            index(_prefixes(spellings), keep_first=7),
            index(_suffixes(spellings), is_plain, keep_first=16 if thorough else 4),
        )

    @cached_property
    def forms(self) -> NDArray[Any]:
        """The lexicon's folded forms, as an array that ids can index."""
        return np.array(self.lexicon.forms, object)

    def find(self, spellings: Spellings, own_ids: Ints, count: int) -> Relatives:
        """Up to ``count`` relatives of each word, none of which has the row of its ``own_ids``."""
        sources = (
            self._parts(spellings),
            self.edits(spellings),
            self._overlaps(spellings),
            self._sharing(self.prefixes, spellings, _prefixes(spellings)),
            self._sharing(self.suffixes, spellings, _suffixes(spellings)),
        )
        # Each source's finds for a query make a list, and all the lists are ranked at once.
        lists = [found.queries * len(SOURCES) + number for number, found in enumerate(sources)]
        ids = np.concatenate([found.ids for found in sources])
        scores = np.concatenate([found.scores for found in sources])
        quotas = _QUOTAS[self.thorough]
        ranked = _ranked(_Found(np.concatenate(lists), ids, scores), quotas)
        if own_ids.max(initial=-1) >= 0:
            own_rows = np.where(own_ids >= 0, self.lexicon.rows[own_ids], -1)
            is_own = self.lexicon.rows[ranked.ids] == own_rows[ranked.queries // len(SOURCES)]
            ranked = _select(ranked, ~is_own)
        queries, source = np.divmod(ranked.queries, len(SOURCES))
        pairs, members = np.unique(queries << ID_BITS | ranked.ids, return_inverse=True)
        queries, ids = _unpack(pairs, ID_BITS)
        standings, scores = np.zeros((2, len(SOURCES), len(pairs)), np.float32)
        standings[source, members] = 1 / (1 + 2 * places(ranked.queries) / quotas[source])
        scores[source, members] = ranked.scores
        overlaps = scores[SOURCES.index("overlap")]

        order = (queries * 2.0 - standings.max(0)).argsort(kind="stable")
        ranks = places(queries)
        order, ranks = order[ranks < count], ranks[ranks < count]
        return Relatives(queries[order], ids[order], ranks, standings.T[order], overlaps[order])

    def _parts(self, spellings: Spellings) -> _Found:
        """Known words inside the query; best if long, common, and bounded like a word."""
        words, offsets = expand(spellings.lengths)
        members, sizes = expand(np.minimum(spellings.lengths[words] - offsets, _MAX_PART))
        words, starts = words[members], (spellings.starts[words] + 1 + offsets)[members]
        hits = self.wholes.look_up(spellings.hash(starts, starts + sizes + 1))
        words, starts, sizes = words[hits.keys], starts[hits.keys], sizes[hits.keys] + 1
        stops = starts + sizes

        kinds = spellings.character_kinds
        is_break = np.concatenate([[True], kinds[1:] != kinds[:-1]])
        opens, closes = is_break[starts], is_break[stops]
        bounded = opens.astype(int) + closes
        # A part is likelier meant if a common word stands between it and the next break.
        rarity = _rarity(hits.ids, len(self.lexicon))
        before, after = np.zeros((2, len(kinds) + 1))
        support = (1 - rarity) * np.minimum(sizes - 1, 4)
        np.maximum.at(before, stops[opens], support[opens])
        np.maximum.at(after, starts[closes], support[closes])
        beside = before[starts] * closes + after[stops] * opens
        scores = sizes - 4 * rarity + 1.5 * bounded**2 + 1.5 * beside
        is_long = (sizes > 2) | (self.thorough & spellings.is_syllable(starts))
        return _select(_Found(words, hits.ids, scores), is_long | (bounded == 2) | (beside > 0))

    def edits(self, spellings: Spellings) -> _Found:
        """Words a few edits away, which meet the query when both lose a letter or two."""
        deleted, shortened = _deletions(spellings, np.ones(len(spellings), bool))
        wholes = spellings.hash(spellings.starts + 1, spellings.stops - 1)
        hits = self.deletions.look_up(np.concatenate([wholes, shortened]))
        owners = np.concatenate([np.arange(len(spellings)), deleted])
        pairs = np.sort(owners[hits.keys] << ID_BITS | hits.ids)
        queries, ids = _unpack(pairs[run_starts(pairs)], ID_BITS)
        words = np.array(spellings.words, object)[queries].tolist()
        distances = cpdist(words, self.forms[ids].tolist(), scorer=OSA.distance, dtype=np.int32)
        found = _Found(queries, ids, -distances - 3 * _rarity(ids, len(self.lexicon)))
        return _select(found, distances < spellings.lengths[queries])

    def _overlaps(self, spellings: Spellings) -> _Found:
        """Words that share rare n-grams with the query."""
        spans = spellings.ngrams(*_NGRAM_SIZES)
        hits = self.ngrams.look_up(spellings.hash(spans.starts, spans.stops))
        list_sizes = np.bincount(hits.keys)[hits.keys]
        entries = np.sort((spans.words[hits.keys] << ID_BITS | hits.ids) << 8 | list_sizes)
        firsts = run_starts(entries >> 8)
        weights = _NGRAM_WEIGHTS.take(entries & 255)
        queries, ids = _unpack(entries[firsts] >> 8, ID_BITS)
        shared = np.add.reduceat(weights, firsts) if len(firsts) else weights
        scores = shared - _rarity(ids, len(self.lexicon))
        return _Found(queries, ids, scores / (6 * spellings.lengths[queries]))

    def _sharing(self, index: Postings, spellings: Spellings, spans: Spans) -> _Found:
        """The commonest words that begin, or end, most like the query."""
        hits = index.look_up(spellings.hash(spans.starts, spans.stops))
        shared = (spans.stops - spans.starts)[hits.keys]
        return _Found(
            spans.words[hits.keys], hits.ids, shared - 2 * _rarity(hits.ids, len(self.lexicon))
        )

    def to_arrays(self) -> Arrays:
        parts = (with_prefix(p.name, getattr(self, p.name).to_arrays()) for p in fields(self)[2:])
        return {name: array for part in parts for name, array in part.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon, *, thorough: bool) -> Self:
        return cls(
            lexicon,
            thorough,
            *(Postings(**under_prefix(part.name, arrays)) for part in fields(cls)[2:]),
        )


def _rarity(ids: Ints, n_words: int) -> Floats:
    """From 0 for the commonest word to 1 for the rarest, on a log scale."""
    return np.asarray(np.log(ids.astype(np.float32) / 100 + 1) / math.log(n_words / 100 + 1))


def _deletions(spellings: Spellings, may_lose_two: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    shortest, longest = _TWO_EDIT_LENGTHS
    twice = may_lose_two & (shortest <= spellings.lengths) & (spellings.lengths <= longest)
    return spellings.deletions(once=(spellings.lengths > 1).nonzero()[0], twice=twice.nonzero()[0])


def _prefixes(spellings: Spellings) -> Spans:
    words, extra = expand(_up_to(12, spellings.lengths - 1))
    return Spans(words, spellings.starts[words], spellings.starts[words] + 3 + extra)


def _suffixes(spellings: Spellings) -> Spans:
    words, extra = expand(_up_to(8, spellings.lengths - 2))
    return Spans(words, spellings.stops[words] - 4 - extra, spellings.stops[words])


def _up_to(limit: int, counts: Ints) -> Ints:
    return np.asarray(np.minimum(np.maximum(counts, 0), limit))  # np.clip is slow on one word


def _unpack(packed: Ints, low_bits: int) -> tuple[Ints, Ints]:
    return packed >> low_bits, packed & (1 << low_bits) - 1


def _select(found: _Found, keep: NDArray[Any]) -> _Found:
    kept = keep.nonzero()[0]
    return _Found(found.queries.take(kept), found.ids.take(kept), found.scores.take(kept))


def _ranked(found: _Found, quotas: Ints) -> _Found:
    """Each list's best distinct words, best first. Packed into integers, they sort fastest."""
    penalties: Ints = ((128 - found.scores) * 4096).astype(np.int64)
    # Most finds come in order already, which only the stable sort makes use of.
    by_word = np.sort((found.queries << ID_BITS | found.ids) << 20 | penalties, kind="stable")
    pairs, penalties = _unpack(by_word[run_starts(by_word >> 20)], 20)
    by_score = np.sort((pairs >> ID_BITS << 20 | penalties) << ID_BITS | pairs & ID_MASK)
    lists = by_score >> ID_BITS + 20
    best = by_score[places(lists) <= 2 * quotas.take(lists % len(SOURCES))]
    return _Found(best >> ID_BITS + 20, best & ID_MASK, 128 - (best >> ID_BITS & 0xFFFFF) / 4096)
