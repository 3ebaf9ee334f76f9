"""Reading changes to a preset from a file."""

import json
import tomllib
from pathlib import Path
from typing import Any

from ..errors import InputError, SettingsError
from ..text.files import read_lines


def read_settings(path: Path) -> dict[str, Any]:
    """The settings in a TOML or JSON file."""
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
