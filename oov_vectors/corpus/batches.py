"""Texts as runs of tokens, a bounded number at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .._util.arrays import Floats
from ..text.tokens import tokeniser
from .contexts import Sentence, window_around

_TOKENS_AT_A_TIME = 20_000


@dataclass
class TokenBatch:
    """:param places: Each token's sentence, and its place there.
    :param edges: Where each text's tokens begin, and then where the last one's end.
    """

    words: list[str] = field(default_factory=list)
    places: list[tuple[list[str], int]] = field(default_factory=list)
    edges: list[int] = field(default_factory=lambda: [0])

    def window(self, token: int) -> Sentence:
        return window_around(*self.places[token])

    def means(self, vectors: Floats) -> Floats:
        """From ``(n_tokens, width)`` to ``(n_texts, width)``, leaving out vectors of zeros."""
        texts = (vectors[start:stop] for start, stop in pairwise(self.edges))
        return np.array([text.sum(0) / max(text.any(1).sum(), 1) for text in texts], np.float32)


def token_batches(texts: Iterable[Sentence], lang: str) -> Iterator[TokenBatch]:
    batch = TokenBatch()
    for text in texts:
        for tokens in tokeniser(lang).sentences(text) if isinstance(text, str) else [list(text)]:
            batch.words += tokens
            batch.places += [(tokens, place) for place in range(len(tokens))]
        batch.edges.append(len(batch.words))
        if len(batch.words) >= _TOKENS_AT_A_TIME:
            yield batch
            batch = TokenBatch()
    if batch.edges[1:]:
        yield batch
