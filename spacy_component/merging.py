"""Rows that spaCy adds to the table when it merges tokens, each the mean of the parts' vectors.

An unknown part counts as zeros in that mean, so such a row is no knowledge of the merged token.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab
from thinc.api import to_numpy

from oov_vectors._util.arrays import Floats
from oov_vectors.tables.table import Table

from .tokens import table_key, tokens_where


def to_impute(nlp: Language, docs: Sequence[Doc], vocab: Vocab) -> list[list[Token]]:
    """Each doc's tokens that have no row, or zeros, or a mean with zeros in it.

    :param vocab: That of all the docs, which need not be the pipeline's.
    """
    vectors, strings = vocab.vectors, vocab.strings

    def suspects(keys: list[int]) -> Iterator[int]:
        rows = [vectors.key2row.get(key, -1) for key in keys]
        may_be_blank = to_numpy(vectors.data[rows, 0] == 0).tolist()
        for key, row, is_suspect in zip(keys, rows, may_be_blank, strict=True):
            if row < 0 or is_suspect or " " in strings[key]:
                yield key

    def is_unknown(token: Token) -> bool:
        if (row := vectors.key2row.get(table_key(token))) is None:
            return True
        vector, parts = to_numpy(vectors.data[row]), nlp.make_doc(token.text)
        has_unknown = not all(part.has_vector for part in parts)
        return not vector.any() or (has_unknown and _is_mean(vector, parts))

    found = tokens_where(docs, vectors.attr, suspects)
    return [[token for token in own if not token.is_space and is_unknown(token)] for own in found]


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
