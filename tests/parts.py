"""A part's flat arrays, document by document, as they are easier to assert on."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np


class Document(NamedTuple):
    text: str
    sentences: list
    compounds: list  # the sentence, start and end of each


def documents_of(part):
    sentences, edges = part.sentences(), part.sentence_edges
    holders = edges.searchsorted(part.compounds[:, 0], side="right") - 1
    spans = np.c_[holders, part.compounds - edges[holders, None]].tolist()
    firsts = edges.searchsorted(part.document_edges)
    ranges = pairwise(firsts.tolist()), pairwise(holders.searchsorted(firsts).tolist())
    documents = []
    for text, (first, last), (start, stop) in zip(part.texts, *ranges, strict=True):
        own = [(holder - first, a, b) for holder, a, b in spans[start:stop]]
        documents.append(Document(text, sentences[first:last], own))
    return documents
