"""The models. Each has a folder, and a line in the registry."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import SettingsError

if TYPE_CHECKING:
    from typing import Any

    from .protocol import Model

DEFAULT_MODEL = "fusion"
# Imported on demand: torch-geometric alone takes two seconds.
REGISTRY = {
    "fusion": "Fusion",
    "grm": "Grm",
    "subatt": "SubAtt",
    "ngram": "Ngram",
    "neighbours": "Neighbours",
}


def model_class(name: str) -> "type[Model[Any]]":
    if name not in REGISTRY:
        raise SettingsError(f"There is no model {name!r}. Choose from {', '.join(REGISTRY)}.")
    found: type[Model[Any]] = getattr(import_module(f".{name}.model", __name__), REGISTRY[name])
    return found
