"""Some docs' tokens as arrays, and the words around the unknown ones."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, SENT_START
from spacy.tokens import Doc

from oov_vectors._util.arrays import Ints, expand
from oov_vectors.corpus.contexts import Contexts, windows_at
from oov_vectors.tables.lexicon import Lexicon

MAX_POOLED = 128
"""Occurrences of a word that are pooled. More tell little more."""


class TokenBatch(NamedTuple):
    """The tokens that are not whitespace. Each array has shape ``(n_tokens,)``.

    :param sentences: Numbered through all the docs. Until sentences are set, a doc is one.
    :param types: Places in ``texts`` and ``keys``, which is what the table is asked for.
    """

    docs: Ints
    positions: Ints
    sentences: Ints
    types: Ints
    texts: list[str]
    keys: list[str]

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> Self:
        """:param docs: At least one, all with the same vocab."""
        vocab = docs[0].vocab
        attributes = [ORTH, vocab.vectors.attr, IS_SPACE, SENT_START]
        columns = np.concatenate([doc.to_array(attributes) for doc in docs])
        owners, positions = expand(np.array(list(map(len, docs))))
        sentences, kept = ((positions == 0) | (columns[:, 3] == 1)).cumsum(), columns[:, 2] == 0
        numbers: dict[tuple[int, int], int] = {}
        pairs = zip(*columns[kept, :2].T.tolist(), strict=True)
        types = np.array([numbers.setdefault(pair, len(numbers)) for pair in pairs], int)
        texts = keys = [vocab.strings[orth] for orth, _ in numbers]
        if vocab.vectors.attr != ORTH:
            keys = [vocab.strings[key] for _, key in numbers]
        return cls(owners[kept], positions[kept], sentences[kept], types, texts, keys)

    def read(self, places: Ints, lexicon: Lexicon, pool: bool) -> tuple[Ints, Ints, Contexts]:
        """Each of these tokens' own context, or else all of its word's in its doc.

        :returns: As from :func:`distinct`, of the questions that this makes; and their contexts.
        """
        ids, each = lexicon.find(self.keys)[self.types], np.arange(len(places))
        if not pool:
            return each, each, Contexts.around(ids, self.sentences, places, np.ones_like(each))
        words = [(self.docs[place], self.keys[self.types[place]]) for place in places]
        seen: dict[tuple[int, str], dict[bytes, int]] = {}
        windows = windows_at(ids, self.sentences, places)
        for word, window, place in zip(words, windows, places, strict=True):
            seen.setdefault(word, {}).setdefault(window.tobytes(), place)
        firsts, questions = distinct(self.docs[places] * len(self.keys) + self.types[places])
        pooled = [list(seen[words[first]].values())[:MAX_POOLED] for first in firsts]
        chosen, counts = np.fromiter(chain(*pooled), int), np.fromiter(map(len, pooled), int)
        return firsts, questions, Contexts.around(ids, self.sentences, chosen, counts)


def distinct(values: Ints) -> tuple[Ints, Ints]:
    """Where each distinct value first stands, and which of them each value is."""
    return np.unique(values, return_index=True, return_inverse=True)[1:]
