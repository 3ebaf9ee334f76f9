"""The index of the known words that a spelling brings to mind."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Arrays, Floats, Ints, under_prefix, with_prefix
from ..tables.lexicon import Lexicon
from ..text.splitting import is_repetitive
from .keys import Kind, keys_of
from .postings import MAX_LIST, Postings
from .relative_search import RelativeSearch

_TWO_EDIT_WORDS = 50_000  # only the commonest words are found from two edits away
_POSTINGS = ("deletions", "ngrams", "prefixes", "suffixes")


class Relatives(NamedTuple):
    """Each query's known words, best first.

    :param ids: -1 for an empty place. Shape ``(n_words, count)``, like ``overlaps``.
    :param standings: How high each of ``SOURCES`` put the word, from 1 for first down to 0 for not
        at all. Shape ``(n_words, count, n_sources)``.
    :param overlaps: The rare n-grams in common, as a share of the query's, weighted by rarity.
    """

    ids: Ints
    standings: Floats
    overlaps: Floats


def index_deletions(forms: Sequence[str]) -> Postings:
    """Words, commonest first, under what is left of them when they lose a letter or two."""
    ids = np.arange(len(forms))
    common = keys_of(forms, ids[:_TWO_EDIT_WORDS], Kind.TWO_DELETIONS)
    rare = keys_of(forms, ids[_TWO_EDIT_WORDS:], Kind.ONE_DELETION)
    return Postings.of(np.r_[common[0], rare[0]], np.r_[common[1], rare[1]], len(ids), keep_first=4)


@dataclass(frozen=True, eq=False)
class RelativeIndex:
    """:param thorough: Whether to find more words with the query's ending, and parts as short as
    one character in scripts that have such words.
    """

    lexicon: Lexicon
    thorough: bool
    deletions: Postings
    ngrams: Postings
    prefixes: Postings
    suffixes: Postings

    @classmethod
    def build(cls, lexicon: Lexicon, *, thorough: bool = True) -> Self:
        forms, ids, size = lexicon.forms, np.arange(len(lexicon)), len(lexicon)
        # Repetitive words would fill the lists of every ending that they have.
        plain = np.flatnonzero([not (thorough and is_repetitive(form)) for form in forms])
        n_endings = 16 if thorough else 4
        return cls(
            lexicon,
            thorough,
            index_deletions(forms),
            Postings.of(*keys_of(forms, plain, Kind.NGRAMS), size, drop_over=MAX_LIST),
            Postings.of(*keys_of(forms, ids, Kind.PREFIXES), size, keep_first=7),
            Postings.of(*keys_of(forms, plain, Kind.SUFFIXES), size, keep_first=n_endings),
        )

    @cached_property
    def _search(self) -> RelativeSearch:
        return RelativeSearch(self)

    def find(self, forms: Sequence[str], own_ids: Ints, count: int) -> Relatives:
        """Up to ``count`` relatives of each word, none of which has the row of its ``own_ids``."""
        return Relatives(*self._search.find(forms, own_ids, count))

    def to_arrays(self) -> Arrays:
        parts = (with_prefix(name, getattr(self, name).to_arrays()) for name in _POSTINGS)
        return {name: array for part in parts for name, array in part.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon, *, thorough: bool) -> Self:
        saved = (under_prefix(name, arrays) for name in _POSTINGS)
        return cls(lexicon, thorough, *(Postings(**part, n_words=len(lexicon)) for part in saved))
