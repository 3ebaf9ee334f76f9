"""New tokens whose embeddings an imputer gives, as in GRM's paper."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch

from ...corpus.contexts import WordContexts
from ...errors import ModelError, TableError
from ...imputer import Imputer
from ...tables.table import Table, in_same_space
from ...tables.transformers import is_wordpiece, table_from_transformer
from ..additions import additions
from .embeddings import append_tokens
from .folder import edited_copy
from .vocabulary import admit


def add_words(
    imputer: Imputer,
    model: Any,
    tokenizer: Any,
    words: Iterable[str],
    contexts: WordContexts = None,
) -> list[str]:
    """Make each word one token with an imputed embedding, changing both objects in place.

    :param imputer: Fitted on this model's input embeddings.
    :returns: The words that were added. Those that were one token already are not.
    """
    return _add_rows(imputer.table, model, tokenizer, additions(imputer, words, contexts))


def write_transformer(table: Table, source: str, folder: Path, new: Table) -> list[str]:
    """Save a copy of ``hf:NAME`` or of a model's folder with the new words, and return those.

    :param table: The one in whose space the new vectors are.
    """
    with edited_copy(source, folder) as (model, tokenizer):
        return _add_rows(table, model, tokenizer, new)


def _add_rows(table: Table, model: Any, tokenizer: Any, new: Table) -> list[str]:
    if not is_wordpiece(tokenizer):
        raise TableError(
            "Imputed words can be added only to a WordPiece tokenizer, as BERT and its relatives "
            "have. For this model, run `oov-vectors add-tokens`."
        )
    if not in_same_space(table, table_from_transformer(model, tokenizer)):
        raise ModelError(
            "The imputer was fitted on another table than this transformer's input embeddings. "
            "Run `oov-vectors fit` on this transformer."
        )
    words, _ = admit(tokenizer, new.keys)
    if words:
        append_tokens(model, tokenizer, words, torch.from_numpy(new.lookup(words)))
    return words
