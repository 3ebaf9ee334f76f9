"""Tables that a program holds in memory."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._util.wording import counted, listed
from ..errors import TableError, logger
from .columns import NOT_A_VALUE
from .gensim import table_from_gensim
from .matrices import as_matrix
from .rows import report_duplicates
from .spacy import table_from_vocab
from .table import Table


def table_from_object(source: Any) -> Table:
    # Whoever holds a library's object has imported that library; nobody else should wait for it.
    gensim, spacy, pandas = map(sys.modules.get, ("gensim", "spacy", "pandas"))
    if gensim and isinstance(getattr(source, "wv", source), gensim.models.KeyedVectors):
        return table_from_gensim(source)
    if spacy and isinstance(source, spacy.Language | spacy.Vocab):
        return table_from_vocab(getattr(source, "vocab", source))
    if pandas and isinstance(source, pandas.DataFrame):
        return _table_from_frame(source)
    if pandas and isinstance(source, pandas.Series):
        return table_from_array(source.index, list(source))
    if isinstance(source, Mapping):
        return table_from_array(source, list(source.values()))
    if isinstance(source, tuple | list) and len(source) == 2 and _is_collection(source[0]):
        return table_from_array(*source)
    raise TableError(
        f"A {type(source).__name__} is not a vector table. Give a path, a spaCy pipeline, a gensim "
        "KeyedVectors, a dict of vectors, a pair (words, array) or a DataFrame."
    )


def table_from_array(words: Iterable[Any], array: Any, name: object = "The table") -> Table:
    """Share an array of floats, whose rows are these words'. A dict may give each word's row."""
    if isinstance(words, Mapping) and all(isinstance(row, int) for row in words.values()):
        if sorted(words.values()) != list(range(len(words))):
            raise TableError(f"{name}: the words are not numbered from 0. Give a list of them.")
        words = sorted(words, key=words.__getitem__)
    keys = list(words)
    if strays := [key for key in keys if not isinstance(key, str)]:
        raise TableError(f"{name} has the key {strays[0]!r:.40}. Give keys that are strings.")
    vectors = as_matrix(array, name)
    if len(keys) != len(vectors):
        raise TableError(
            f"{name} has {counted(len(keys), 'word')} but {counted(len(vectors), 'row')}. "
            "Give one word for each row."
        )
    rows: dict[str, int] = {}
    repeated = [key for row, key in enumerate(keys) if rows.setdefault(str(key), row) != row]
    if repeated:
        report_duplicates(name, repeated)
    return Table(list(rows), vectors, np.fromiter(rows.values(), np.int64, len(rows)))


def _table_from_frame(frame: Any) -> Table:
    """The words are the index, or else the column of strings; the vector may be one column too."""
    if frame.empty or frame.index.inferred_type == "string":
        words = frame.index
    else:
        named = [name for name in frame if isinstance(frame[name].iloc[0], str)]
        if len(named) != 1:
            raise TableError(
                f"The DataFrame has {counted(len(named), 'column')} of words. "
                "Keep only the vectors, with the words as its index."
            )
        words, frame = frame[named[0]], frame.drop(columns=named)
    if skipped := [name for name in frame if NOT_A_VALUE.fullmatch(str(name))]:
        logger.warning("The DataFrame's vectors are taken without %s.", listed(skipped))
        frame = frame.drop(columns=skipped)
    holds_arrays = frame.shape[1] == 1 and not frame.empty and np.ndim(frame.iloc[0, 0]) == 1
    return table_from_array(words, list(frame.iloc[:, 0]) if holds_arrays else frame.to_numpy())


def _is_collection(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes)
