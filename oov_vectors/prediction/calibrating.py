"""Measuring a model's confidence on words whose true vectors are known."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._util.arrays import Floats, cosines, default_errstate
from ..models.fusion.settings import AttentionSettings
from ..models.neighbours.model import Neighbours
from ..models.protocol import Model
from ..queries import HeldOut
from ..spelling.pairs import Pairer
from ..tables.lexicon import Lexicon
from ..text.characters import is_alphabetic
from ..training.splits import hidden_in_place
from ..vocabulary import Vocabulary
from .calibration import Calibration, Curve
from .predictor import Predictor

_MIN_WORDS = 30
_JOINT = re.compile("[-_]")
_SAMPLED_KEYS, _MAX_COMPOUNDS = 20_000, 400
_UNMEASURED = np.array([0, 0.6])  # the line for a table with too few compounds
_AS_WORDS = np.array([1, 0])


def calibrated(
    model: Model[Any], lexicon: Lexicon, words: HeldOut, lang: str, listed: Mapping[str, float]
) -> Predictor:
    """:param lexicon: The model's.
    :param listed: As for :meth:`Pairer.measure`.
    """

    def curve(some: HeldOut) -> Curve:
        estimates = model.estimate_all(some.queries)
        return Curve.fit(some.queries, estimates, cosines(estimates.vectors, some.targets))

    alone = in_context = curve(words.without_contexts())
    if model.reads_context and len(with_sentences := words.with_mixed_contexts()) >= _MIN_WORDS:
        in_context = curve(with_sentences)
    return with_curves(model, lexicon, lang, listed, alone, in_context)


def with_curves(
    model: Model[Any], lexicon: Lexicon, lang: str, listed: Mapping[str, float], *curves: Curve
) -> Predictor:
    """Measure all else, which needs no held-out words.

    A table holds the truth about some phrases, as keys such as *high-pressure*.
    """
    alone, in_context = curves
    spelling = Pairer.measure(lexicon, model.relative_index(), listed)
    calibration = Calibration(alone, in_context, _UNMEASURED, spelling)
    predictor = Predictor(Vocabulary.of(lexicon), model, calibration, lang)
    compounds = [
        key
        for key in range(0, len(lexicon), len(lexicon) // _SAMPLED_KEYS + 1)
        if len(parts := _JOINT.split(lexicon.forms[key])) > 1
        and all(is_alphabetic(part) and part in lexicon.ids for part in parts)
    ]
    if len(compounds) < _MIN_WORDS:
        return predictor
    keys = np.array(compounds[:: len(compounds) // _MAX_COMPOUNDS + 1])
    phrases = [_JOINT.sub(" ", lexicon.forms[key]) for key in keys.tolist()]
    found = _with_line(predictor, _AS_WORDS).run(phrases, hidden=keys, correct_typos=False)
    real = cosines(found.vectors - lexicon.mean, lexicon.centred(keys))
    return _with_line(predictor, np.linalg.lstsq(np.vander(found.confidences, 2), real, None)[0])


def _with_line(predictor: Predictor, line: Floats) -> Predictor:
    return replace(predictor, calibration=replace(predictor.calibration, phrases=line))


@default_errstate()
def untrained(
    lexicon: Lexicon, settings: AttentionSettings, lang: str, listed: Mapping[str, float]
) -> Predictor:
    """Nothing is learnt from the table's words, so each can be hidden from its own estimate."""
    words = hidden_in_place(lexicon).validation
    return calibrated(Neighbours.build(lexicon, settings, words), lexicon, words, lang, listed)
