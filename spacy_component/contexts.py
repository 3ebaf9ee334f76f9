"""Some docs' tokens as arrays, and the words around the unknown ones."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from spacy.attrs import IS_SPACE, ORTH, SENT_START, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc

from oov_vectors._util.arrays import Ints, expand
from oov_vectors.corpus.contexts import Contexts, windows_at
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.text.splitting import is_tag

MAX_POOLED = 128
"""Occurrences of a word that are pooled. More tell little more."""
_HASH = "#"


class TokenBatch(NamedTuple):
    """The tokens that are not whitespace. Each array has shape ``(n_tokens,)``.

    :param sentences: Numbered through all the docs. Until sentences are set, a doc is one.
    :param types: Places in the four lists.
    :param written: The tokens' texts.
    :param texts: The same, but a hashtag has its ``#``, which spaCy makes a token of.
    :param keys: What the table is asked for.
    :param words: What the imputer is asked for: the keys, and a hashtag's ``#``.
    """

    docs: Ints
    positions: Ints
    sentences: Ints
    types: Ints
    written: list[str]
    texts: list[str]
    keys: list[str]
    words: list[str]

    @classmethod
    def of(cls, docs: Sequence[Doc], *, with_hashtags: bool) -> Self:
        """:param docs: At least one, all with the same vocab."""
        vocab = docs[0].vocab
        attributes = [ORTH, vocab.vectors.attr, IS_SPACE, SENT_START, SPACY]
        columns = np.concatenate([doc.to_array(attributes) for doc in docs])
        owners, positions = expand(np.array(list(map(len, docs))))
        sentences, kept = ((positions == 0) | (columns[:, 3] == 1)).cumsum(), columns[:, 2] == 0
        opens_tag = (columns[:, 0] == get_string_id(_HASH)) & (columns[:, 4] == 0)
        is_attached = (np.roll(opens_tag, 1) & (positions > 0) & with_hashtags)[kept]
        numbers: dict[tuple[int, int, bool], int] = {}
        triples = zip(*columns[kept, :2].T.tolist(), is_attached.tolist(), strict=True)
        types = np.array([numbers.setdefault(triple, len(numbers)) for triple in triples], int)
        written = keys = [vocab.strings[orth] for orth, _, _ in numbers]
        if vocab.vectors.attr != ORTH:
            keys = [vocab.strings[key] for _, key, _ in numbers]
        texts, words = written.copy(), keys.copy()
        for number in set(types[is_attached].tolist()):
            if is_tag(texts[number]):
                texts[number], words[number] = _HASH + texts[number], _HASH + words[number]
        places = owners[kept], positions[kept], sentences[kept]
        return cls(*places, types, written, texts, keys, words)

    def read(self, places: Ints, lexicon: Lexicon, pool: bool) -> tuple[Ints, Ints, Contexts]:
        """Each of these tokens' own context, or else all of its word's in its doc.

        :returns: As from :func:`distinct`, of the questions that this makes; and their contexts.
        """
        ids, each = lexicon.find(self.keys)[self.types], np.arange(len(places))
        if not pool:
            return each, each, Contexts.around(ids, self.sentences, places, np.ones_like(each))
        words = [(self.docs[place], self.words[self.types[place]]) for place in places]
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
