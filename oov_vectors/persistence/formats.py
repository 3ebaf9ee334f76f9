"""The formats of a saved or pickled imputer, and the way from each earlier one to today's."""

from typing import Any

import numpy as np

from .._util.arrays import Arrays
from .._util.limits import MAX_CONTEXTS_PER_WORD
from ..errors import ModelError
from ..models.fusion.columns import N_RELATIVE_FEATURES, N_SPLIT_FEATURES

FORMAT = 2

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
        "piece_epochs": 3,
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
    if format_of(config) == 1 and config["model"] == "fusion":
        arrays = _fusion_from_format_1(arrays)
    settings = _ADDED_SETTINGS.get(config["model"], {}) | config["settings"]
    return config | {"format": FORMAT, "settings": settings}, arrays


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
