"""Whether new tokens survive being saved, and loaded as users load them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoTokenizer

from ..._util.wording import listed, quoted
from ...errors import TableError
from ...tables.transformers import loading, quietly, token_ids
from .vocabulary import extended_copy


def require_lasting_tokens(model: Any, tokenizer: Any, words: list[str]) -> None:
    """Try the words on a copy of the tokenizer, before any work is spent on their rows."""
    trial = extended_copy(tokenizer, words)
    with TemporaryDirectory() as folder, quietly():
        # AutoTokenizer chooses its class by the model's type.
        model.config.to_json_file(Path(folder, "config.json"))
        trial.save_pretrained(folder)
        require_same_tokens(Path(folder), trial, words)


def require_same_tokens(folder: Path, tokenizer: Any, words: list[str]) -> None:
    """Refuse a folder whose tokenizer reads the words otherwise than this one does."""
    with loading(str(folder)) as location:
        loaded = AutoTokenizer.from_pretrained(location, trust_remote_code=False)
    both = zip(words, token_ids(tokenizer, words), token_ids(loaded, words), strict=True)
    for word, meant, found in both:
        if found != meant:
            raise TableError(
                f"No token was added, because none would last: AutoTokenizer loads this model's "
                f"tokenizer as a {type(loaded).__name__}, which reads {quoted(word)} as "
                f"{listed(loaded.convert_ids_to_tokens(found))} again. "
                "Keep the model's own pieces, or choose a model of another family."
            )


def require_same_weights(folder: Path, model: Any) -> None:
    """Refuse a folder from which the model's class does not load these weights."""
    with loading(str(folder)) as location:
        loaded = type(model).from_pretrained(location).state_dict()
    changed = [
        name
        for name, weights in model.state_dict().items()
        if not torch.equal(weights.cpu(), loaded[name].to(weights.dtype))
    ]
    if changed:
        raise TableError(
            f"No token was added, because a {type(model).__name__} does not load its weights "
            f"{listed(changed)} as they were saved. Upgrade transformers, or choose another model."
        )
