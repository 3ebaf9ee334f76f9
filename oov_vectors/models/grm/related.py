"""The two ways to choose a piece's related words: at random, or by likeness to the target."""

from typing import NamedTuple

import numpy as np

from ..._util.arrays import Floats, Ints, expand
from ...queries import Queries
from ...retrieval.likeness import compare
from ...retrieval.relative_search import SOURCES
from ...retrieval.relatives import RelativeIndex

N_WORD_FEATURES = 11 + len(SOURCES)
_N_CANDIDATES = 32
_GOLDEN = 0x9E3779B97F4A7C15


class Links(NamedTuple):
    """Edges from pieces to known words, in the order of the pieces.

    :param nodes: Each edge's piece, counted among the targets' pieces. Shape ``(n_edges,)``, like
        the next two.
    :param words: Lexicon ids.
    :param places: Where the piece stands in that word, or -1 if it is all of it.
    :param likeness: Of that word and the target. Shape ``(n_edges, N_WORD_FEATURES or 0)``.
    """

    nodes: Ints
    words: Ints
    places: Ints
    likeness: Floats


def likest_words(index: RelativeIndex, queries: Queries, targets: Ints, texts: list[str]) -> Links:
    """For each piece, those of its target's relatives that have its letters, the likest first.

    Letters decide, since greedy matching often cuts two forms of one word in different places.

    :param targets: With ``texts``, each piece's target and its letters.
    """
    forms, known = queries.forms, index.lexicon.forms
    found = index.find(forms, queries.own_ids, _N_CANDIDATES)
    spelt = [[known[word] for word in words if word >= 0] for words in found.ids.tolist()]
    edges = [
        (node, rank, -1 if word == text else word.index(text))
        for node, (target, text) in enumerate(zip(targets.tolist(), texts, strict=True))
        for rank, word in enumerate(spelt[target])
        if text in word
    ]
    nodes, ranks, places = np.array(edges, int).reshape(-1, 3).T
    cells = targets[nodes], ranks
    words = found.ids[cells]
    like = compare(
        map(forms.__getitem__, cells[0].tolist()), map(known.__getitem__, words.tolist())
    )
    lengths = like.query_length, like.relative_length
    features = [
        2 * like.common / sum(lengths),
        *(shared / length for shared in (like.prefix, like.suffix) for length in lengths),
        *(np.log(length) - 2 for length in lengths),
        like.edits == 1,
        like.edits == 2,
        np.log(words + 100) / 3 - 3.5,
        found.overlaps[cells],
        found.standings[cells],
    ]
    return Links(nodes, words, places, np.column_stack(features))


def sample_members(sizes: Ints, count: int, seeds: Ints) -> tuple[Ints, Ints]:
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
    mixed = seeds.astype(np.uint64) + np.uint64(turn * _GOLDEN % 2**64)
    for shift in (1, 32):  # without the first, the second round would undo the one before
        mixed *= np.uint64(pow(_GOLDEN, -1, 2**64))
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(_GOLDEN) >> np.uint64(shift)
    return mixed.astype(int)
