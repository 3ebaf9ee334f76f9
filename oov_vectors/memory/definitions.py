"""Which definitions of some documents count.

Each ``learn`` judges by its own documents alone, so that the counts add up alike in any order.
"""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import compress

import numpy as np

from .._util.arrays import Floats, cosines, unit
from ..phrases.finding import separate_words
from ..prediction.looking_up import Record
from ..prediction.predictor import Predictor
from ..text.forms import caseless
from .counting import Counts
from .placing import background_of

_STRAY = 0.15  # of a word's documents: a definition that fewer give must fit its sentences
_LEAST_FIT = 0.1  # as a cosine


def sense(long: str) -> str:
    """What the ways of writing one long form share."""
    return re.sub(r"[\W_]|s$", "", caseless(long))


def meanings(definitions: list[str], predictor: Predictor) -> Record:
    return predictor.run([" ".join(separate_words(text)) for text in definitions])


def strays(
    usage: Counts, contexts: Mapping[str, Floats], predictor: Predictor
) -> Counter[tuple[str, str]]:
    """The definitions that are seldom given, and unlike what their word's sentences are about.

    :param contexts: The sum of each short form's sentences. Shape ``(width,)``.
    """
    given = Counter((short, sense(long)) for short, long in usage.definitions.elements())
    pairs = [
        (short, long)
        for short, long in usage.definitions
        if short in contexts and given[short, sense(long)] < _STRAY * usage.documents[short]
    ]
    if not pairs:
        return Counter()
    background = background_of(unit(np.array(list(contexts.values()))))
    topics = unit(np.array([contexts[short] for short, _ in pairs])) - background
    meant = meanings([long for _, long in pairs], predictor).vectors
    fits = cosines(topics, predictor.vocabulary.lexicon.directions(meant))
    return Counter({p: usage.definitions[p] for p in compress(pairs, fits < _LEAST_FIT)})
