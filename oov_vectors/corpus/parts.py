"""Some documents of a corpus, tokenised into flat arrays."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from .._util.arrays import Ints, boundaries
from ..text.tokens import SENTENCE_ENDS, compounds_in, tokeniser

Chunk: TypeAlias = str | tuple[str, ...]
"""What stands between two spaces: as a string, or as its tokens if it is already cut."""
Key = TypeVar("Key", bound=Hashable)

_MAX_CHUNKS = 1_000_000  # about 200 MB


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


class Cutter:
    """Makes parts. It cuts each distinct chunk once, and numpy copies the result where it occurs.

    What it has seen before makes it faster, and has no effect on a part.
    """

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._forget()

    def part(self, documents: Iterable[Chunked]) -> Part:
        if len(self._chunks) > _MAX_CHUNKS:
            self._forget()
        texts, run_ends, document_ends = [], [0], [0]
        sequence: list[int] = []
        number_of = self._chunks.__getitem__
        for text, runs in documents:
            for run in runs:
                sequence += map(number_of, run)
                run_ends.append(len(sequence))
            if len(sequence) > document_ends[-1]:
                texts.append(text)
                document_ends.append(len(sequence))
        self._cut_new_chunks()

        numbers = np.array(sequence, np.int32)
        edges, copied = _copies(np.array(self._token_edges), numbers)
        compound_edges, copied_compounds = _copies(np.array(self._compound_edges), numbers)
        compounds = np.array(self._compounds).reshape(-1, 3)[copied_compounds]
        stops = np.flatnonzero(np.array(self._are_stops, bool)[copied]) + 1
        words, ids = self._renumbered(np.r_[np.array(self._tokens)[copied], compounds[:, 2]])
        return Part(
            texts=texts,
            words=words,
            ids=ids[: len(copied)],
            sentence_edges=np.union1d(edges[run_ends], stops),
            document_edges=edges[document_ends],
            compounds=compounds[:, :2] + edges[:-1].repeat(np.diff(compound_edges))[:, None],
            compound_ids=ids[len(copied) :],
        )

    def _forget(self) -> None:
        self._chunks: dict[Chunk, int] = _numbering()
        self._ids: dict[str, int] = _numbering()
        self._words: list[str] = []
        # Chunk after chunk: each token's id, and each compound's start, end and id.
        self._tokens, self._token_edges, self._are_stops = array("i"), array("i", [0]), array("b")
        self._compounds, self._compound_edges = array("i"), array("i", [0])

    def _cut_new_chunks(self) -> None:
        new = _keys_after(self._chunks, len(self._token_edges) - 1)
        are_raw = [isinstance(chunk, str) for chunk in new]
        cut = tokeniser(self._lang).cut if any(are_raw) else tuple
        tokens: list[str] = []
        id_of, n_before = self._ids.__getitem__, len(self._tokens)
        for chunk in new:
            own = cut(chunk) if isinstance(chunk, str) else chunk
            tokens += own
            if len(own) > 1:
                for start, stop in compounds_in(own):
                    self._compounds.extend((start, stop, id_of("".join(own[start:stop]))))
            self._token_edges.append(n_before + len(tokens))
            self._compound_edges.append(len(self._compounds) // 3)
        self._tokens.extend(map(id_of, tokens))
        self._words += _keys_after(self._ids, len(self._words))
        # What came in tokens came in sentences too.
        are_stops = np.fromiter(map(SENTENCE_ENDS.__contains__, tokens), bool, len(tokens))
        are_stops &= np.array(are_raw, bool).repeat(np.diff(self._token_edges[-len(new) - 1 :]))
        self._are_stops.frombytes(are_stops.tobytes())

    def _renumbered(self, ids: Ints) -> tuple[list[str], Ints]:
        """The distinct words in the order in which they first occur, and each id's place there."""
        firsts = np.full(len(self._words), len(ids))
        np.minimum.at(firsts, ids, np.arange(len(ids)))
        distinct = ids[np.sort(firsts[firsts < len(ids)])]
        places = np.empty(len(self._words), np.int32)
        places[distinct] = np.arange(len(distinct))
        return list(map(self._words.__getitem__, distinct.tolist())), places[ids]


def _numbering() -> dict[Key, int]:
    """A dict that gives each new key the next number."""
    return defaultdict(count().__next__)


def _keys_after(numbering: dict[Key, int], n_old: int) -> list[Key]:
    return list(islice(reversed(numbering), len(numbering) - n_old))[::-1]


def _copies(edges: Ints, numbers: Ints) -> tuple[Ints, Ints]:
    """List the members of a sequence of groups, in which a group may come again.

    :param edges: The boundaries of the distinct groups, whose members are numbered in turn.
    :returns: The groups' boundaries in the sequence, and each member's number.
    """
    starts, sizes = edges[numbers], np.diff(edges)[numbers]
    placed = boundaries(sizes)
    return placed, (starts - placed[:-1]).repeat(sizes) + np.arange(placed[-1])
