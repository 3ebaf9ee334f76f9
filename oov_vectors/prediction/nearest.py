"""The known and remembered words that are nearest to some words' vectors."""

import numpy as np

from .._util.arrays import Floats
from ..phrases.finding import separate_words
from ..results import Weighted
from ..retrieval.nearest import Candidates, nearest
from .predictor import Predictor


def nearest_words(
    words: list[str], vectors: Floats, predictor: Predictor, count: int, limit: int | None = None
) -> list[list[Weighted]]:
    """Not the word itself, nor a phrase's own words, nor a remembered typo.

    :param limit: Of the table's words, search only this many of the commonest.
    """
    vocabulary, key_for = predictor.vocabulary, predictor.variants.key_for
    is_right = np.array([meant is None for meant in predictor.term_corrections], bool)
    remembered = Candidates.of(vocabulary.terms.words, vocabulary.terms.vectors, is_right)
    own = [[word, key_for(word) or word, *separate_words(word)] for word in words]
    return nearest(vectors, [Candidates.known(vocabulary.lexicon, limit), remembered], count, own)
