"""A model in seconds, for a table that is in use: one index, and nothing held out of it."""

from collections.abc import Mapping

from .._util.arrays import default_errstate
from ..models.fusion.settings import AttentionSettings
from ..models.neighbours.model import Neighbours
from ..tables.lexicon import Lexicon
from ..training.splits import hidden_in_place
from .calibrating import calibrated
from .predictor import Predictor


@default_errstate()
def untrained(
    lexicon: Lexicon, settings: AttentionSettings, lang: str, listed: Mapping[str, float]
) -> Predictor:
    """Nothing is learnt from the table's words, so each can be hidden from its own estimate."""
    words = hidden_in_place(lexicon).validation
    return calibrated(Neighbours.build(lexicon, settings, words), lexicon, words, lang, listed)
