"""The second pass over a corpus: each entry's sentences, and the documents' spread."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np

from .._util.arrays import Floats, Ints, unit
from ..corpus.parts import Part
from .attention import context_sums
from .counting import checksums
from .occurrences import Scanner, may_be_term
from .weighting import weighted_sums


class Evidence(NamedTuple):
    """Sums over one part. ``moments`` and ``coverage`` are as in :class:`Memory`.

    :param entries: Those that occur. Shape ``(n_present,)``, like ``counts``.
    :param contexts: Shape ``(n_present, width)``.
    """

    entries: Ints
    counts: Ints
    contexts: Floats
    moments: Floats
    coverage: Ints


@dataclass(frozen=True, eq=False)
class EvidenceReader:
    """All that a worker needs, which is far less than the table and the model.

    :param entry_numbers: The entry of each spelling that has one.
    :param guesses: Each entry's direction from its spelling. Shape ``(n_entries, width)``.
    :param row_numbers: The row of each spelling that the table knows.
    :param rows: Unit centred vectors. Shape ``(n_rows, width)``.
    :param weights: How much each row says as a neighbour in a sentence. Shape ``(n_rows,)``.
    :param idf: And as a word of a document.
    :param sample_rate: The share of the documents from which their spread is taken.
    """

    scanner: Scanner
    entry_numbers: Mapping[str, int]
    guesses: Floats
    row_numbers: Mapping[str, int]
    rows: Floats
    weights: Floats
    idf: Floats
    sample_rate: float

    def __call__(self, part: Part) -> Evidence:
        words, ids, starts, stops = self.scanner.occurrences(part)
        entries, rows = _look_up(words, self.entry_numbers), _look_up(words, self.row_numbers)
        chosen, tokens = entries[ids] >= 0, rows[part.ids]
        present, owners = np.unique(entries[ids[chosen]], return_inverse=True)
        contexts = context_sums(
            self.guesses[present],
            np.c_[owners, starts[chosen], stops[chosen]],
            self.rows,
            self.weights,
            tokens,
            part.sentence_numbers,
        )
        is_word = np.fromiter(map(may_be_term, words), bool)
        counts = np.bincount(ids[stops == starts + 1], minlength=len(words)) * is_word
        coverage = [
            counts.sum(),
            counts[rows >= 0].sum(),
            counts[(rows < 0) & (entries >= 0)].sum(),
        ]
        moments = self._moments(part, tokens)
        return Evidence(present, np.bincount(owners), contexts, moments, np.array(coverage))

    def _moments(self, part: Part, tokens: Ints) -> Floats:
        is_sampled = np.array(checksums(part)) < self.sample_rate * 2**32
        documents = part.document_numbers
        read = is_sampled[documents] & (tokens >= 0)
        pairs, counts = np.unique(
            documents[read] * len(self.rows) + tokens[read], return_counts=True
        )
        holders, rows = np.divmod(pairs, max(len(self.rows), 1))
        sampled, owners = np.unique(holders, return_inverse=True)
        vectors = unit(weighted_sums(self.rows, self.idf, rows, counts, owners, len(sampled)))
        extended = np.c_[vectors, np.ones(len(vectors))]
        return np.asarray(extended.T @ extended / self.sample_rate)


def _look_up(words: list[str], numbers: Mapping[str, int]) -> Ints:
    return np.fromiter(map(numbers.get, words, repeat(-1)), np.int64, len(words))
