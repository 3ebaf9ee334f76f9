"""Everything that a spelling points to, laid out for the network."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, Ints, under_prefix, with_prefix
from ...retrieval.likeness import Likeness, compare
from ...retrieval.pieces import PieceIndex, Pieces
from ...retrieval.relatives import RelativeIndex, Relatives
from ...tables.lexicon import Lexicon
from ...text.forms import VOWELS
from ...text.spellings import Spellings, scramble
from ..queries import Queries
from .settings import FusionSettings

N_RELATIVE_FEATURES = 32
N_TAGS = 1 << 14
_IS_VOWEL = np.isin(np.arange(0x500), [ord(vowel) + 1 for vowel in VOWELS])


class Features(NamedTuple):
    """Arrays, or tensors, whose first axis is the word. Empty places have the id -1.

    :param relatives: Lexicon ids. Shape ``(n_words, n_relatives)``.
    :param relative_features: Shape ``(n_words, n_relatives, N_RELATIVE_FEATURES)``.
    :param relative_tags: Hashes of the letters in which the two words differ, such as an ending.
        Shape ``(n_words, n_relatives, 3)``.
    :param pieces: Ids in the piece index. Shape ``(n_words, n_pieces)``.
    :param piece_features: Shape ``(n_words, n_pieces, N_FEATURES)``.
    :param own_shares: The word's own share in each piece's mean. Shape ``(n_words, n_pieces)``.
    :param own_ids: As in :class:`Queries`, or None if no word is known. Shape ``(n_words,)``.
    """

    relatives: Any
    relative_features: Any
    relative_tags: Any
    pieces: Any
    piece_features: Any
    own_shares: Any
    own_ids: Any


@dataclass(frozen=True, eq=False)
class FeatureIndex:
    settings: FusionSettings
    relatives: RelativeIndex
    pieces: PieceIndex

    @classmethod
    def build(cls, lexicon: Lexicon, settings: FusionSettings) -> Self:
        return cls(
            settings, RelativeIndex.build(lexicon), PieceIndex.build(lexicon, settings.max_pieces)
        )

    def find_pieces(self, queries: Queries) -> Pieces:
        # A known word is in the means under its own spelling's shape, whatever the query's case.
        known = self.relatives.lexicon.words
        pairs = zip(queries.words, queries.own_ids.tolist(), strict=True)
        words = [word if own < 0 else known[own] for word, own in pairs]
        is_known = (queries.own_ids >= 0).astype(int)
        return self.pieces.find(queries.spellings, words, is_known, self.settings.n_pieces)

    def features(self, queries: Queries) -> Features:
        found = self.relatives.find(queries.spellings, queries.own_ids, self.settings.n_relatives)
        spelt = Spellings(self.relatives.forms[found.ids].tolist())
        like = compare(queries.spellings, found.queries, spelt)
        pieces = self.find_pieces(queries)
        owners, is_known = pieces.spans.words, queries.own_ids >= 0

        def per_relative(values: Any, blank: int = 0) -> Any:
            shape = (len(queries), self.settings.n_relatives)
            return _spread(values, (found.queries, found.places), shape, blank)

        def per_piece(values: Any, blank: int = 0) -> Any:
            shape = (len(queries), self.settings.n_pieces)
            return _spread(values, (owners, pieces.places), shape, blank)

        return Features(
            per_relative(found.ids, -1),
            per_relative(_features(found, like, queries.spellings, spelt)),
            per_relative(_tags(found, like, queries.spellings, spelt)),
            per_piece(pieces.ids, -1),
            per_piece(pieces.features),
            per_piece((is_known[owners] / pieces.counts).astype(np.float32)),
            queries.own_ids if is_known.any() else None,
        )

    def to_arrays(self) -> Arrays:
        relatives = with_prefix("relatives", self.relatives.to_arrays())
        return relatives | with_prefix("pieces", self.pieces.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: FusionSettings, lexicon: Lexicon) -> Self:
        return cls(
            settings,
            RelativeIndex.from_arrays(under_prefix("relatives", arrays), lexicon),
            PieceIndex.from_arrays(under_prefix("pieces", arrays), lexicon),
        )


def _spread(values: Any, cells: tuple[Ints, Ints], shape: tuple[int, int], blank: int) -> Any:
    grid = np.full(shape + values.shape[1:], blank, values.dtype)
    grid[cells] = values
    return grid


def _features(found: Relatives, like: Likeness, queries: Spellings, relatives: Spellings) -> Floats:
    ours, theirs = like.query_length, np.maximum(like.relative_length, 1)
    columns = [
        *found.standings.T,
        2 * found.overlaps,
        np.log(found.ids + 100) / 2 - 5,
        np.sqrt(found.ids) / 300 - 1,
        ours / 5 - 2,
        theirs / 5 - 2,
        like.edits == 1,
        like.edits == 2,
        like.edits / ours,
        *(count / length for count in like[3:] for length in (ours, theirs)),
        *(count == length for count in like[3:5] for length in (ours, theirs)),
        like.suffix == theirs,
        like.suffix == ours,
        np.minimum(like.prefix, 8) / 4,
        np.minimum(like.suffix, 8) / 4,
        ours == theirs,
        *(_outlines(queries)[:, found.queries] == _outlines(relatives)),
    ]
    return np.array(columns, np.float32).T


def _outlines(spellings: Spellings) -> Ints:
    """Hashes that survive the usual misspellings. Shape ``(4, n_words)``.

    They are of the word's letters in any order: all of them, without doubling, the consonants,
    and the consonants without doubling.
    """
    if not len(spellings):
        return np.empty((4, 0), np.uint64)
    codes = spellings.codes
    is_single = np.concatenate([[True], codes[1:] != codes[:-1]])
    is_consonant = ~_IS_VOWEL.take(codes.astype(np.intp), mode="clip")
    letters = scramble(codes)
    kept = (
        letters,
        letters * is_single,
        letters * is_consonant,
        letters * (is_single & is_consonant),
    )
    return np.array([np.add.reduceat(values, spellings.starts) for values in kept])


def _tags(found: Relatives, like: Likeness, queries: Spellings, relatives: Spellings) -> Ints:
    """What is left of each word once the common prefix and suffix are gone, and the two together.

    Long remainders are too various to learn from, and are tagged by their place alone.
    """
    suffix = np.minimum(
        like.suffix, np.minimum(like.query_length, like.relative_length) - like.prefix
    )
    place = ((like.prefix > 0) + 2 * (suffix > 0)).astype(np.uint64)

    def remainder(spellings: Spellings, words: Any) -> Ints:
        starts, stops = (
            spellings.starts[words] + 1 + like.prefix,
            spellings.stops[words] - 1 - suffix,
        )
        return np.where(stops - starts <= 3, spellings.hash(starts, stops), np.uint64(1))

    ours, theirs = remainder(queries, found.queries), remainder(relatives, slice(None))
    is_short = like.query_length + like.relative_length - 2 * (like.prefix + suffix) <= 4
    parts = (ours, theirs, (scramble(ours) + theirs) * is_short)
    tags = scramble(np.array([scramble(part, salt) for salt, part in enumerate(parts)]) + place)
    return (tags.T // np.uint64(2**64 // N_TAGS)).astype(np.int64)
