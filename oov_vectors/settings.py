"""What every model's settings share: presets, ranges, and the files that change them."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import inf
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, TypeVar, get_args, get_origin

import numpy as np

from .errors import InputError, SettingsError
from .io.files import read_lines

_T = TypeVar("_T")
Decay: TypeAlias = Literal["constant", "linear", "plateau"]


def setting(default: _T, *, low: float = 0, high: float = inf, **presets: _T) -> _T:
    """A field that, if numeric, must lie between ``low`` and ``high``, inclusive.

    :param presets: Its published value, as ``paper``, if that is not the default.
    """
    return field(default=default, metadata={"low": low, "high": high, **presets})


def fixed(value: _T) -> _T:
    """A constant that is saved with each model, whose answers would change if it did."""
    return field(default=value, metadata={"is_fixed": True})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A model's settings. The defaults are its fast preset.

    :param contexts_per_word: How many of a word's sentences are kept from a corpus.
    :param split_words: With the two odds, how the pass reads words, whatever the model.
    """

    contexts_per_word: int = setting(32, low=1, high=1000)
    split_words: bool = True
    typo_odds: float = setting(5.0, high=1e6)
    name_odds: float = setting(0.01, low=1e-9, high=1)

    def __post_init__(self) -> None:
        for spec in fields(self):
            value = getattr(self, spec.name)
            if isinstance(value, np.generic):  # as from a grid of settings; JSON cannot hold it
                object.__setattr__(self, spec.name, value := value.item())
            kinds = get_args(spec.type) or (spec.type,)
            if get_origin(spec.type) is Literal:
                if value not in kinds:
                    raise SettingsError(
                        f"The setting {spec.name} cannot be {value!r}. "
                        f"Choose from {', '.join(kinds)}."
                    )
            elif type(value) not in kinds and not (type(value) is int and float in kinds):
                kind = getattr(kinds[0], "__name__", kinds[0])
                raise SettingsError(f"The setting {spec.name} takes {kind} values, not {value!r}.")
            low, high = spec.metadata.get("low", -inf), spec.metadata.get("high", inf)
            if isinstance(value, int | float) and not low <= value <= high:
                raise SettingsError(
                    f"The setting {spec.name} cannot be {value}. Give a value from {low} to {high}."
                )

    @property
    def reads_text(self) -> bool:
        """Whether a fit learns from the whole corpus, and not only from a sample of it."""
        return False

    @classmethod
    def of(cls, preset: str, changes: Mapping[str, Any]) -> Self:
        """A preset with some settings changed."""
        if preset not in ("fast", "paper"):
            raise SettingsError(f"There is no preset {preset!r}. Choose fast or paper.")
        values = {own.name: own.metadata[preset] for own in fields(cls) if preset in own.metadata}
        if preset == "paper" and not values:
            raise SettingsError("Only grm and subatt have a paper preset. Leave the preset out.")
        names = [spec.name for spec in fields(cls) if "is_fixed" not in spec.metadata]
        if unknown := [name for name in changes if name not in names]:
            raise SettingsError(
                f"This model has no setting {unknown[0]!r}. Its settings are {', '.join(names)}."
            )
        return cls(**{**values, **changes})


def read_settings(path: Path) -> dict[str, Any]:
    try:
        text = "\n".join(read_lines(path, option=None))
        settings: dict[str, Any] = (json if text.lstrip().startswith("{") else tomllib).loads(text)
    except InputError as error:
        raise SettingsError(str(error)) from error
    except ValueError as error:
        raise SettingsError(
            f"Cannot read settings from {path}: {error}. Give a TOML file of `name = value` lines."
        ) from error
    return settings
