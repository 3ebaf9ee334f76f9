"""From the estimate with the least error to one that compares well with other vectors."""

import numpy as np

from ..._util.arrays import Floats
from ...tables.lexicon import Lexicon
from .settings import FusionSettings


def temper(
    vectors: Floats, corrected: Floats, lexicon: Lexicon, settings: FusionSettings
) -> Floats:
    """Say less about how common each word is, and more about what it means.

    Frequency is most tables' direction of greatest variance and the easiest to predict, and a
    cautious estimate lies close to the mean. Both make unrelated estimates look alike.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param corrected: The share of each that is a known word's row, and is left as it is.
    """
    direction, estimated = lexicon.common_direction, 1 - corrected
    excess = settings.frequency_damping * estimated * (vectors @ direction)
    vectors = vectors - np.outer(excess, direction)
    # In proportion, so that an unsure vector stays short, and never past a typical row's length.
    room = np.maximum(1 / (np.linalg.norm(vectors, axis=1) + 1e-6), 1)
    gains = np.minimum(1 + settings.stretch * estimated, room)
    return np.asarray(vectors * gains[:, None])
