"""How each model is fitted: by the ``train.py`` in its folder."""

from importlib import import_module
from typing import Any, Protocol, cast

from ..tables.lexicon import Lexicon
from ..training.loop import Trainer
from ..training.splits import TrainingData
from .protocol import Model


class Recipe(Protocol):
    def fit(self, data: TrainingData, settings: Any, trainer: Trainer, /) -> Model[Any]:
        """Learn from ``data.lexicon``, which lacks the held-out words."""

    def refit(self, model: Any, lexicon: Lexicon, /) -> Model[Any]:
        """Take in the whole lexicon, as far as that is possible without training again."""


def recipe_for(name: str) -> Recipe:
    return cast(Recipe, import_module(f".{name}.train", __package__))
