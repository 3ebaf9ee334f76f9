"""New words for a transformer, as single tokens with imputed embeddings."""

import copy
import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from safetensors import SafetensorError
from tokenizers import AddedToken

from .._util.wording import counted, listed
from ..errors import ModelError, OutputError, TableError
from ..persistence.atomic import require_writable, staged
from ..tables.space import in_same_space
from ..tables.table import Table
from ..tables.transformers import (
    is_wordpiece,
    load_transformer,
    quietly,
    table_from_transformer,
    token_ids,
)
from ..text.forms import is_encodable
from .additions import Additions, additions

if TYPE_CHECKING:
    from ..imputer import Imputer, WordContexts

logger = logging.getLogger(__name__)


def add_words(
    imputer: "Imputer",
    model: Any,
    tokenizer: Any,
    words: Iterable[str],
    contexts: "WordContexts" = None,
) -> list[str]:
    """Make each word one token with an imputed embedding, changing both objects in place.

    :param imputer: Fitted on this model's input embeddings.
    :returns: The words that were added. Those that were one token already are not.
    """
    return _add_rows(imputer.table, model, tokenizer, additions(imputer, words, contexts))


def write_transformer(table: Table, source: str, folder: Path, new: Additions) -> list[str]:
    """Save a copy of ``hf:NAME`` or of a model's folder with the new words, and return those.

    :param table: The one in whose space the new vectors are.
    """
    require_new_folder(folder)
    model, tokenizer = load_transformer(source, with_heads=True)
    added = _add_rows(table, model, tokenizer, new)
    with staged(folder) as draft, quietly():
        try:
            model.save_pretrained(draft)
        except SafetensorError as error:
            raise OutputError(f"Cannot write {folder}: {error}. Free some space.") from error
        tokenizer.save_pretrained(draft)
        for weights in draft.glob("*.safetensors"):  # safetensors ignores the umask
            shutil.copymode(draft / "config.json", weights)
    return added


def require_new_folder(folder: Path) -> None:
    """Refuse to replace anything: a saved model may be the only copy of hours of fine-tuning."""
    require_writable(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{folder} already exists. Remove it, or choose another path.")


def _add_rows(table: Table, model: Any, tokenizer: Any, new: Additions) -> list[str]:
    # Other tokenizers count a space as part of the next token. There, an added word either
    # loses its space when decoded or changes how its neighbours are split.
    if not is_wordpiece(tokenizer):
        raise TableError(
            "Words can be added only to a WordPiece tokenizer, as BERT and its relatives have. "
            "For this model, take the vectors from `impute` and add the tokens yourself."
        )
    if not in_same_space(table, table_from_transformer(model, tokenizer)):
        raise ModelError(
            "The imputer was fitted on another table than this transformer's input embeddings. "
            "Run `oov-vectors fit` on this transformer."
        )
    words = _addable(tokenizer, new.keys)
    if not words:
        return []
    old_pieces = token_ids(tokenizer, words)
    tokenizer.add_tokens(_as_tokens(words))
    new_ids = [number for (number,) in token_ids(tokenizer, words)]
    if len(tokenizer) > len(model.get_input_embeddings().weight):  # some have spare rows
        with quietly():
            model.resize_token_embeddings(len(tokenizer))

    inputs, outputs = model.get_input_embeddings().weight, model.get_output_embeddings()
    with torch.no_grad():
        # Imputation covers the input side. What else a head keeps for each token starts from
        # the word's pieces: a bias of zero would make new words likelier than most old ones.
        for parameter in outputs.parameters() if outputs is not None else ():
            parameter[new_ids] = torch.stack([parameter[ids].mean(0) for ids in old_pieces])
        inputs[new_ids] = torch.from_numpy(Table.of(*new).lookup(words)).to(inputs)
    return words


def _addable(tokenizer: Any, words: list[str]) -> list[str]:
    """The words that need a token and can have one, in one spelling each."""
    normalizer = tokenizer.backend_tokenizer.normalizer
    vocab = tokenizer.get_vocab()
    refused = [word for word in words if not is_encodable(word)]
    words = list(filter(is_encodable, words))
    spellings: dict[str, str] = {}
    for word, ids in zip(words, token_ids(tokenizer, words), strict=True):
        if len(ids) == 1 and ids != [tokenizer.unk_token_id]:
            continue
        # The spelling of a piece would take over that piece's id, and so its row.
        if not ids or word in vocab or word != word.strip():
            refused.append(word)
        else:
            spellings.setdefault(normalizer.normalize_str(word) if normalizer else word, word)

    # Tokenizers match added tokens by rules of their own, so a copy shows which words work.
    candidates = list(spellings.values())
    trial = copy.deepcopy(tokenizer)
    trial.add_tokens(_as_tokens(candidates))
    addable: list[str] = []
    for word, ids in zip(candidates, token_ids(trial, candidates), strict=True):
        (addable if len(ids) == 1 and ids[0] >= len(vocab) else refused).append(word)
    if refused:
        logger.warning(
            "Leaving out %s that this tokenizer cannot keep as one new token: %s.",
            counted(len(refused), "word"),
            listed(refused, at_most=50),
        )
    return addable


def _as_tokens(words: list[str]) -> list[AddedToken]:
    return [AddedToken(word, single_word=True, normalized=True) for word in words]
