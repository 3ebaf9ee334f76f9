"""Choosing a word's most telling pieces, and describing them to the network."""

import numpy as np

from libc.math cimport log, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t

from oov_vectors._util.native cimport prefetch
from oov_vectors.retrieval.keys cimport MAX_KEYS, Key, Kind, list_keys
from oov_vectors.text.marked cimport Marked, held, mark, text_at

from oov_vectors._util.arrays import boundaries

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

cdef enum:
    BUCKET_SHIFT = 48


cdef struct Piece:
    int id, start, stop
    int others  # the words that have it, the query aside
    double worth


cdef class PieceSearch:
    """:param hashes: Sorted; a piece's id is its place there. Shape ``(n_pieces,)``.
    :param counts: The known words that have each.
    """

    cdef const uint64_t[::1] hashes
    cdef const int32_t[::1] counts, starts  # the second by a hash's leading bits
    cdef int min_count

    def __init__(self, hashes, counts):
        self.hashes, self.counts, self.min_count = hashes, counts.reshape(len(hashes)), counts.min()
        buckets = (hashes >> np.uint64(BUCKET_SHIFT)).astype(np.int64)
        sizes = np.bincount(buckets, minlength=1 << 64 - BUCKET_SHIFT)
        self.starts = boundaries(sizes).astype(np.int32)

    def find(self, forms, const uint64_t[:] shapes, const unsigned char[:] is_member, int count):
        """The fields of ``Pieces``."""
        cdef tuple words = held(forms)
        grids = (
            np.full((len(words), count), -1, np.int64),
            np.zeros((len(words), count, len(PIECE_FEATURES)), np.float32),
            np.zeros((len(words), count), np.float32),
            np.zeros((len(words), count, 2), np.int32),
        )
        cdef int64_t[:, ::1] ids = grids[0]
        cdef float[:, :, ::1] features = grids[1]
        cdef float[:, ::1] own_shares = grids[2]
        cdef int32_t[:, :, ::1] spans = grids[3]
        cdef Marked word
        cdef Piece pieces[MAX_KEYS + 1]
        cdef Py_ssize_t n, place
        with nogil:
            for n in range(ids.shape[0]):
                mark(text_at(words, n), &word)
                for place in range(min(self._rank(&word, shapes[n], is_member[n], pieces), count)):
                    ids[n, place] = pieces[place].id
                    own_shares[n, place] = <double>is_member[n] / self.counts[pieces[place].id]
                    spans[n, place, 0], spans[n, place, 1] = pieces[place].start, pieces[place].stop
                    _describe(pieces[place], word.length + 2, &features[n, place, 0])
        return grids

    cdef int _rank(
        self, const Marked* word, uint64_t shape, bint is_member, Piece* pieces
    ) noexcept nogil:
        """List the word's distinct usable pieces, best first, and say how many there are."""
        cdef Key keys[MAX_KEYS + 1]
        cdef int found, count = 0, n_keys = list_keys(word, Kind.PIECES, keys) + 1
        cdef Key key
        cdef Piece piece
        keys[n_keys - 1] = Key(shape, 0, 0)
        for key in keys[:n_keys]:
            prefetch(&self.starts[key.hash >> BUCKET_SHIFT])
        for key in keys[:n_keys]:
            prefetch(&self.hashes[self.starts[key.hash >> BUCKET_SHIFT]])
            prefetch(&self.counts[self.starts[key.hash >> BUCKET_SHIFT]])
        for key in keys[:n_keys]:
            found = self._id_of(key.hash)
            if found < 0 or self.counts[found] - is_member < self.min_count:
                continue
            piece = Piece(found, key.start, key.stop, self.counts[found] - is_member, 0)
            # The rarest pieces say most about meaning, and those at the edges about grammar.
            piece.worth = 2 * (key.start == 0) + 3 * (key.stop == word.length + 2)
            piece.worth += 9 * (key.stop == 0)
            piece.worth -= log(piece.others)
            count += _insert(piece, pieces, count)
        return count

    cdef inline int _id_of(self, uint64_t hash) noexcept nogil:
        cdef int place, bucket = hash >> BUCKET_SHIFT
        for place in range(self.starts[bucket], self.starts[bucket + 1]):
            if self.hashes[place] == hash:
                return place
        return -1


cdef inline bint _insert(Piece piece, Piece* pieces, int count) noexcept nogil:
    """Put a piece in its place, unless it is there already."""
    cdef int place
    for place in range(count):
        if pieces[place].id == piece.id:
            return False
    place = count
    while place and (
        piece.worth > pieces[place - 1].worth
        or (piece.worth == pieces[place - 1].worth and piece.id < pieces[place - 1].id)
    ):
        pieces[place] = pieces[place - 1]
        place -= 1
    pieces[place] = piece
    return True


cdef inline void _describe(Piece piece, double length, float* features) noexcept nogil:
    """In the order of ``PIECE_FEATURES``. The length includes the marks."""
    cdef double size = piece.stop - piece.start
    features[0] = log(piece.others) / 5
    features[1] = 3 / sqrt(piece.others)
    features[2] = size / 4
    features[3] = size / length
    features[4] = piece.start == 0 and size > 0
    features[5] = piece.stop == length
    features[6] = piece.start / length
    features[7] = (length - piece.stop) / length
    features[8] = size == 0
    features[9] = length / 10
