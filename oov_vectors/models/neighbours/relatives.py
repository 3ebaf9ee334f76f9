"""Finding the known words that a spelling brings to mind."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from ...arrays import Arrays, Floats, Ints, expand, places, run_starts
from ...lexicon import Lexicon
from ...text.spellings import Spans, Spellings
from .postings import ID_BITS, ID_MASK, Postings

SOURCES = ("part", "edit", "overlap", "prefix", "suffix")
_QUOTAS = np.array([7, 6, 10, 6, 3])  # each source's share of the relatives, when all have plenty

_TWO_EDIT_WORDS = 50_000  # only the commonest words are found from two edits away
_TWO_EDIT_LENGTHS = (5, 18)
_NGRAM_SIZES = (4, 6)
_RARE_NGRAM = 120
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
    """Five ways from a spelling to known words, each a few array look-ups for a whole batch."""

    lexicon: Lexicon
    wholes: Postings
    deletions: Postings
    ngrams: Postings
    prefixes: Postings
    suffixes: Postings

    @classmethod
    def build(cls, lexicon: Lexicon) -> Self:
        spellings, ids = Spellings(lexicon.forms), np.arange(len(lexicon))
        wholes = spellings.hash(spellings.starts + 1, spellings.stops - 1)
        deleted, shortened = _deletions(spellings, ids < _TWO_EDIT_WORDS)

        def index(spans: Spans, **limits: int) -> Postings:
            return Postings.of(spellings.hash(spans.starts, spans.stops), spans.words, **limits)

        return cls(
            lexicon,
            Postings.of(wholes, ids),
            Postings.of(np.r_[wholes, shortened], np.r_[ids, deleted], keep_first=4),
            index(spellings.ngrams(*_NGRAM_SIZES), drop_over=_RARE_NGRAM),
            index(_prefixes(spellings), keep_first=7),
            index(_suffixes(spellings), keep_first=4),
        )

    @cached_property
    def forms(self) -> NDArray[Any]:
        """The lexicon's folded forms, as an array that ids can index."""
        return np.array(self.lexicon.forms, object)

    def find(self, spellings: Spellings, own_ids: Ints, count: int) -> Relatives:
        """Up to ``count`` relatives of each word, none of which has the row of its ``own_ids``."""
        own_rows = np.where(own_ids >= 0, self.lexicon.rows[own_ids], -1)
        sources = (
            self._parts(spellings),
            self._edits(spellings),
            self._overlaps(spellings),
            self._sharing(self.prefixes, spellings, _prefixes(spellings)),
            self._sharing(self.suffixes, spellings, _suffixes(spellings)),
        )
        ranked = [
            _ranked(_select(found, self.lexicon.rows[found.ids] != own_rows[found.queries]), count)
            for found in sources
        ]
        keys = [found.queries << ID_BITS | found.ids for found in ranked]
        pairs, members = np.unique(np.concatenate(keys), return_inverse=True)
        standings = np.zeros((len(pairs), len(SOURCES)), np.float32)
        overlaps = np.zeros(len(pairs), np.float32)
        by_source = np.split(members, np.cumsum([len(key) for key in keys])[:-1])
        for source, (found, where) in enumerate(zip(ranked, by_source, strict=True)):
            standings[where, source] = _QUOTAS[source] / (
                _QUOTAS[source] + 2 * places(found.queries)
            )
            if SOURCES[source] == "overlap":
                overlaps[where] = found.scores

        order = np.argsort((pairs >> ID_BITS) * 2.0 - standings.max(1), kind="stable")
        order = order[places(pairs >> ID_BITS) < count]
        queries = pairs[order] >> ID_BITS
        ids = pairs[order] & ID_MASK
        return Relatives(queries, ids, places(queries), standings[order], overlaps[order])

    def _parts(self, spellings: Spellings) -> _Found:
        """Known words inside the query; best if long, common, and bounded like a word."""
        words, offsets = expand(spellings.lengths)
        members, sizes = expand(np.minimum(spellings.lengths[words] - offsets, _MAX_PART))
        words, starts = words[members], (spellings.starts[words] + 1 + offsets)[members]
        hits = self.wholes.look_up(spellings.hash(starts, starts + sizes + 1))
        words, starts, sizes = words[hits.keys], starts[hits.keys], sizes[hits.keys] + 1
        stops = starts + sizes

        kinds = spellings.character_kinds
        is_break = np.r_[True, kinds[1:] != kinds[:-1]]
        bounded = is_break[starts].astype(int) + is_break[stops]
        # A part is likelier meant if a common word stands between it and the next break.
        rarity = _rarity(hits.ids, len(self.lexicon))
        before, after = np.zeros((2, len(kinds) + 1))
        support = (1 - rarity) * np.minimum(sizes - 1, 4)
        np.maximum.at(before, stops[is_break[starts]], support[is_break[starts]])
        np.maximum.at(after, starts[is_break[stops]], support[is_break[stops]])
        beside = before[starts] * is_break[stops] + after[stops] * is_break[starts]
        scores = sizes - 4 * rarity + 1.5 * bounded**2 + 1.5 * beside
        return _select(_Found(words, hits.ids, scores), (sizes > 2) | (bounded == 2) | (beside > 0))

    def _edits(self, spellings: Spellings) -> _Found:
        """Words a few edits away, which meet the query when both lose a letter or two."""
        deleted, shortened = _deletions(spellings, np.ones(len(spellings), bool))
        wholes = spellings.hash(spellings.starts + 1, spellings.stops - 1)
        hits = self.deletions.look_up(np.r_[wholes, shortened])
        pairs = np.sort(np.r_[: len(spellings), deleted][hits.keys] << ID_BITS | hits.ids)
        queries, ids = np.divmod(pairs[run_starts(pairs)], 1 << ID_BITS)
        words = np.array(spellings.words, object)[queries].tolist()
        distances = cpdist(words, self.forms[ids].tolist(), scorer=OSA.distance, dtype=np.int32)
        found = _Found(queries, ids, -distances - 3 * _rarity(ids, len(self.lexicon)))
        return _select(found, distances < spellings.lengths[queries])

    def _overlaps(self, spellings: Spellings) -> _Found:
        """Words that share rare n-grams with the query."""
        spans = spellings.ngrams(*_NGRAM_SIZES)
        hits = self.ngrams.look_up(spellings.hash(spans.starts, spans.stops))
        entries = np.sort((spans.words[hits.keys] << ID_BITS | hits.ids) << 8 | hits.list_sizes)
        firsts = run_starts(entries >> 8)
        weights = np.log(4 * _RARE_NGRAM / np.arange(1, 257))[entries & 255]
        queries, ids = np.divmod(entries[firsts] >> 8, 1 << ID_BITS)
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
        return {part.name: getattr(self, part.name).entries for part in fields(self)[1:]}

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> Self:
        return cls(lexicon, *(Postings(arrays[part.name]) for part in fields(cls)[1:]))


