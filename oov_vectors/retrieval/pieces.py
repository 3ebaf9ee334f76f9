"""Pieces of spelling, each with the mean vector of the known words that have it.

Unlike fitted n-gram vectors, a mean can have one word taken out of it exactly. Every known word
can then be a training example that looks just as an unseen word would.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Arrays, Bools, Floats, Ints
from ..tables.lexicon import Lexicon
from ..text.forms import clip, shape
from .keys import Kind, keys_of
from .ngrams import number_hashes
from .piece_search import PieceSearch
from .quantised import QuantisedVectors, group_means

_MIN_COUNT = 3


class Pieces(NamedTuple):
    """Each query's pieces, best first.

    :param ids: -1 for an empty place. Shape ``(n_words, count)``, like ``own_shares``.
    :param features: Shape ``(n_words, count, len(PIECE_FEATURES))``.
    :param own_shares: The query's own share in each piece's mean.
    :param spans: Where each starts and stops in the word with its marks; a shape has no length.
        Shape ``(n_words, count, 2)``.
    """

    ids: Ints
    features: Floats
    own_shares: Floats
    spans: Ints


@dataclass(frozen=True, eq=False)
class PieceIndex:
    """Character n-grams and whole-word shapes, numbered by their place in the sorted ``hashes``."""

    hashes: Ints
    counts: Ints
    means: QuantisedVectors
    is_cased: bool

    @classmethod
    def build(cls, lexicon: Lexicon, max_pieces: int) -> Self:
        ids = np.flatnonzero(lexicon.is_plain)  # the members, which count towards the means
        written = lexicon.words if lexicon.is_cased else lexicon.forms
        hashes, words = keys_of(lexicon.forms, ids, Kind.PIECES)
        hashes, words = np.r_[hashes, _shape_hashes(written)[ids]], np.r_[words, ids]
        hashes, bags = number_hashes(hashes, words, len(lexicon), _MIN_COUNT)
        counts = np.bincount(bags.ngrams, minlength=len(hashes))
        # Cutting at a count, and not at a rank, lets ``find`` treat training words alike.
        keep = counts > (np.sort(counts)[-max_pieces - 1] if len(counts) > max_pieces else 0)
        keep[counts.argmax()] = True
        entries = keep[bags.ngrams]
        pieces, counts = (keep.cumsum() - 1)[bags.ngrams[entries]], counts[keep]
        means = group_means(lexicon, pieces, bags.words[entries], len(counts))
        return cls(
            hashes[keep], counts.astype(np.int32), QuantisedVectors.of(means), lexicon.is_cased
        )

    @cached_property
    def _search(self) -> PieceSearch:
        return PieceSearch(self.hashes, self.counts)

    def find(self, forms: Sequence[str], words: list[str], is_member: Bools, count: int) -> Pieces:
        """Up to ``count`` pieces of each word. A member does not count towards its own."""
        shapes = _shape_hashes(words if self.is_cased else forms)
        return Pieces(*self._search.find(forms, shapes, is_member, count))

    def to_arrays(self) -> Arrays:
        return {"hashes": self.hashes, "counts": self.counts, **self.means.to_arrays()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> Self:
        means = QuantisedVectors.from_arrays(arrays)
        return cls(arrays["hashes"], arrays["counts"], means, lexicon.is_cased)


def _shape_hashes(words: Iterable[str]) -> Ints:
    shapes = (shape(clip(word)).encode(errors="replace") for word in words)
    return np.array([zlib.crc32(text) << 32 for text in shapes], np.uint64)
