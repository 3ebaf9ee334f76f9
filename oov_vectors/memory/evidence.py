"""The second pass over a corpus: each entry's sentences, and the documents' spread."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np

from .._util.arrays import Floats, Ints, unit
from ..corpus.parts import Part
from .attention import context_sums
from .choosing import Chooser
from .counting import checksums
from .occurrences import Scanner, may_be_term
from .weighting import Rarity, weighted_sums

_HALF_WEIGHT_RANK = 300  # commoner words say little about their neighbours
_SAMPLED_DOCUMENTS = 20_000  # from which their spread is taken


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


class EvidenceReader:
    """Keeps all that a worker needs, which is far less than the table and the model.

    :param spellings: Those of each entry.
    :param spelt: Each entry's vector from its spelling. Shape ``(n_entries, width)``.
    """

    def __init__(
        self, scanner: Scanner, chooser: Chooser, spellings: Iterable[list[str]], spelt: Floats
    ) -> None:
        lexicon, usage = chooser.lexicon, chooser.usage
        found = zip(chooser.keys, lexicon.find(chooser.keys.values()).tolist(), strict=True)
        known = {word: word_id for word, word_id in found if word_id >= 0}
        ids, rows = np.unique(np.array(list(known.values()), int), return_inverse=True)
        self.scanner = scanner
        self.entry_numbers = {word: n for n, group in enumerate(spellings) for word in group}
        self.guesses = lexicon.directions(spelt)
        self.row_numbers = dict(zip(known, rows.tolist(), strict=True))
        self.rows = unit(lexicon.centred(ids))
        self.weights = ((ids + 1) / (ids + 1 + _HALF_WEIGHT_RANK)).astype(np.float32)
        self.idf = Rarity(lexicon, usage).of([lexicon.words[n] for n in ids.tolist()])
        self.sample_rate = min(_SAMPLED_DOCUMENTS / usage.n_documents, 1)

    def __call__(self, part: Part) -> Evidence:
        words, (ids, starts, stops) = self.scanner.occurrences(part)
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
        is_known = rows >= 0
        coverage = [counts.sum(), counts[is_known].sum(), counts[~is_known & (entries >= 0)].sum()]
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
