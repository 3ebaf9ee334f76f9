"""The words around a doc's unknown tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from spacy.attrs import IS_SPACE, SENT_START
from spacy.tokens import Doc, Token

from oov_vectors.corpus.contexts import REACH, window_around

from .tokens import table_key

Context = tuple[str, ...]

MAX_POOLED = 128
"""Occurrences of a word that are pooled. More tell little more."""


def contexts_of(doc: Doc, tokens: Sequence[Token], *, pool: bool) -> list[tuple[Context, ...]]:
    """For each token, its own context, or else those of all its word's occurrences."""
    own = list(_surroundings(doc, tokens))
    if not pool:
        return [(context,) for context in own]
    distinct: dict[int, dict[Context, None]] = {}
    for token, context in zip(tokens, own, strict=True):
        distinct.setdefault(table_key(token), {})[context] = None
    pooled = {key: tuple(contexts)[:MAX_POOLED] for key, contexts in distinct.items()}
    return [pooled[table_key(token)] for token in tokens]


def _surroundings(doc: Doc, tokens: Sequence[Token]) -> Iterator[Context]:
    """Each token's sentence, as far as models read. Until sentences are set, the doc is one."""
    columns = doc.to_array([doc.vocab.vectors.attr, IS_SPACE, SENT_START])
    keys, is_space, sent_starts = columns.T.tolist()
    positions = [position for position, blank in enumerate(is_space) if not blank]
    strings = doc.vocab.strings
    words = [strings[keys[position]] for position in positions]
    starts = [bisect_left(positions, n) for n, start in enumerate(sent_starts) if start == 1]
    edges = [0, *starts, len(words)]
    for token in tokens:
        place = bisect_left(positions, token.i)
        after = bisect_right(edges, place)
        start, stop = max(edges[after - 1], place - REACH), min(edges[after], place + REACH + 1)
        yield window_around(words[start:stop], place - start)
