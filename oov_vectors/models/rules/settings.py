"""What the models that consult a word's relatives have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._util.arrays import Floats
from ...settings import Settings, fixed, setting
from ...text.splitting import is_capitalised


class Priors(NamedTuple):
    """What a model's settings make of the odds that a new word is a typo.

    :param typo_odds: Multiplies them.
    :param name_odds: Multiplies them again if it has a capital.
    """

    typo_odds: float = 1.0
    name_odds: float = 0.01


@dataclass(frozen=True, kw_only=True)
class SpellingSettings(Settings):
    """docs/settings.md describes those that are not fixed.

    :param thorough: Whether to find more relatives by their endings, and by single syllables.
    :param trust_corrections: Whether a corrected typo's confidence is that of the correction being
        right, and not of matching the row that the typo would have had.
    """

    thorough: bool = fixed(True)
    name_odds: float = setting(Priors().name_odds, low=1e-9, high=1)
    split_words: bool = True
    trust_corrections: bool = fixed(True)
    min_length: float = setting(1.25)


def name_priors(words: Sequence[str], name_odds: float) -> Floats:
    """What each word's case does to the odds of a typo. Most short strings are someone's name."""
    powers = [min(max(11 - len(w), 3), 8) / 4 if is_capitalised(w) else 0.0 for w in words]
    return np.asarray(name_odds ** np.array(powers))
