"""The word relationship graph: a target, its wordpieces, and known words that share those."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, Ints, boundaries, expand, find, run_starts
from ...retrieval.means import group_means
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from ...text.spellings import MAX_LENGTH, Spellings, clip, scramble
from ...text.wordpieces import Wordpieces
from ..queries import Queries

SELF_LOOP, ONLY_PIECE, FIRST_PIECE = 3, 4, 5
N_POSITIONS = FIRST_PIECE + MAX_LENGTH
N_CHARACTERS = 1003


class Graphs(NamedTuple):
    """One graph for each target, sharing no node. Nodes run: targets, pieces, related words.

    :param characters: Ids; 0 pads. Shape ``(n_targets, longest)``.
    :param pieces: Each piece node's piece. Shape ``(n_piece_nodes,)``, like the next three.
    :param piece_targets: The target that it belongs to.
    :param own_ids: That target's id in the lexicon, or -1.
    :param own_shares: That target's share in the piece's vector.
    :param related: Each word node's id in the lexicon. Shape ``(n_word_nodes,)``.
    :param related_targets: The target that it belongs to.
    :param edges: Sources and destinations, both ways and with self-loops. Shape ``(2, n_edges)``.
    :param positions: Shape ``(n_edges,)``.
    """

    characters: Any
    pieces: Any
    piece_targets: Any
    own_ids: Any
    own_shares: Any
    related: Any
    related_targets: Any
    edges: Any
    positions: Any


@dataclass(frozen=True, eq=False)
class PieceGraph:
    """Which known words have which pieces, from which targets' graphs are drawn.

    :param vectors: Centred: the table's own for its pieces, or else the mean of each piece's words.
        Shape ``(n_pieces, width)``.
    :param starts: Where each piece's entries in ``members`` and ``positions`` begin.
    :param alphabet: The sorted code points that have an embedding.
    :param trained: Skip-gram vectors, if there was a corpus. Shape ``(n_pieces, piece_width)``.
    """

    lexicon: Lexicon
    wordpieces: Wordpieces
    vectors: Floats
    starts: Ints
    members: Ints
    positions: Ints
    alphabet: Ints
    trained: Floats | None = None

    @classmethod
    def of(cls, lexicon: Lexicon, pieces: list[str]) -> Self:
        codes, counts = np.unique(Spellings(lexicon.forms).characters(), return_counts=True)
        alphabet = np.sort(codes[np.argsort(-counts, kind="stable")[: N_CHARACTERS - 2]])
        return cls.link(lexicon, pieces, alphabet)

    @classmethod
    def link(cls, lexicon: Lexicon, pieces: list[str], alphabet: Ints) -> Self:
        """Link a lexicon's words to the table's own pieces if it has any, or else to these."""
        given = lexicon.table.pieces
        if given is not None:
            # A piece that is a held-out word would hand over that word's row.
            pieces = [p for p in given.keys if p not in lexicon.table or fold(p) in lexicon.ids]
            pieces = [p for p in pieces if p == fold(p)]
        wordpieces = Wordpieces(pieces, split_whole_words=given is not None)
        words, numbers, positions = _cut(wordpieces, map(clip, lexicon.forms))
        order = np.argsort(numbers << 32 | words, kind="stable")
        order = order[run_starts((numbers << 32 | words)[order])]
        counts = np.bincount(numbers[order], minlength=len(pieces))
        vectors: Floats
        if given is not None:
            vectors = (given.lookup(pieces) - lexicon.mean) / lexicon.scale
        else:
            vectors = group_means(lexicon, numbers[order], words[order], len(pieces))
        members, positions = words[order].astype(np.int32), positions[order].astype(np.int8)
        return cls(lexicon, wordpieces, vectors, boundaries(counts), members, positions, alphabet)

    def draw(self, queries: Queries, n_related: int, rng: np.random.Generator | None) -> Graphs:
        """Without a generator, the related words follow from the target's spelling alone."""
        spellings = queries.spellings
        targets, pieces, piece_positions = _cut(self.wordpieces, spellings.words)
        own_ids, sizes = queries.own_ids[targets], np.diff(self.starts)[pieces]
        if rng is None:
            seeds = spellings.hash(spellings.starts, spellings.stops)[targets] + pieces.astype(
                np.uint64
            )
        else:
            seeds = rng.integers(2**63, size=len(pieces))

        # One spare word is drawn, in case the target itself is among them.
        nodes, entries = _sample(sizes, n_related + 1, seeds)
        entries = entries + self.starts[pieces[nodes]]
        rows = self.lexicon.rows
        is_other = rows[self.members[entries]] != np.where(own_ids >= 0, rows[own_ids], -1)[nodes]
        nodes, entries = nodes[is_other], entries[is_other]
        within_limit = expand(np.bincount(nodes))[1] < n_related
        nodes, entries = nodes[within_limit], entries[within_limit]
        # A word that shares several pieces with the target is one node.
        words, word_nodes = np.unique(
            targets[nodes] << 32 | self.members[entries], return_inverse=True
        )

        n_targets, n_inner = len(queries), len(queries) + len(pieces)
        loops = np.arange(n_inner + len(words))
        inner = np.r_[targets, n_targets + nodes]
        outer = np.r_[n_targets:n_inner, n_inner + word_nodes]
        positions = np.r_[piece_positions, self.positions[entries]]
        is_in_mean = (own_ids >= 0) & (not self.wordpieces.split_whole_words)
        return Graphs(
            characters=self._characters(spellings),
            pieces=pieces,
            piece_targets=targets,
            own_ids=own_ids,
            own_shares=is_in_mean / np.maximum(sizes, 1),
            related=words & 0xFFFFFFFF,
            related_targets=words >> 32,
            edges=np.stack([np.r_[inner, outer, loops], np.r_[outer, inner, loops]]),
            positions=np.r_[positions, positions, np.full(len(loops), SELF_LOOP)],
        )

    def _characters(self, spellings: Spellings) -> Ints:
        ids = np.zeros((len(spellings), spellings.lengths.max(initial=1)), int)
        ids[expand(spellings.lengths)] = find(self.alphabet, spellings.characters()) + 2
        return ids

    def to_arrays(self) -> Arrays:
        text = "\n".join(self.wordpieces.pieces).encode(errors="surrogatepass")
        names = _SAVED if self.trained is None else (*_SAVED, "trained")
        return {name: getattr(self, name) for name in names} | {
            "pieces": np.frombuffer(text, np.uint8),
            "split_whole_words": np.array([self.wordpieces.split_whole_words]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> Self:
        pieces = arrays["pieces"].tobytes().decode(errors="surrogatepass").split("\n")
        wordpieces = Wordpieces(pieces, split_whole_words=bool(arrays["split_whole_words"][0]))
        saved = {name: arrays[name] for name in _SAVED}
        return cls(lexicon, wordpieces, **saved, trained=arrays.get("trained"))


_SAVED = ("vectors", "starts", "members", "positions", "alphabet")


def _cut(wordpieces: Wordpieces, forms: Any) -> tuple[Ints, Ints, Ints]:
    """The word, the number and the edge position of every piece of these words."""
    split = list(map(wordpieces.split, forms))
    sizes = np.array([len(numbers) for numbers in split], int)
    words, places = expand(sizes)
    positions = np.where(sizes[words] == 1, ONLY_PIECE, FIRST_PIECE + places)
    return words, np.fromiter(chain.from_iterable(split), int, len(words)), positions


def _sample(sizes: Ints, count: int, seeds: Ints) -> tuple[Ints, Ints]:
    """Up to ``count`` distinct members of each group, by Floyd's algorithm across all groups.

    :returns: Each drawn member's group, and its place there. A group's come in random order.
    """
    n_drawn = np.minimum(sizes, count)
    chosen = np.empty((len(sizes), count), int)
    for turn in range(count):
        last = sizes - n_drawn + turn
        draws = _random(seeds, turn) % (last + 1)
        chosen[:, turn] = np.where((chosen[:, :turn] == draws[:, None]).any(1), last, draws)
    groups, turns = expand(n_drawn)
    rotation = _random(seeds, count)
    return groups, chosen[groups, (turns + rotation[groups]) % n_drawn[groups]]


def _random(seeds: Ints, turn: int) -> Ints:
    """The ``turn``-th 32-bit number of each seed's own random stream."""
    # Without the shift between them, the second scramble would undo the first.
    return (scramble(scramble(seeds, turn) >> np.uint64(1)) >> np.uint64(32)).astype(int)
