"""The models. Each has a folder, and a line in the registry."""

from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from .._util.packages import require_package
from ..errors import SettingsError

if TYPE_CHECKING:
    from .._util.arrays import Arrays
    from ..tables.lexicon import Lexicon
    from .protocol import Model, Recipe

DEFAULT_MODEL = "fusion"
# Imported on demand: torch-geometric alone takes two seconds.
REGISTRY = {
    "fusion": "Fusion",
    "grm": "Grm",
    "subatt": "SubAtt",
    "ngram": "Ngram",
    "neighbours": "Neighbours",
}
_PACKAGES = {"grm": ("torch", "torch_geometric"), "subatt": ("torch",)}


def model_class(name: str) -> "type[Model[Any]]":
    if name not in REGISTRY:
        raise SettingsError(f"There is no model {name!r}. Choose from {', '.join(REGISTRY)}.")
    for package in _PACKAGES.get(name, ()):
        require_package(package, f"The model {name}")
    module = import_module(f".{name}.model", __name__)
    return cast("type[Model[Any]]", getattr(module, REGISTRY[name]))


def restored_model(
    name: str, saved: dict[str, Any], arrays: "Arrays", lexicon: "Lexicon"
) -> "Model[Any]":
    """:param saved: Its settings. Each is looked up, since a default may have changed."""
    kind = model_class(name)
    settings = kind.settings_class(**{f.name: saved[f.name] for f in fields(kind.settings_class)})
    return kind.from_arrays(arrays, settings, lexicon)


def recipe_for(name: str) -> "Recipe":
    return cast("Recipe", import_module(f".{name}.train", __name__))
