"""Some documents of a corpus, tokenised into flat arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from .._util.arrays import Ints
from ..text.scanning import Scanner
from ..text.tokens import SENTENCE_ENDS, compounds_in, tokeniser

Run: TypeAlias = str | Iterable[tuple[str, ...]]
"""A line of raw text; or a sentence, as the tokens of each stretch between two spaces."""


class Chunked(NamedTuple):
    """A document's text, and the same in runs that no sentence goes beyond."""

    text: str
    runs: Iterable[Run]


@dataclass(frozen=True, eq=False)
class Part:
    """Consecutive documents.

    :param texts: Each document's text.
    :param words: The distinct tokens and compounds.
    :param ids: Each token's place in ``words``. Shape ``(n_tokens,)``.
    :param sentence_edges: The token at which each sentence starts, and then ``n_tokens``.
    :param document_edges: Likewise for documents. Shape ``(len(texts) + 1,)``.
    :param compounds: The start and end of each run of tokens that was written as one word, such as
        *NF-kappaB* or *#climatechange*, in order. Shape ``(n_compounds, 2)``.
    :param compound_ids: Each such word's place in ``words``. Shape ``(n_compounds,)``.
    """

    texts: list[str]
    words: list[str]
    ids: Ints
    sentence_edges: Ints
    document_edges: Ints
    compounds: Ints
    compound_ids: Ints

    @classmethod
    def of(cls, documents: Iterable[Chunked], lang: str) -> Self:
        """Those that have any tokens."""
        scanner, texts, document_edges = Scanner(SENTENCE_ENDS, compounds_in), [], [0]
        for text, runs in documents:
            for run in runs:
                if not isinstance(run, str):
                    scanner.add_sentence(run)
                elif run:
                    cutter = tokeniser(lang)
                    scanner.add_line(cutter.chunked(run), cutter)
            if len(scanner.ids) > document_edges[-1]:
                texts.append(text)
                document_edges.append(len(scanner.ids))
        compounds = np.array(scanner.compounds, int).reshape(-1, 3)
        return cls(
            texts=texts,
            words=list(scanner.words),
            ids=np.array(scanner.ids, np.int32),
            sentence_edges=np.array(scanner.sentence_edges),
            document_edges=np.array(document_edges),
            compounds=compounds[:, :2],
            compound_ids=compounds[:, 2],
        )

    @property
    def sentence_numbers(self) -> Ints:
        """Each token's sentence. Shape ``(n_tokens,)``."""
        return np.arange(len(self.sentence_edges) - 1).repeat(np.diff(self.sentence_edges))

    @property
    def document_numbers(self) -> Ints:
        """Each token's document. Shape ``(n_tokens,)``."""
        return np.arange(len(self.texts)).repeat(np.diff(self.document_edges))

    def counts(self) -> Ints:
        """How often each of ``words`` is a token. Shape ``(len(words),)``."""
        return np.bincount(self.ids, minlength=len(self.words))

    def sentences(self) -> list[list[str]]:
        tokens = np.array(self.words, object)[self.ids].tolist()
        return [tokens[start:stop] for start, stop in pairwise(self.sentence_edges.tolist())]
