"""The formats of a saved or pickled imputer, and the way from each earlier one to today's."""

from typing import Any

from .._util.arrays import Arrays
from ..errors import ModelError

FORMAT = 2

_ADDED_SETTINGS: dict[str, dict[str, Any]] = {}
"""By model, each setting that came after format 1, with the value that keeps the old answers."""


def require_readable(config: dict[str, Any], what: object) -> None:
    if format_of(config) > FORMAT:
        raise ModelError(
            f"{what} is in format {config['format']}, and this version reads up to format "
            f"{FORMAT}. Upgrade oov-vectors."
        )


def format_of(config: dict[str, Any]) -> int:
    return int(config.get("format", 1))  # the first pickles did not say


def migrated(config: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """What was saved, as it would be saved today."""
    if format_of(config) == 1:
        arrays = {name.replace(".slip_scores.", ".typo_scores."): a for name, a in arrays.items()}
    settings = _ADDED_SETTINGS.get(config["model"], {}) | config["settings"]
    return config | {"format": FORMAT, "settings": settings}, arrays
