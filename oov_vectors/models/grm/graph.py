"""The word relationship graph: a target, its wordpieces, and known words that share those."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import (
    Arrays,
    Floats,
    Ints,
    boundaries,
    expand,
    find,
    nested,
    places,
    under_prefix,
)
from ...queries import Queries
from ...retrieval.keys import Kind, keys_of
from ...retrieval.quantised import group_means
from ...retrieval.relatives import RelativeIndex
from ...tables.lexicon import Lexicon
from ...text.forms import MAX_LENGTH, clip, fold
from ...text.wordpieces import CONTINUES, Wordpieces
from .related import Links, likest_words, sample_members

SELF_LOOP, ONLY_PIECE, FIRST_PIECE = 3, 4, 5
N_POSITIONS = FIRST_PIECE + MAX_LENGTH
N_CHARACTERS = 1003
N_PIECE_FEATURES = 5


class Graphs(NamedTuple):
    """One graph for each target, sharing no node. Nodes run: targets, pieces, related words.

    :param characters: Ids; 0 pads. Shape ``(n_targets, longest)``.
    :param pieces: Each piece node's piece. Shape ``(n_piece_nodes,)``, like the next three.
    :param piece_targets: The target that it belongs to.
    :param own_ids: That target's id in the lexicon, or -1.
    :param own_shares: That target's share in the piece's vector.
    :param piece_likeness: What it says of that target. Shape ``(n_piece_nodes, N_PIECE_FEATURES)``.
    :param related: Each word node's id in the lexicon. Shape ``(n_word_nodes,)``.
    :param related_targets: The target that it belongs to.
    :param related_likeness: As in :class:`Links`. Shape ``(n_word_nodes, n_features)``.
    :param edges: Sources and destinations, both ways and with self-loops. Shape ``(2, n_edges)``.
    :param positions: Shape ``(n_edges,)``.
    """

    characters: Any
    pieces: Any
    piece_targets: Any
    own_ids: Any
    own_shares: Any
    piece_likeness: Any
    related: Any
    related_targets: Any
    related_likeness: Any
    edges: Any
    positions: Any


@dataclass(frozen=True, eq=False)
class PieceGraph:
    """Which known words have which pieces, from which targets' graphs are drawn.

    :param vectors: Centred: the table's own for its pieces, or else the mean of each piece's words.
        Shape ``(n_pieces, width)``.
    :param starts: Where each piece's entries in ``members`` and ``positions`` begin.
    :param alphabet: The sorted code points that have an embedding.
    :param relatives: To find the words most like a target. Without it, they are drawn at random.
    :param trained: Skip-gram vectors, if there was a corpus. Shape ``(n_pieces, piece_width)``.
    """

    lexicon: Lexicon
    wordpieces: Wordpieces
    vectors: Floats
    starts: Ints
    members: Ints
    positions: Ints
    alphabet: Ints
    relatives: RelativeIndex | None
    trained: Floats | None = None

    @classmethod
    def of(cls, lexicon: Lexicon, pieces: list[str], *, by_likeness: bool = False) -> Self:
        """Link a lexicon's words to the table's own pieces if it has any, or else to these."""
        codes, uses = np.unique(code_points(map(clip, lexicon.forms)), return_counts=True)
        alphabet = np.sort(codes[np.argsort(-uses, kind="stable")[: N_CHARACTERS - 2]])
        given = lexicon.table.pieces
        if given is not None:
            # A piece that is a held-out word would hand over that word's row.
            pieces = [p for p in given.keys if p not in lexicon.table or fold(p) in lexicon.ids]
            pieces = [p for p in pieces if p == fold(p)]
        wordpieces = Wordpieces(pieces, split_whole_words=given is not None)
        words, numbers, positions = _cut(wordpieces, map(clip, lexicon.forms))
        _, order = np.unique(numbers << 32 | words, return_index=True)
        vectors: Floats
        if given is not None:
            vectors = (given.lookup(pieces) - lexicon.mean) / lexicon.scale
        else:
            vectors = group_means(lexicon, numbers[order], words[order], len(pieces))
        members, positions = words[order].astype(np.int32), positions[order].astype(np.int8)
        starts = boundaries(np.bincount(numbers[order], minlength=len(pieces)))
        relatives = RelativeIndex.build(lexicon) if by_likeness else None
        return cls(lexicon, wordpieces, vectors, starts, members, positions, alphabet, relatives)

    def draw(self, queries: Queries, n_related: int, rng: np.random.Generator | None) -> Graphs:
        """Without a generator, the related words follow from the target's spelling alone."""
        targets, pieces, piece_positions = _cut(self.wordpieces, queries.forms)
        own_ids, sizes = queries.own_ids[targets], np.diff(self.starts)[pieces]
        texts = [self.wordpieces.pieces[p].removeprefix(CONTINUES) for p in pieces.tolist()]
        if self.relatives:
            links = likest_words(self.relatives, queries, targets, texts)
        else:
            links = self._random_words(queries, targets, pieces, n_related, rng)
        links = Links._make(column[places(links.nodes) < n_related] for column in links)
        # A word that shares several pieces with the target is one node.
        words, first_links, word_nodes = np.unique(
            targets[links.nodes] << 32 | links.words, return_index=True, return_inverse=True
        )

        n_targets, n_inner = len(queries), len(queries) + len(pieces)
        loops = np.arange(n_inner + len(words))
        inner = np.r_[targets, n_targets + links.nodes]
        outer = np.r_[n_targets:n_inner, n_inner + word_nodes]
        positions = np.r_[piece_positions, FIRST_PIECE + links.places.clip(max=MAX_LENGTH - 1)]
        is_in_mean = (own_ids >= 0) & (not self.wordpieces.split_whole_words)
        lengths = np.array(list(map(len, texts)), int)
        piece_likeness = [
            lengths / queries.lengths[targets],
            np.log1p(lengths) - 1,
            np.log1p((sizes - is_in_mean).clip(0)) / 3 - 1,
            np.diff(targets, prepend=-1) > 0,
            np.diff(targets, append=n_targets) > 0,
        ]
        return Graphs(
            characters=self._characters(queries),
            pieces=pieces,
            piece_targets=targets,
            own_ids=own_ids,
            own_shares=is_in_mean / np.maximum(sizes, 1),
            piece_likeness=np.column_stack(piece_likeness),
            related=words & 0xFFFFFFFF,
            related_targets=words >> 32,
            related_likeness=links.likeness[first_links],
            edges=np.stack([np.r_[inner, outer, loops], np.r_[outer, inner, loops]]),
            positions=np.r_[positions, positions, np.full(len(loops), SELF_LOOP)],
        )

    def _random_words(
        self,
        queries: Queries,
        targets: Ints,
        pieces: Ints,
        count: int,
        rng: np.random.Generator | None,
    ) -> Links:
        """Words that are cut into each piece, drawn uniformly."""
        if rng is None:
            seeds = keys_of(queries.forms, targets, Kind.WHOLE)[0] + pieces.astype(np.uint64)
        else:
            seeds = rng.integers(2**63, size=len(pieces))
        # One spare word is drawn, in case the target itself is among them.
        nodes, entries = sample_members(np.diff(self.starts)[pieces], count + 1, seeds)
        entries = entries + self.starts[pieces[nodes]]
        rows, own_ids = self.lexicon.rows, queries.own_ids[targets[nodes]]
        is_other = rows[self.members[entries]] != np.where(own_ids >= 0, rows[own_ids], -1)
        nodes, entries = nodes[is_other], entries[is_other]
        stands = self.positions[entries].astype(int) - FIRST_PIECE
        return Links(nodes, self.members[entries], stands, np.empty((len(nodes), 0)))

    def _characters(self, queries: Queries) -> Ints:
        ids = np.zeros((len(queries), queries.lengths.max(initial=1)), int)
        ids[expand(queries.lengths)] = find(self.alphabet, code_points(queries.forms)) + 2
        return ids

    def to_arrays(self) -> Arrays:
        text = "\n".join(self.wordpieces.pieces).encode(errors="surrogatepass")
        return nested(
            **{name: getattr(self, name) for name in (*_SAVED, "trained", "relatives")},
            pieces=np.frombuffer(text, np.uint8),
            split_whole_words=np.array([self.wordpieces.split_whole_words]),
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> Self:
        pieces = arrays["pieces"].tobytes().decode(errors="surrogatepass").split("\n")
        wordpieces = Wordpieces(pieces, split_whole_words=bool(arrays["split_whole_words"][0]))
        saved = {name: arrays[name] for name in _SAVED}
        indexed = under_prefix("relatives", arrays)
        relatives = RelativeIndex.from_arrays(indexed, lexicon) if indexed else None
        return cls(lexicon, wordpieces, **saved, relatives=relatives, trained=arrays.get("trained"))


_SAVED = ("vectors", "starts", "members", "positions", "alphabet")


def code_points(words: Iterable[str]) -> Ints:
    return np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<i4")


def _cut(wordpieces: Wordpieces, forms: Iterable[str]) -> tuple[Ints, Ints, Ints]:
    """The word, the number and the edge position of every piece of these words."""
    split = list(map(wordpieces.split, forms))
    sizes = np.array([len(numbers) for numbers in split], int)
    words, stands = expand(sizes)
    positions = np.where(sizes[words] == 1, ONLY_PIECE, FIRST_PIECE + stands)
    return words, np.fromiter(chain.from_iterable(split), int, len(words)), positions
