"""Rows that spaCy adds to the table when it merges tokens, each the mean of the parts' vectors.

An unknown part counts as zeros in that mean, so such a row is no knowledge of the merged token.
"""

from dataclasses import replace
from itertools import takewhile

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import to_numpy

from oov_vectors._util.arrays import Bools, Floats
from oov_vectors.tables.table import Table

from .vocab import rows_of


def lacks_vectors(nlp: Language, vocab: Vocab, keys: list[str]) -> Bools:
    """Whether each key has no row, or zeros, or a mean with zeros in it.

    :param vocab: The docs' own, which need not be the pipeline's.
    """
    rows, table = rows_of(vocab, keys), vocab.vectors.data
    is_lacking = rows < 0
    is_suspect = to_numpy(table[rows, 0] == 0) | np.array([" " in key for key in keys], bool)
    for number in np.flatnonzero(is_suspect & ~is_lacking):
        vector, parts = to_numpy(table[rows[number]]), nlp.make_doc(keys[number])
        has_unknown = not all(part.has_vector for part in parts)
        is_lacking[number] = not vector.any() or (has_unknown and _is_mean(vector, parts))
    return is_lacking


def without_merged(nlp: Language, table: Table) -> Table:
    """The vocab's table as it was before any merge, whose keys come last."""

    def is_merged(key: str) -> bool:
        [vector] = table.lookup([key])
        return not vector.any() or _is_mean(vector, nlp.make_doc(key))

    n_kept = len(table) - len(list(takewhile(is_merged, reversed(table.keys))))
    if n_kept == len(table):
        return table
    return replace(table, keys=table.keys[:n_kept], key_rows=table.key_rows[:n_kept])


def _is_mean(vector: Floats, parts: Doc) -> bool:
    return len(parts) > 1 and np.allclose(vector, to_numpy(parts.vector), atol=1e-6)
