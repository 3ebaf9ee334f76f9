"""Rows that spaCy adds to the table when it merges tokens, each the mean of the parts' vectors.

An unknown part counts as zeros in that mean, so such a row is no knowledge of the merged token.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Token
from thinc.api import to_numpy

from oov_vectors._util.arrays import Floats
from oov_vectors.tables.table import Table


def merged_from_unknowns(nlp: Language, doc: Doc, rows: list[int]) -> Iterator[Token]:
    """The tokens whose row is zeros, or a mean with zeros in it, given their ``table_rows``."""
    data = doc.vocab.vectors.data
    may_be_blank = to_numpy(data[rows, 0] == 0).tolist()
    for token, row, is_suspect in zip(doc, rows, may_be_blank, strict=True):
        if row >= 0 and (is_suspect or " " in token.text) and not token.is_space:
            vector, parts = to_numpy(data[row]), nlp.make_doc(token.text)
            has_unknown = not all(part.has_vector for part in parts)
            if not vector.any() or (has_unknown and _is_mean(vector, parts)):
                yield token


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
