"""An imputer as a config and arrays, and the way from each earlier format to today's."""

from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from .._util.arrays import Arrays, under_prefix, with_prefix
from .._util.limits import MAX_CONTEXTS_PER_WORD
from ..errors import ModelError
from ..memory.state import Memory
from ..models import model_class
from ..models.calibration import Calibration
from ..models.fusion.columns import N_RELATIVE_FEATURES, N_SPLIT_FEATURES
from ..tables.lexicon import Lexicon
from ..tables.table import Table

if TYPE_CHECKING:
    from ..imputer import Imputer

FORMAT = 3

_BY_SPELLING = {
    "thorough": False,
    "name_odds": 1.0,
    "split_words": False,
    "trust_corrections": False,
    "min_length": 0.0,
}
_ADDED_SETTINGS: dict[str, dict[str, Any]] = {
    "fusion": _BY_SPELLING
    | {
        "joined_odds": 0.0,
        "topic_weight": 0.0,
        "bag_weight": 0.0,
        "counted_sentences": MAX_CONTEXTS_PER_WORD,
    },
    "neighbours": _BY_SPELLING,
    "grm": {
        "piece_vectors": "means",
        "piece_width": 0,
        "by_likeness": False,
        "state_width": 0,
    },
    "subatt": {
        "weigh_tokens": False,
        "joint_width": 0,
        "even_length": False,
        "frequency_damping": 0.0,
        "favour_few_contexts": False,
        "counted_sentences": MAX_CONTEXTS_PER_WORD,
    },
}
"""By model, each setting that came after format 1, with the value that keeps the old answers."""


def flatten(imputer: "Imputer") -> tuple[dict[str, Any], Arrays]:
    """All but the table, which is how an imputer is both saved and pickled."""
    config = {
        "format": FORMAT,
        "model": imputer.model.name,
        "lang": imputer.lang,
        "settings": asdict(imputer.model.settings),
        "report": imputer.report,
    }
    arrays: Arrays = {}
    for part in ("lexicon", "model", "calibration", "memory"):
        arrays |= with_prefix(part, getattr(imputer, part).to_arrays())
    return config, arrays


def restore(config: dict[str, Any], arrays: Arrays, table: Table) -> dict[str, Any]:
    """An imputer's fields, from what any release flattened."""
    require_readable(config, "This imputer")
    if format_of(config) == 1 and config["model"] == "fusion":
        arrays = _fusion_from_format_1(arrays)
    kind = model_class(config["model"])
    saved = {"early_speller": True} | _ADDED_SETTINGS.get(kind.name, {}) | config["settings"]
    # Each is looked up, since a default may have changed. Others have since become constants.
    settings = kind.settings_class(**{f.name: saved[f.name] for f in fields(kind.settings_class)})
    lexicon = Lexicon.from_arrays(under_prefix("lexicon", arrays), table)
    return {
        "lexicon": lexicon,
        "model": kind.from_arrays(under_prefix("model", arrays), settings, lexicon),
        "calibration": Calibration.from_arrays(under_prefix("calibration", arrays)),
        "lang": config["lang"],
        # Formats 1 and 2 named words of the corpus there, however rare.
        "report": {k: v for k, v in config.get("report", {}).items() if k != "unknown_words"},
        "memory": Memory.from_arrays(under_prefix("memory", arrays), table.width),
    }


def require_readable(config: dict[str, Any], what: object) -> None:
    if format_of(config) > FORMAT:
        raise ModelError(
            f"{what} is in format {config['format']}, and this version reads up to format "
            f"{FORMAT}. Upgrade oov-vectors."
        )


def format_of(config: dict[str, Any]) -> int:
    return int(config.get("format", 1))  # the first pickles did not say


def _fusion_from_format_1(arrays: Arrays) -> Arrays:
    """What the spelling network has since learnt to read gets weights of zero."""
    arrays = {name.replace(".slip_scores.", ".typo_scores."): a for name, a in arrays.items()}
    describe = arrays["model.spelling.describe_relative.weight"]
    state, n_features = describe.shape
    added = {
        "describe_relative": np.pad(describe, ((0, 0), (0, N_RELATIVE_FEATURES - n_features))),
        "describe_split": np.zeros((state, N_SPLIT_FEATURES), np.float32),
        "joined_score.0": np.zeros((state, 2 * state), np.float32),
        "joined_score.2": np.zeros((1, state), np.float32),
    }
    arrays["model.fallbacks"] = np.zeros((2, len(arrays["lexicon.mean"])), np.float32)
    for layer, weight in added.items():
        arrays[f"model.spelling.{layer}.weight"] = weight
        arrays.setdefault(f"model.spelling.{layer}.bias", np.zeros(len(weight), np.float32))
    return arrays
