"""Pieces of spelling, each with the mean vector of the known words that have it.

Unlike fitted n-gram vectors, a mean can have one word taken out of it exactly. Every known word
can then be a training example that looks just as an unseen word would.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from .._util.arrays import Arrays, Bools, Floats, Ints, find, places, run_starts
from ..tables.lexicon import Lexicon
from ..text.forms import shape
from ..text.spellings import Spans, Spellings, clip
from .means import group_means
from .ngrams import number_hashes
from .quantised import QuantisedVectors

_NGRAM_SIZES = (3, 6)
_MIN_COUNT = 3
PIECE_FEATURES = (
    "commonness",
    "noise",
    "size",
    "relative_size",
    "is_prefix",
    "is_suffix",
    "room_before",
    "room_after",
    "is_shape",
    "word_length",
)


class Pieces(NamedTuple):
    """Pairs of a query and one of its pieces. Each field has ``n_pairs`` rows.

    :param counts: The known words that have the piece.
    :param features: Shape ``(n_pairs, len(PIECE_FEATURES))``.
    """

    spans: Spans
    places: Ints
    ids: Ints
    counts: Ints
    features: Floats


@dataclass(frozen=True, eq=False)
class PieceIndex:
    """Character n-grams and whole-word shapes, numbered by their place in the sorted ``hashes``."""

    hashes: Ints
    counts: Ints
    means: QuantisedVectors
    is_cased: bool

    @classmethod
    def build(cls, lexicon: Lexicon, max_pieces: int, members: Bools) -> Self:
        """:param members: The words that count towards the means. Shape ``(n_words,)``."""
        spans, hashes = _candidates(Spellings(lexicon.forms), lexicon.words, lexicon.is_cased)
        words, hashes = spans.words[members[spans.words]], hashes[members[spans.words]]
        del spans
        hashes, bags = number_hashes(words, hashes, len(lexicon), _MIN_COUNT)
        counts = np.bincount(bags.ngrams, minlength=len(hashes))
        # Cutting at a count, and not at a rank, lets ``find`` treat training words alike.
        keep = counts > (np.sort(counts)[-max_pieces - 1] if len(counts) > max_pieces else 0)
        keep[counts.argmax()] = True
        entries = keep[bags.ngrams]
        pieces, counts = (keep.cumsum() - 1)[bags.ngrams[entries]], counts[keep]
        means = group_means(lexicon, pieces, bags.words[entries], len(counts))
        return cls(
            hashes[keep], counts.astype(np.int32), QuantisedVectors.of(means), lexicon.is_cased
        )

    @cached_property
    def _min_count(self) -> int:
        return int(self.counts.min())

    def find(self, spellings: Spellings, words: list[str], is_known: Ints, count: int) -> Pieces:
        """Up to ``count`` pieces of each word. A known word does not count towards its own."""
        spans, hashes = _candidates(spellings, words, self.is_cased)
        ids = find(self.hashes, hashes)
        others = self.counts[ids] - is_known[spans.words]
        usable = np.flatnonzero((ids >= 0) & (others >= self._min_count))
        pairs = spans.words[usable] << 32 | ids[usable]
        order = np.argsort(pairs, kind="stable")
        usable = usable[order[run_starts(pairs[order])]]

        queries, starts, stops = (column[usable] for column in spans)
        sizes, length = stops - starts, spellings.lengths[queries] + 2
        left, right = starts - spellings.starts[queries], spellings.stops[queries] - stops
        commonness, is_shape = np.log(others[usable]), sizes == 0
        columns = [
            commonness / 5,
            3 / np.sqrt(others[usable]),
            sizes / 4,
            sizes / length,
            (left == 0) & ~is_shape,
            right == 0,
            left / length,
            right / length,
            is_shape,
            length / 10,
        ]
        # The rarest pieces say most about meaning, and those at the edges about grammar.
        worth = (left == 0) * 2.0 + (right == 0) * 3.0 + is_shape * 9 - commonness
        ranks = places(queries)
        order = np.lexsort((-worth, queries))[ranks < count]
        chosen, features = usable[order], np.array(columns, np.float32).T[order]
        found = Spans(*(column[chosen] for column in spans))
        return Pieces(found, ranks[ranks < count], ids[chosen], self.counts[ids[chosen]], features)

    def to_arrays(self) -> Arrays:
        return {"hashes": self.hashes, "counts": self.counts, **self.means.to_arrays()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, lexicon: Lexicon) -> Self:
        means = QuantisedVectors.from_arrays(arrays)
        return cls(arrays["hashes"], arrays["counts"], means, lexicon.is_cased)


def _candidates(spellings: Spellings, words: list[str], is_cased: bool) -> tuple[Spans, Ints]:
    """The words' n-grams, shorter ones of syllables, and their shapes as spans of no length."""
    ngrams = spellings.ngrams(*_NGRAM_SIZES)
    if not all(map(str.isascii, spellings.words)):
        short = spellings.ngrams(1, 2)
        is_wanted = spellings.is_syllable(short.starts) | spellings.is_syllable(short.stops - 1)
        ngrams = Spans(*(np.r_[a, b[is_wanted]] for a, b in zip(ngrams, short, strict=True)))
    shapes = (shape(clip(word)) for word in (words if is_cased else spellings.words))
    shape_hashes = np.array([zlib.crc32(s.encode(errors="replace")) for s in shapes], np.uint64)
    hashes = np.concatenate(
        [spellings.hash(ngrams.starts, ngrams.stops), shape_hashes << np.uint64(32)]
    )
    extra = (np.arange(len(words)), spellings.starts, spellings.starts)
    return Spans(*(np.concatenate(pair) for pair in zip(ngrams, extra, strict=True))), hashes