def _rarity(ids: Ints, n_words: int) -> Floats:
    """From 0 for the commonest word to 1 for the rarest, on a log scale."""
    return np.asarray(np.log(ids / 100 + 1) / np.log(n_words / 100 + 1))


def _deletions(spellings: Spellings, may_lose_two: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    shortest, longest = _TWO_EDIT_LENGTHS
    twice = may_lose_two & (shortest <= spellings.lengths) & (spellings.lengths <= longest)
    return spellings.deletions(
        once=np.flatnonzero(spellings.lengths > 1), twice=np.flatnonzero(twice)
    )


def _prefixes(spellings: Spellings) -> Spans:
    words, extra = expand(np.clip(spellings.lengths - 1, 0, 12))
    return Spans(words, spellings.starts[words], spellings.starts[words] + 3 + extra)


def _suffixes(spellings: Spellings) -> Spans:
    words, extra = expand(np.clip(spellings.lengths - 2, 0, 8))
    return Spans(words, spellings.stops[words] - 4 - extra, spellings.stops[words])


def _select(found: _Found, keep: NDArray[Any]) -> _Found:
    return _Found(*(column[keep] for column in found))


def _ranked(found: _Found, count: int) -> _Found:
    """Each query's best distinct words, best first. Packed into integers, they sort fastest."""
    penalties = ((128 - found.scores) * 4096).astype(np.int64)
    by_word = np.sort((found.queries << ID_BITS | found.ids) << 20 | penalties)
    pairs, penalties = np.divmod(by_word[run_starts(by_word >> 20)], 1 << 20)
    by_score = np.sort((pairs >> ID_BITS << 20 | penalties) << ID_BITS | pairs & ID_MASK)
    best = by_score[places(by_score >> ID_BITS + 20) < count]
    return _Found(best >> ID_BITS + 20, best & ID_MASK, 128 - (best >> ID_BITS & 0xFFFFF) / 4096)
