"""Some documents of a corpus, tokenised into flat arrays."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np

from .._util.arrays import Ints, boundaries, expand
from ..text.tokens import SENTENCE_ENDS, compounds_in, tokeniser

Chunk: TypeAlias = str | tuple[str, ...]
"""What stands between two spaces: as a string, or as its tokens if it is already cut."""
Key = TypeVar("Key", bound=Hashable)


class Chunked(NamedTuple):
    """A document's text, and its chunks in runs that no sentence goes beyond."""

    text: str
    runs: Iterable[Iterable[Chunk]]


class Document(NamedTuple):
    """A record, an item of a Python iterable, or a paragraph of a text file.

    :param compounds: The sentence, start and end of each of :attr:`Part.compounds`.
    """

    text: str
    sentences: list[list[str]]
    compounds: list[tuple[int, int, int]]


@dataclass(frozen=True, eq=False)
class Part:
    """Consecutive documents. Iterating gives each :class:`Document`; the arrays are faster.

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
        """Each distinct chunk is cut once, and numpy copies the result to where it occurs."""
        texts, run_ends, document_ends = [], [0], [0]
        chunks: dict[Chunk, int] = _numbering()
        sequence: list[int] = []
        for text, runs in documents:
            for run in runs:
                sequence += map(chunks.__getitem__, run)
                run_ends.append(len(sequence))
            if len(sequence) > document_ends[-1]:
                texts.append(text)
                document_ends.append(len(sequence))
        numbers = np.array(sequence, np.int32)

        is_raw = [isinstance(chunk, str) for chunk in chunks]
        cut = tokeniser(lang) if any(is_raw) else {}
        tokens = [cut[chunk] if isinstance(chunk, str) else chunk for chunk in chunks]
        words: dict[str, int] = _numbering()
        sizes = np.fromiter(map(len, tokens), int, len(tokens))
        ids = np.fromiter(map(words.__getitem__, chain.from_iterable(tokens)), np.int32)
        is_stop = np.fromiter(map(SENTENCE_ENDS.__contains__, words), bool, len(words))
        ends_sentence = is_stop[ids] & np.repeat(np.array(is_raw, bool), sizes)

        spans = [
            (number, start, stop, words["".join(tokens[number][start:stop])])
            for number in np.flatnonzero(sizes > 1).tolist()
            for start, stop in compounds_in(tokens[number])
        ]
        found = np.array(spans, int).reshape(-1, 4)

        edges = boundaries(sizes[numbers])
        _, copied = _copies(sizes, numbers)
        holders, compounds = _copies(np.bincount(found[:, 0], minlength=len(chunks)), numbers)
        return cls(
            texts=texts,
            words=list(words),
            ids=ids[copied],
            sentence_edges=np.union1d(edges[run_ends], np.flatnonzero(ends_sentence[copied]) + 1),
            document_edges=edges[document_ends],
            compounds=found[compounds, 1:3] + edges[holders, None],
            compound_ids=found[compounds, 3],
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

    def __iter__(self) -> Iterator[Document]:
        sentences = self.sentences()
        holders = self.sentence_edges.searchsorted(self.compounds[:, 0], side="right") - 1
        spans = np.c_[holders, self.compounds - self.sentence_edges[holders, None]].tolist()
        firsts = self.sentence_edges.searchsorted(self.document_edges)
        ranges = pairwise(firsts.tolist()), pairwise(holders.searchsorted(firsts).tolist())
        for text, (first, last), (start, stop) in zip(self.texts, *ranges, strict=True):
            own = [(holder - first, a, b) for holder, a, b in spans[start:stop]]
            yield Document(text, sentences[first:last], own)


def _numbering() -> dict[Key, int]:
    """A dict that gives each new key the next number."""
    return defaultdict(count().__next__)


def _copies(sizes: Ints, numbers: Ints) -> tuple[Ints, Ints]:
    """List the members of a sequence of groups, in which a group may come again.

    :param sizes: Of the distinct groups, whose members are numbered one after another.
    :returns: For each member, its group's place in ``numbers``, and its own number.
    """
    holders, steps = expand(sizes[numbers])
    return holders, boundaries(sizes)[numbers][holders] + steps
