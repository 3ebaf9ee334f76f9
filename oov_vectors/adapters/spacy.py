"""An imputer as a spaCy pipeline."""

from pathlib import Path
from typing import Any

import numpy as np
from spacy.util import OOV_RANK
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import get_current_ops

from ..imputer import Imputer
from ..tables.table import Table
from ..text.forms import is_encodable
from ..text.tokens import blank_pipeline


def write_pipeline(imputer: Imputer, folder: Path) -> None:
    """Write a blank pipeline that holds the original table, and a component that reads it."""
    nlp = blank_pipeline(imputer.lang)
    install_table(nlp.vocab, imputer.table, copy=False)
    component: Any = nlp.add_pipe("oov_imputer")  # spaCy finds it by its entry point
    component.imputer = imputer
    nlp.to_disk(folder)


def install_table(vocab: Vocab, table: Table, *, copy: bool) -> None:
    """Make the table the vocab's own. Keys whose rows are not finite stay unknown.

    :param copy: Needed unless the vocab is only to be saved, since spaCy may write to its array.
    """
    data: Any = table.vectors.astype(np.float32, copy=copy)
    is_finite = np.isfinite(data.sum(1, dtype=np.float64)).tolist()
    vectors = Vectors(strings=vocab.strings, data=get_current_ops().asarray2f(data))
    strings: Any = vocab.strings  # whose stub lacks allow_transient, needed in a memory zone
    for key, row in zip(table.keys, table.key_rows.tolist(), strict=True):
        if is_finite[row] and is_encodable(key):
            vectors.add(strings.add(key, allow_transient=False), row=row)
    vocab.vectors = vectors
    for lexeme in list(vocab):
        lexeme.rank = vectors.key2row.get(lexeme.orth, OOV_RANK)
