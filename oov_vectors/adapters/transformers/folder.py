"""A transformer's folder, copied with changes to its model and tokenizer."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from ..._util.wording import listed
from ...errors import OutputError, TableError
from ...io.atomic import require_writable, staged
from ...tables.transformers import load_transformer, loading, quietly
from .vocabulary import require_same_tokens

_MODULE_LIST = "modules.json"
_SENTENCE_SETTINGS = [_MODULE_LIST, "config_sentence_transformers.json", "sentence_*_config.json"]


@contextmanager
def edited_copy(source: str, folder: Path) -> Iterator[tuple[Any, Any]]:
    """Yield the model and tokenizer of ``hf:NAME`` or a folder, and then save them in a new one.

    The new folder appears only if both load from it as they were saved.
    """
    require_new_folder(folder)
    model, tokenizer = load_transformer(source, with_heads=True)
    with loading(source) as location:
        companions = _sentence_transformers_files(location)
    n_old = len(tokenizer)
    yield model, tokenizer
    require_new_folder(folder)  # the block may have taken hours
    with staged(folder) as draft, quietly():
        try:
            model.save_pretrained(draft)
        except SafetensorError as error:
            raise OutputError(f"Cannot write {folder}: {error}. Free some space.") from error
        tokenizer.save_pretrained(draft)
        _name_class_portably(draft / "tokenizer_config.json")
        for weights in draft.glob("*.safetensors"):  # safetensors ignores the umask
            shutil.copymode(draft / "config.json", weights)
        for name, path in companions.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, draft / name)
        new_words = [tokenizer.decode(number).strip() for number in range(n_old, len(tokenizer))]
        require_same_tokens(draft, tokenizer, new_words)
        _require_same_weights(draft, model)


def require_new_folder(folder: Path) -> None:
    """Refuse to replace anything: a saved model may be the only copy of hours of fine-tuning."""
    require_writable(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise OutputError(f"{folder} already exists. Remove it, or choose another path.")


def _require_same_weights(folder: Path, model: Any) -> None:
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


def _name_class_portably(config: Path) -> None:
    """transformers 4 knows the generic tokenizer only by its old name, which 5 knows too."""
    text = config.read_text("utf-8")
    config.write_text(text.replace('"TokenizersBackend"', '"PreTrainedTokenizerFast"'), "utf-8")


def _sentence_transformers_files(location: str) -> dict[Path, Path]:
    """The settings and the modules after the transformer, such as pooling, by relative path.

    Exports such as ONNX files are left behind, since they hold the old vocabulary.
    """
    root = _fetched(location, _SENTENCE_SETTINGS)
    if not (root / _MODULE_LIST).exists():
        return {}
    paths = (Path(module["path"]) for module in json.loads((root / _MODULE_LIST).read_bytes()))
    modules = [path for path in paths if path.parts and not path.anchor and ".." not in path.parts]
    root = _fetched(location, [f"{module.as_posix()}/*" for module in modules])
    files = [file for pattern in _SENTENCE_SETTINGS for file in root.glob(pattern)]
    files += [file for module in modules for file in (root / module).rglob("*") if file.is_file()]
    return {file.relative_to(root): file for file in files}


def _fetched(location: str, patterns: list[str]) -> Path:
    """A local folder that holds the model's matching files."""
    from huggingface_hub import snapshot_download

    if Path(location).is_dir():
        return Path(location)
    # The config is there already. It spares a warning when nothing else matches.
    return Path(snapshot_download(location, allow_patterns=["config.json", *patterns]))
