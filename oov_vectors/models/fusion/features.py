"""Everything that a spelling points to, laid out for the network."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Arrays, nested, under_prefix
from ...queries import Queries
from ...retrieval.piece_search import PIECE_FEATURES
from ...retrieval.pieces import PieceIndex, Pieces
from ...retrieval.relatives import RelativeIndex
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from ...text.splitting import is_repetitive
from .columns import Columns

N_RELATIVES, N_PIECES = 22, 14  # consulted for each word
_SIZE = PIECE_FEATURES.index("size")


class Features(NamedTuple):
    """Arrays, or tensors, whose first axis is the word. Empty places have the id -1.

    :param relatives: Vocabulary ids. Shape ``(n_words, n_relatives)``.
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

    def has_ngrams(self) -> Any:
        """Whether each word has any piece but its shape."""
        return self.piece_features[:, :, _SIZE].any(1)


@dataclass(frozen=True, eq=False)
class FeatureIndex:
    relatives: RelativeIndex
    pieces: PieceIndex

    @classmethod
    def build(cls, lexicon: Lexicon, max_pieces: int) -> Self:
        return cls(RelativeIndex.build(lexicon), PieceIndex.build(lexicon, max_pieces))

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.relatives.vocabulary)

    def find_pieces(self, queries: Queries) -> Pieces:
        words, is_member = list(queries.words), np.zeros(len(queries), bool)
        for position in (queries.own_ids >= 0).nonzero()[0].tolist():
            is_member[position] = not is_repetitive(fold(words[position]))
            # A known word is in the means under its own shape, whatever the query's case.
            words[position] = self.relatives.lexicon.words[queries.own_ids[position]]
        return self.pieces.find(queries.forms, words, is_member, N_PIECES)

    def features(self, queries: Queries) -> Features:
        relatives = self.relatives.find(queries.forms, queries.own_ids, N_RELATIVES)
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
        return nested(relatives=self.relatives, pieces=self.pieces)

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> Self:
        relatives = RelativeIndex.from_arrays(under_prefix("relatives", arrays), lexicon)
        return cls(relatives, PieceIndex.from_arrays(under_prefix("pieces", arrays), lexicon))
