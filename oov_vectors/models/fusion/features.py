"""Everything that a spelling points to, laid out for the network."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Arrays, Bools, Ints, under_prefix, with_prefix
from ...retrieval.likeness import compare
from ...retrieval.pieces import PieceIndex, Pieces
from ...retrieval.relatives import RelativeIndex
from ...retrieval.segmentation import segment
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from ...text.spellings import Spellings
from ...text.splitting import is_repetitive
from ..queries import Queries
from .columns import difference_tags, spelling_columns, split_columns, style_columns
from .settings import FusionSettings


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
    :param split_features: Of its best segmentation. Shape ``(n_words, N_SPLIT_FEATURES)``.
    """

    relatives: Any
    relative_features: Any
    relative_tags: Any
    pieces: Any
    piece_features: Any
    own_shares: Any
    own_ids: Any
    split_features: Any


@dataclass(frozen=True, eq=False)
class FeatureIndex:
    settings: FusionSettings
    relatives: RelativeIndex
    pieces: PieceIndex

    @classmethod
    def build(cls, lexicon: Lexicon, settings: FusionSettings) -> Self:
        return cls(
            settings,
            RelativeIndex.build(lexicon, thorough=settings.thorough),
            PieceIndex.build(lexicon, settings.max_pieces, _are_in_means(lexicon.forms, settings)),
        )

    def find_pieces(self, queries: Queries) -> Pieces:
        # A known word is in the means under its own spelling's shape, whatever the query's case.
        known = self.relatives.lexicon.words
        pairs = zip(queries.words, queries.own_ids.tolist(), strict=True)
        words = [word if own < 0 else known[own] for word, own in pairs]
        is_known = self._is_in_means(queries).astype(int)
        return self.pieces.find(queries.spellings, words, is_known, self.settings.n_pieces)

    def _is_in_means(self, queries: Queries) -> Bools:
        return (queries.own_ids >= 0) & _are_in_means(map(fold, queries.words), self.settings)

    def features(self, queries: Queries) -> Features:
        found = self.relatives.find(queries.spellings, queries.own_ids, self.settings.n_relatives)
        spelt = Spellings(self.relatives.forms[found.ids].tolist())
        like = compare(queries.spellings, found.queries, spelt)
        pieces = self.find_pieces(queries)
        owners, is_known = pieces.spans.words, self._is_in_means(queries)

        lexicon = self.relatives.lexicon
        pairs = zip(queries.spellings.words, queries.own_ids.tolist(), strict=True)
        splits = [segment(form, lexicon, own) for form, own in pairs]
        columns = spelling_columns(found, like, queries.spellings, spelt)
        columns |= style_columns(found, queries.words, splits, lexicon)

        def per_relative(values: Any, blank: int = 0) -> Any:
            shape = (len(queries), self.settings.n_relatives)
            return _spread(values, (found.queries, found.places), shape, blank)

        def per_piece(values: Any, blank: int = 0) -> Any:
            shape = (len(queries), self.settings.n_pieces)
            return _spread(values, (owners, pieces.places), shape, blank)

        return Features(
            per_relative(found.ids, -1),
            per_relative(np.array(list(columns.values()), np.float32).T),
            per_relative(difference_tags(found, like, queries.spellings, spelt)),
            per_piece(pieces.ids, -1),
            per_piece(pieces.features),
            per_piece((is_known[owners] / pieces.counts).astype(np.float32)),
            queries.own_ids if is_known.any() else None,
            np.array([list(split_columns(split).values()) for split in splits], np.float32),
        )

    def to_arrays(self) -> Arrays:
        relatives = with_prefix("relatives", self.relatives.to_arrays())
        return relatives | with_prefix("pieces", self.pieces.to_arrays())

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: FusionSettings, lexicon: Lexicon) -> Self:
        return cls(
            settings,
            RelativeIndex.from_arrays(
                under_prefix("relatives", arrays), lexicon, thorough=settings.thorough
            ),
            PieceIndex.from_arrays(under_prefix("pieces", arrays), lexicon),
        )


def _are_in_means(forms: Iterable[str], settings: FusionSettings) -> Bools:
    return np.array([not (settings.thorough and is_repetitive(form)) for form in forms], bool)


def _spread(values: Any, cells: tuple[Ints, Ints], shape: tuple[int, int], blank: int) -> Any:
    grid = np.full(shape + values.shape[1:], blank, values.dtype)
    grid[cells] = values
    return grid
