"""Everything that a spelling points to, laid out for the network."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Arrays, under_prefix, with_prefix
from ...queries import Queries
from ...retrieval.pieces import PieceIndex, Pieces
from ...retrieval.relatives import RelativeIndex
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from ...text.splitting import is_repetitive
from .columns import Columns
from .settings import FusionSettings


class Features(NamedTuple):
    """Arrays, or tensors, whose first axis is the word. Empty places have the id -1.

    :param relatives: Lexicon ids. Shape ``(n_words, n_relatives)``.
    :param relative_features: Shape ``(n_words, n_relatives, N_RELATIVE_FEATURES)``.
    :param relative_tags: Hashes of the letters in which the two words differ, such as an ending.
        Shape ``(n_words, n_relatives, 3)``.
    :param pieces: Ids in the piece index. Shape ``(n_words, n_pieces)``.
    :param piece_features: Shape ``(n_words, n_pieces, len(PIECE_FEATURES))``.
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
        members = np.array([_is_in_means(form, settings) for form in lexicon.forms])
        return cls(
            settings,
            RelativeIndex.build(lexicon, thorough=settings.thorough),
            PieceIndex.build(lexicon, settings.max_pieces, members),
        )

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.relatives.lexicon)

    def find_pieces(self, queries: Queries) -> Pieces:
        words, is_member = list(queries.words), np.zeros(len(queries), bool)
        for position in (queries.own_ids >= 0).nonzero()[0].tolist():
            is_member[position] = _is_in_means(fold(words[position]), self.settings)
            # A known word is in the means under its own shape, whatever the query's case.
            words[position] = self.relatives.lexicon.words[queries.own_ids[position]]
        return self.pieces.find(queries.spellings.words, words, is_member, self.settings.n_pieces)

    def features(self, queries: Queries) -> Features:
        forms, count = queries.spellings.words, self.settings.n_relatives
        relatives = self.relatives.find(forms, queries.own_ids, count)
        described, tags, splits = self._columns.describe(queries, relatives)
        pieces = self.find_pieces(queries)
        return Features(
            relatives.ids,
            described,
            tags,
            pieces.ids,
            pieces.features,
            pieces.own_shares,
            queries.own_ids if pieces.own_shares.any() else None,
            splits,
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


def _is_in_means(form: str, settings: FusionSettings) -> bool:
    return not (settings.thorough and is_repetitive(form))
