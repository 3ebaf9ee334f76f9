"""An inverted index in two arrays, which can be memory-mapped."""

import numpy as np

from oov_vectors._util.native cimport prefetch, prefetch_all
from oov_vectors.text.marked cimport scramble

from oov_vectors._util.arrays import boundaries, expand, run_starts
from oov_vectors.errors import TableError

cdef enum:
    KEY_BITS = 39
    WIDE_ID_BITS = 24
    MAX_NARROW_ID_BITS = 21  # beyond it, too few are left to tell a bucket's keys apart
    ENTRIES_PER_BUCKET = 8


cdef class Postings:
    """Lists of word ids under hashed keys, each with its commonest word first.

    :param entries: An id in the low bits of each, and above it as much of the key as fits. They
        have 32 bits, or 64 for a very large table and in format 1.
    :param directory: Where the entries begin for each bucket, which is a key's leading bits.
    :param more: Its lists, of later words, continue these.
    """

    def __init__(self, entries, directory, n_words, more=None):
        self.more = more
        self.entries, self.directory, self.starts = entries, directory, directory
        self.is_narrow, self.n_words = entries.itemsize == 4, n_words
        if self.is_narrow:
            self.narrow, self.id_bits = entries, n_words.bit_length()
        else:
            self.wide, self.id_bits = entries, WIDE_ID_BITS
        self.bucket_bits = (len(directory) - 1).bit_length() - 1

    @classmethod
    def of(cls, const uint64_t[::1] hashes, ids, n_words, *, keep_first=MAX_LIST, drop_over=np.inf):
        """Index words by hash; cut lists to ``keep_first``, and omit those over ``drop_over``."""
        cdef Py_ssize_t number
        if n_words > 1 << WIDE_ID_BITS:
            raise TableError(
                f"The table has more than {1 << WIDE_ID_BITS:,} words. "
                "Take the commonest with --limit."
            )
        entries = ids.astype(np.int64)
        cdef int64_t[::1] filling = entries
        for number in range(min(len(hashes), len(filling))):
            filling[number] |= _key(hashes[number]) << WIDE_ID_BITS
        entries.sort()
        entries = entries[run_starts(entries)]
        sizes = np.diff(run_starts(entries >> WIDE_ID_BITS), append=len(entries))
        lists, places = expand(sizes)
        entries = entries[(places < keep_first) & (sizes <= drop_over)[lists]]

        keys, ids = np.divmod(entries, 1 << WIDE_ID_BITS)
        bucket_bits = (len(entries) // ENTRIES_PER_BUCKET).bit_length()
        buckets = np.bincount(keys >> KEY_BITS - bucket_bits, minlength=1 << bucket_bits)
        if n_words.bit_length() <= MAX_NARROW_ID_BITS:
            entries = (keys << n_words.bit_length() | ids).astype(np.uint32)
        return cls(entries, boundaries(buckets).astype(np.uint32), n_words)

    def followed_by(self, more):
        return Postings(self.entries, self.directory, self.n_words, more)

    def to_arrays(self):
        return {"entries": self.entries, "directory": self.directory}

    cdef void expect(self, const Key* keys, int count) noexcept nogil:
        """Start to fetch the keys' lists, so that the waits for memory overlap."""
        cdef int number, shift = KEY_BITS - self.bucket_bits
        cdef const uint32_t* edges
        cdef uint32_t size
        for number in range(count):
            prefetch(&self.starts[_key(keys[number].hash) >> shift])
        for number in range(count):
            edges = &self.starts[_key(keys[number].hash) >> shift]
            if self.is_narrow:
                size = min(edges[1] - edges[0], <uint32_t>MAX_LIST)
                prefetch_all(&self.narrow[edges[0]], size * sizeof(uint32_t))
            else:
                prefetch(&self.wide[edges[0]])
        if self.more is not None:
            self.more.expect(keys, count)

    cdef int look_up(self, uint64_t hash, int32_t* ids, int count=0) noexcept nogil:
        """Put up to ``MAX_LIST`` ids there, and say how many. A damaged file gives no bad id."""
        cdef uint64_t word, key = _key(hash), bucket = key >> KEY_BITS - self.bucket_bits
        cdef Py_ssize_t place, n_entries
        n_entries = self.narrow.shape[0] if self.is_narrow else self.wide.shape[0]
        for place in range(self.starts[bucket], min(self.starts[bucket + 1], n_entries)):
            if self.is_narrow:
                word = self.narrow[place] ^ <uint32_t>(key << self.id_bits)
            else:
                word = self.wide[place] ^ key << self.id_bits
            if word < self.n_words and count < MAX_LIST:
                ids[count] = word
                count += 1
        return count if self.more is None else self.more.look_up(hash, ids, count)


cdef inline uint64_t _key(uint64_t hash) noexcept nogil:
    return scramble(hash, 0) >> 64 - KEY_BITS
