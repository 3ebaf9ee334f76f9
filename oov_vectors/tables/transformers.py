"""A transformer's input embeddings as a table."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._util.wording import listed
from ..errors import SettingsError, TableError, logger
from ..text.wordpieces import CONTINUES
from .formats import HUB_PREFIX
from .table import Table

# A config can name its own classes, and an attention kernel to download from the Hub.
_NO_CODE = {"trust_remote_code": False, "attn_implementation": None}
_WORD_STARTS = ("Ġ", "▁")  # how byte-level BPE and SentencePiece write a leading space
_PLACEHOLDER = re.compile(r"\[unused\d+\]|<0x[0-9A-F]{2}>")


def table_from_transformer(model: Any, tokenizer: Any) -> Table:
    """The embeddings of the tokens that are words by themselves, with all pieces beside them."""
    pieces = _ordinary_pieces(tokenizer)
    starts = [piece for piece in pieces if not piece.startswith(CONTINUES)]
    words = [
        word
        for word, ids in zip(starts, token_ids(tokenizer, starts), strict=True)
        if ids == [pieces[word]]
    ]
    weights = model.get_input_embeddings().weight.detach().float().cpu().numpy()
    table = Table.of(words, weights[[pieces[word] for word in words]])
    return replace(table, pieces=Table.of(pieces, weights[list(pieces.values())]))


def token_ids(tokenizer: Any, words: list[str]) -> list[list[int]]:
    """The tokens that each word becomes in the middle of a sentence."""
    if not words:
        return []
    spaced = [f" {word}" for word in words]
    ids: list[list[int]] = tokenizer(spaced, add_special_tokens=False, verbose=False)["input_ids"]
    return ids


def is_wordpiece(tokenizer: Any) -> bool:
    """Whether the tokenizer marks the pieces that continue a word, as BERT's does."""
    return getattr(tokenizer.backend_tokenizer.model, "continuing_subword_prefix", "") == CONTINUES


def _ordinary_pieces(tokenizer: Any) -> dict[str, int]:
    """The ids of all but special and added tokens, spelt as WordPiece would spell them."""
    vocab = tokenizer.get_vocab()
    skipped = {*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder}
    ordinary = {
        token: vocab[token]
        for token in sorted(vocab, key=vocab.__getitem__)
        if vocab[token] not in skipped and not _PLACEHOLDER.fullmatch(token)
    }
    if is_wordpiece(tokenizer):
        return ordinary
    pieces: dict[str, int] = {}
    for token, number in ordinary.items():
        text = tokenizer.convert_tokens_to_string([token]).strip()
        if text and "\ufffd" not in text:  # which stands for a part of a character
            pieces.setdefault(text if token.startswith(_WORD_STARTS) else CONTINUES + text, number)
    return pieces


def load_transformer(name: str, *, with_heads: bool = False) -> tuple[Any, Any]:
    """The model and the tokenizer of ``hf:NAME`` or a folder. None of their own code is run.

    :param with_heads: Load every saved weight, so that saving the model again loses none.
    """
    transformers = require_extra(name)
    with loading(name) as location:
        tokenizer = transformers.AutoTokenizer.from_pretrained(location, trust_remote_code=False)
        if with_heads:
            model = _load_with_heads(transformers, location)
        else:
            model = transformers.AutoModel.from_pretrained(location, **_NO_CODE)
    # Without its files, a tokenizer loads all the same, with nothing but special tokens.
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise TableError(f"{name} has no fast tokenizer. Save one beside the model.")
    if len(tokenizer) > len(model.get_input_embeddings().weight):
        raise TableError(f"{name} has more tokens than embeddings. Save its own tokenizer with it.")
    return model, tokenizer


@contextmanager
def loading(name: str) -> Iterator[str]:
    """Yield the folder or the name on the Hub, and put any failure to load it in one line."""
    location = Path(name.removeprefix(HUB_PREFIX)).expanduser().as_posix()
    if not name.startswith(HUB_PREFIX) and not Path(location).is_dir():
        raise TableError(f"{name} is not a folder. For a model on the Hub, write {HUB_PREFIX}NAME.")
    try:
        with quietly():
            yield location
    except MemoryError:
        raise
    except Exception as error:  # transformers, tokenizers and safetensors share no base class
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise TableError(
            f"Cannot load the transformer {name} ({reason}). Check the name and the connection, "
            "or give a folder with a saved model and its tokenizer."
        ) from error


def require_extra(name: str) -> Any:
    """Import ``transformers``, which the model or command of this name needs."""
    try:
        import torch  # noqa: F401  # without it, transformers imports but loads no model
        import transformers
    except ImportError:
        raise SettingsError(
            f"{name} needs PyTorch and the transformers extra. In a clone of oov-vectors, run: "
            'pip install ".[transformers]"'
        ) from None
    return transformers


def _load_with_heads(transformers: Any, location: str) -> Any:
    """Use the class that suits the weights best. BERT's config names one without its pooler."""
    config = transformers.AutoConfig.from_pretrained(location, trust_remote_code=False)
    classes = [getattr(transformers, name, None) for name in config.architectures or ()]
    if type(config) in transformers.MODEL_FOR_PRETRAINING_MAPPING:
        classes.append(transformers.AutoModelForPreTraining)
    attempts = []
    for model_class in filter(None, [*classes, transformers.AutoModel]):
        model, report = model_class.from_pretrained(location, output_loading_info=True, **_NO_CODE)
        if not report["missing_keys"] and not report["unexpected_keys"]:
            return model
        attempts.append((len(report["missing_keys"]), sorted(report["unexpected_keys"]), model))
    _, unused, model = min(attempts, key=lambda attempt: (attempt[0], len(attempt[1])))
    if unused:
        logger.warning("%s does not keep the weights %s.", type(model).__name__, listed(unused))
    return model


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back transformers' progress bars, and its reports on heads that are not needed."""
    from transformers.utils import logging as reports

    level, had_bars = reports.get_verbosity(), reports.is_progress_bar_enabled()
    reports.set_verbosity_error()
    reports.disable_progress_bar()
    try:
        yield
    finally:
        reports.set_verbosity(level)
        if had_bars:
            reports.enable_progress_bar()
