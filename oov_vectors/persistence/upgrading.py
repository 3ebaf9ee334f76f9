"""The way from each earlier format to today's. What was stored stays; what is lacking is built."""

import json
import re
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import xxhash

from .._util.arrays import Arrays, nested, packed, under_prefix, unpacked
from .._util.limits import MAX_CONTEXTS_PER_WORD
from ..errors import logger
from ..memory.state import Memory
from ..models import restored_model
from ..models.fusion.columns import N_RELATIVE_FEATURES, N_SPLIT_FEATURES
from ..models.fusion.settings import AttentionSettings
from ..prediction.calibrating import untrained, with_curves
from ..prediction.calibration import Curve
from ..settings import Settings
from ..tables.lexicon import Lexicon
from ..tables.ranking import is_in_frequency_order
from ..tables.table import Table

FORMAT = 4

_BEFORE_THE_SETTING: dict[str, dict[str, Any]] = {
    "fusion": {"min_length": 0.0, "bag_weight": 0.0},
    "grm": {"piece_vectors": "means", "piece_width": 0, "by_likeness": False, "state_width": 0},
    "subatt": {
        "weigh_tokens": False,
        "joint_width": 0,
        "even_length": False,
        "frequency_damping": 0.0,
        "favour_few_contexts": False,
        "counted_sentences": MAX_CONTEXTS_PER_WORD,
    },
}
"""By model, what a network and its calibration were fitted with before there was a choice."""
_TYPO_LAYERS = re.compile(r"\.(typo|slip)_scores\.")
_TRUE = np.array([True])
_NEVER = -100.0  # as a logit
_TYPO_INPUT = 2  # of the context network: how far the guess was a correction's row
_N_CALIBRATED = 5  # fusion's features, without the two on corrections


def format_of(config: dict[str, Any]) -> int:
    return int(config.get("format", 1))  # the first pickles did not say


def upgrade(config: dict[str, Any], arrays: Arrays, table: Table) -> tuple[dict[str, Any], Arrays]:
    if format_of(config) == FORMAT:
        return config, arrays
    name, lang = config["model"], config["lang"]
    lexicon = Lexicon.from_arrays(under_prefix("lexicon", arrays) | {"is_ranked": _TRUE}, table)
    if table.counts is None and not is_in_frequency_order(lexicon.forms):
        lexicon = replace(lexicon, is_ranked=False)
    if name == "neighbours":  # which had a formula, and nothing learnt that could be lost
        kept = {k: v for k, v in config["settings"].items() if k in asdict(AttentionSettings())}
        logger.warning(
            "This neighbours model is from an earlier release, and is built anew each time that "
            "it is opened. Save it again to spare that."
        )
        predictor = untrained(lexicon, AttentionSettings(**kept), lang, {})
    else:
        if name == "fusion":
            arrays = _without_typo_layers(_with_joins(arrays) if format_of(config) == 1 else arrays)
        settings = asdict(Settings(split_words=name == "fusion"))
        settings |= _BEFORE_THE_SETTING.get(name, {}) | config["settings"]
        model = restored_model(name, settings, under_prefix("model", arrays), lexicon)
        curves = (
            Curve(**under_prefix(f"calibration.{n}", arrays)) for n in ("alone", "in_context")
        )
        predictor = with_curves(model, lexicon, lang, {}, *curves)
    memory = _indexed(saved, lexicon) if (saved := under_prefix("memory", arrays)) else None
    # Formats 1 and 2 named words of the corpus there, however rare.
    report = {k: v for k, v in config.get("report", {}).items() if k != "unknown_words"}
    formerly = dict.fromkeys(("embed", "encode"), _fingerprint(config))
    changes = {"settings": asdict(predictor.model.settings), "report": report, "formerly": formerly}
    model, calibration = predictor.model, predictor.calibration
    arrays = nested(lexicon=lexicon, model=model, calibration=calibration, memory=memory)
    return config | changes, arrays


def _fingerprint(config: dict[str, Any]) -> str:
    """By which a pickled ``TextVectorizer`` knows the folder."""
    content = {k: v for k, v in config.items() if k not in ("oov_vectors", "report", "checksum")}
    return xxhash.xxh3_128_hexdigest(json.dumps(content, sort_keys=True).encode())


def _with_joins(arrays: Arrays) -> Arrays:
    """Format 1's network gets weights of zero for what it never learnt to read."""
    describe = arrays["model.spelling.describe_relative.weight"]
    state, n_features = describe.shape
    n_lacking, width = N_RELATIVE_FEATURES - n_features, len(arrays["lexicon.mean"])
    added = {
        "describe_relative.weight": np.pad(describe, ((0, 0), (0, n_lacking))),
        "describe_split.weight": np.zeros((state, N_SPLIT_FEATURES)),
        "describe_split.bias": np.zeros(state),
        "joined_score.0.weight": np.zeros((state, 2 * state)),
        "joined_score.0.bias": np.zeros(state),
        "joined_score.2.weight": np.zeros((1, state)),
        "joined_score.2.bias": np.array([_NEVER]),
    }
    added = nested(model=nested(spelling=added, fallbacks=np.zeros((2, width))))
    return arrays | {name: array.astype(np.float32) for name, array in added.items()}


def _without_typo_layers(arrays: Arrays) -> Arrays:
    """``fusion`` once weighed typos itself."""
    arrays = {k: a for k, a in arrays.items() if not _TYPO_LAYERS.search(k)}
    # Its logit for words run together stood against a constant one for no typo.
    bias = "model.spelling.joined_score.2.bias"
    arrays[bias] = arrays[bias] - 1
    if (layer := "model.context.describe_guess.weight") in arrays:
        arrays[layer] = np.delete(arrays[layer], _TYPO_INPUT, 1)
    for curve in ("calibration.alone.weights", "calibration.in_context.weights"):
        arrays[curve] = arrays[curve][:_N_CALIBRATED]
    return arrays


def _indexed(saved: Arrays, lexicon: Lexicon) -> Memory:
    """Format 3 stored each term's correction and the contexts' own values, and had no index."""
    terms, other = (unpacked(under_prefix(name, saved)) for name in ("terms", "other"))
    del terms["corrections"], terms["typo_probabilities"]
    other["corpora"] = np.array(other["corpora"], np.int64)
    saved = {name: array for name, array in saved.items() if not name.startswith("terms.")}
    saved |= nested(terms=packed(terms), other=packed(other))
    saved["entries.scales"] = np.ones(len(saved["entries.counts"]), np.float32)
    memory = Memory.from_arrays(saved, lexicon.width)
    return memory.counting(memory.usage, lexicon)
