"""From the estimate with the least error to one that compares well with other vectors."""

import numpy as np

from ..._util.arrays import Floats, norms, unit
from ...tables.lexicon import Lexicon
from ...text.splitting import is_capitalised
from ..queries import Queries
from ..sentences import topics
from .guesses import Guesses
from .settings import FusionSettings

_MAX_TOPIC = 0.3
_DOUBTFUL, _SURE = 0.15, 0.4  # expected cosines


def lean_on_pieces(
    vectors: Floats, bags: Floats, queries: Queries, settings: FusionSettings
) -> Floats:
    """Turn the vector of a word without sentences a little towards the sum of its pieces.

    The network weighs other relatives for every word. In the sum an ending adds the same to each,
    which keeps the offsets between words regular, as analogies need.

    :param bags: Unit vectors. Shape ``(n_words, width)``, like ``vectors``.
    """
    is_plain = np.array([word.isalpha() for word in queries.words])
    weights = np.float32(settings.bag_weight) * (is_plain & (queries.contexts.counts == 0))
    lengths = norms(vectors)
    return np.asarray(unit(vectors + weights[:, None] * lengths * bags) * lengths)


def temper(
    vectors: Floats,
    guesses: Guesses,
    queries: Queries,
    fallbacks: Floats,
    lexicon: Lexicon,
    settings: FusionSettings,
) -> Floats:
    """Say less about how rare and obscure each word is, and more about what it means.

    A cautious estimate lies close to the mean, frequency is most tables' direction of greatest
    variance and the easiest to predict, and all words whose spelling says nothing get much the same
    guess. Each of these makes unrelated estimates look alike. A correction is left as it is.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param fallbacks: The direction of that guess for a word without and with a capital.
        Shape ``(2, width)``.
    """
    estimated = (1 - guesses.corrected)[:, None]
    doubt = estimated * ((_SURE - guesses.expected[:, None]) / (_SURE - _DOUBTFUL)).clip(0, 1)
    fallback = fallbacks[[int(is_capitalised(word)) for word in queries.words]]
    vectors = vectors - doubt * (vectors * fallback).sum(1, keepdims=True) * fallback
    if settings.topic_weight and len(queries.contexts.windows):
        topic = topics(queries.contexts, lexicon)
        # A long one is a single rare neighbour, which the word should not become.
        topic /= np.maximum(norms(topic) / _MAX_TOPIC, 1)
        vectors += settings.topic_weight * doubt * topic
    vectors += (
        settings.frequency_damping * estimated * (lexicon.without_frequency(vectors) - vectors)
    )

    lengths = norms(vectors) + 1e-6
    # In proportion, and never past a typical row's length.
    gains = np.minimum(1 + settings.stretch * estimated, np.maximum(1 / lengths, 1))
    return np.asarray(
        vectors
        * np.maximum(gains, settings.min_length * lexicon.typical_length * estimated / lengths)
    )
