"""The index of the known words that a spelling brings to mind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Arrays, Floats, Ints, nested, under_prefix
from ..tables.lexicon import Lexicon
from ..vocabulary import Vocabulary
from .keys import Kind, keys_of
from .postings import MAX_LIST, Postings
from .relative_search import RelativeSearch

_TWO_EDIT_WORDS = 50_000  # only the commonest words are found from two edits away
_N_NEAR = 4  # words kept under one key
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
    hashes, words = map(np.concatenate, zip(common, rare, strict=True))
    return Postings.of(hashes, words, len(ids), keep_first=_N_NEAR)


def index_terms(vocabulary: Vocabulary) -> Arrays:
    """The terms, under the keys that find a typo's word and a stem's longer forms."""
    forms, size = vocabulary.forms, len(vocabulary)
    ids = np.arange(len(vocabulary.lexicon), size)
    deletions = Postings.of(*keys_of(forms, ids, Kind.ONE_DELETION), size, keep_first=_N_NEAR)
    prefixes = Postings.of(*keys_of(forms, ids, Kind.PREFIXES), size, keep_first=_N_NEAR)
    return nested(deletions=deletions, prefixes=prefixes)


def with_terms(postings: Postings, name: str, vocabulary: Vocabulary) -> Postings:
    """The table's postings of this name, and then the terms'."""
    if not vocabulary.terms:
        return postings
    of_terms = Postings(**under_prefix(name, vocabulary.index), n_words=len(vocabulary))
    return postings.followed_by(of_terms)


@dataclass(frozen=True, eq=False)
class RelativeIndex:
    vocabulary: Vocabulary
    deletions: Postings
    ngrams: Postings
    prefixes: Postings
    suffixes: Postings

    @classmethod
    def build(cls, lexicon: Lexicon) -> Self:
        forms, ids, size = lexicon.forms, np.arange(len(lexicon)), len(lexicon)
        # Repetitive words would fill the lists of every ending that they have.
        plain = np.flatnonzero(lexicon.is_plain)
        return cls(
            Vocabulary.of(lexicon),
            index_deletions(forms),
            Postings.of(*keys_of(forms, plain, Kind.NGRAMS), size, drop_over=MAX_LIST),
            Postings.of(*keys_of(forms, ids, Kind.PREFIXES), size, keep_first=7),
            Postings.of(*keys_of(forms, plain, Kind.SUFFIXES), size, keep_first=16),
        )

    def over(self, vocabulary: Vocabulary) -> Self:
        """An index that finds the vocabulary's terms too."""
        deletions = with_terms(self.deletions, "deletions", vocabulary)
        prefixes = with_terms(self.prefixes, "prefixes", vocabulary)
        return replace(self, vocabulary=vocabulary, deletions=deletions, prefixes=prefixes)

    @property
    def lexicon(self) -> Lexicon:
        return self.vocabulary.lexicon

    @cached_property
    def _search(self) -> RelativeSearch:
        return RelativeSearch(self)

    def find(self, forms: Sequence[str], own_ids: Ints, count: int) -> Relatives:
        """Up to ``count`` relatives of each word, none of which has the row of its ``own_ids``."""
        return Relatives(*self._search.find(forms, own_ids, count))

    def to_arrays(self) -> Arrays:
        return nested(**{name: getattr(self, name) for name in _POSTINGS})

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> Self:
        saved = (Postings(**under_prefix(name, arrays), n_words=len(lexicon)) for name in _POSTINGS)
        return cls(Vocabulary.of(lexicon), *saved)
