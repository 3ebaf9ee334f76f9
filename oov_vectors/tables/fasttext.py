"""fastText's ``.bin`` models, read for the word vectors that fastText itself would give.

gensim's reader is not used: it returns noise for compressed files, hashes words in legacy
encodings differently from fastText, and refuses supervised models.
"""

import struct
from pathlib import Path

import numpy as np

from .._util.arrays import Floats
from .._util.packages import require_package
from ..errors import TableError
from ..io.compression import open_bytes
from .binary import ByteReader
from .rows import FLOAT, require_shape
from .table import Table

_MAGIC = struct.pack("<i", 793712314)  # absent from the oldest layout
_SUPERVISED = 3
_END_OF_SENTENCE = b"</s>"
_BLOCK_ROWS = 1024


def is_fasttext(head: bytes) -> bool:
    if head.startswith(_MAGIC):
        return True
    # The oldest layout opens with its settings, of which the loss and the model are 1, 2 or 3.
    return len(head) >= 32 and set(struct.unpack_from("<2i", head, 24)) <= {1, 2, 3}


def read_fasttext(path: Path, *, encoding: str, limit: int | None) -> Table:
    with open_bytes(path) as stream:
        if not is_fasttext(stream.peek()):
            raise TableError(
                f"{path} is not a fastText .bin model. "
                "Leave out --table-format to have the format detected."
            )
        versioned = stream.peek().startswith(_MAGIC)
        reader = ByteReader(stream, path, encoding)
        version = reader.unpack("<4xi")[0] if versioned else 0
        width, model, n_buckets, shortest, longest = reader.unpack("<i24x4i12x")
        if model == _SUPERVISED and version < 12:
            longest = 0  # such models stored the setting but did not use it

        n_entries, n_words = reader.unpack("<2i12x")
        n_pruned = reader.unpack("<q")[0] if versioned else 0
        words, keys, counts = [], [], []
        for position in range(n_entries):  # the words, then a classifier's labels
            offset = reader.offset
            word = reader.take_until(b"\0")
            (count,) = reader.unpack("<qx")
            if position < min(n_words, limit or n_words):
                words.append(word)
                keys.append(reader.decode(word, offset))
                counts.append(count)
        if n_pruned > 0 or (versioned and reader.unpack("<?")[0]):
            raise TableError(f"{path} is a quantised fastText model. Use its .bin or .vec file.")

        n_rows = n_words + n_buckets
        is_sound = len(set(keys)) == len(keys) and n_buckets >= 0
        if not is_sound or reader.unpack("<2q") != (n_rows, width) or n_rows < 0:
            raise TableError(
                f"{path}, byte {reader.offset}: the model's parts do not fit together. "
                "Download or copy it again."
            )
        require_shape(path, n_rows, width)
        matrix = np.empty((n_rows, width), np.float32)
        for start in range(0, n_rows, _BLOCK_ROWS):
            block = matrix[start : start + _BLOCK_ROWS]
            block[:] = np.frombuffer(reader.take(block.nbytes), FLOAT).reshape(block.shape)

    vectors = word_vectors(words, matrix, matrix[n_words:], shortest, longest)
    return Table(keys, vectors, np.arange(len(keys)), counts=np.array(counts, np.int64))


def word_vectors(
    words: list[bytes], matrix: Floats, buckets: Floats, shortest: int, longest: int
) -> Floats:
    """The mean of each word's own row and its n-grams'. Shape ``(n_words, width)``."""
    require_package("gensim", "Reading a fastText model", otherwise="give its .vec file")
    from gensim.models.fasttext import ft_hash_bytes

    vectors = matrix[: len(words)].copy()
    for vector, word in zip(vectors, words, strict=True):
        if len(buckets) and longest > 0 and word != _END_OF_SENTENCE:
            ngrams = _ngrams(word, shortest, longest)
            rows = buckets[[ft_hash_bytes(ngram) % len(buckets) for ngram in ngrams]]
            vector[:] = np.vstack([vector, rows]).sum(0) / (len(ngrams) + 1)
    return vectors


def _ngrams(word: bytes, shortest: int, longest: int) -> list[bytes]:
    """Those of ``<word>``. fastText cuts the bytes as UTF-8, whatever they are in."""
    marked = b"<" + word + b">"
    cuts = [i for i, byte in enumerate(marked) if byte & 0xC0 != 0x80] + [len(marked)]
    ngrams = (
        marked[start:end]
        for n, start in enumerate(cuts)
        for end in cuts[n + max(shortest, 1) : n + longest + 1]
    )
    return [ngram for ngram in ngrams if ngram not in (b"<", b">")]
