"""Whether a word is the rare key that it matches in another case, as *KRAS* matches *Kras*."""

from collections.abc import Sequence

import numpy as np

from .._util.arrays import Floats, cosines
from ..tables.lexicon import Lexicon
from ..text.splitting import is_capitalised

# Log-odds. A short word with capitals after its first is as often an abbreviation of its own.
_SAME, _ABBREVIATION = 3.0, 0.4
_MAX_ABBREVIATION = 6
# A rare word's cosine with its own sentences is about 0.3, and with others' 0.
# An abbreviation's row is a blend of its senses, so it must fit better to be worth keeping.
_SENTENCE_WEIGHT, _EVEN_FIT, _ABBREVIATION_FIT = 15, 0.12, 0.26
_FULL_TOPIC = 0.2  # the length below which sentences have too few rare words to say much


def same_word_probabilities(
    guesses: Sequence[tuple[str, str]], topics: Floats, lexicon: Lexicon
) -> Floats:
    """:param guesses: Each word, and its key.
    :param topics: Of their sentences; zeros for a word with none. Shape ``(n_words, width)``.
    """
    is_abbreviation = [len(w) <= _MAX_ABBREVIATION and is_capitalised(w[1:]) for w, _ in guesses]
    fits = cosines(lexicon.centred(lexicon.find(key for _, key in guesses)), topics)
    weights = _SENTENCE_WEIGHT * np.minimum(np.linalg.norm(topics, axis=1) / _FULL_TOPIC, 1)
    fits -= np.where(is_abbreviation, _ABBREVIATION_FIT, _EVEN_FIT)
    odds = np.where(is_abbreviation, _ABBREVIATION, _SAME) + weights * fits
    return np.asarray(1 / (1 + np.exp(-odds)))
