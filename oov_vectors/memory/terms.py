"""From entries to terms: placed by their sentences, and moved to their definitions."""

from dataclasses import replace

import numpy as np

from .._util.arrays import Floats, Ints, norms, unit
from ..prediction.calibration import MAX_CONFIDENCE
from ..prediction.predictor import Predictor
from ..results import Prediction
from ..vocabulary import Terms
from .choosing import Chooser
from .definitions import meanings
from .placing import Clues, Placer
from .state import Entries

_BLOCK = 4096  # words
_ROUNDING = 0.005  # of a centred vector's length
_DEFINITION_WEIGHT = 1.75  # beside an estimate whose length is its confidence


def placed(entries: Entries, spelt: Prediction, chooser: Chooser) -> Terms:
    """The entries that are words of their own.

    :param spelt: The model's literal reading of each, which stands if it has no sentences.
    """
    lexicon, (words, counts, contexts, scales) = chooser.lexicon, entries
    ids = lexicon.find(chooser.variants.key_for(word) or "" for word in words)
    is_read = np.asarray(contexts.any(1))

    def clues(numbers: Ints) -> Clues:
        guesses = lexicon.directions(spelt.vectors[numbers])
        means = contexts[numbers] * scales[numbers, None]
        return Clues(guesses, spelt.confidences[numbers], means, counts[numbers])

    anchors = np.flatnonzero(is_read & np.array([word in lexicon.table for word in words], bool))
    placer = Placer.fit(clues(anchors), unit(lexicon.centred(ids[anchors])))

    chosen = np.flatnonzero([chooser.is_term(word) for word in words])
    chosen = chosen[np.argsort(-counts[chosen], kind="stable")]
    vectors, confidences = spelt.vectors[chosen], spelt.confidences[chosen]
    for some in np.array_split(np.flatnonzero(is_read[chosen]), len(chosen) // _BLOCK + 1):
        keys = ids[chosen[some]]
        rows = unit(lexicon.centred(keys)) * (keys >= 0)[:, None]
        directions, expected = placer(clues(chosen[some]), rows)
        vectors[some] = lexicon.of_typical_length(directions)
        confidences[some] = expected.clip(0, MAX_CONFIDENCE)

    terms = [words[number] for number in chosen.tolist()]
    forms, definitions = list(map(chooser.form, terms)), list(map(chooser.definition, terms))
    return Terms(terms, forms, definitions, counts[chosen], vectors, confidences)


def defined(predictor: Predictor) -> Terms:
    terms, lexicon = predictor.vocabulary.terms, predictor.vocabulary.lexicon
    chosen = np.flatnonzero([text is not None for text in terms.definitions])
    meant = meanings(list(filter(None, terms.definitions)), predictor)
    vectors, confidences = terms.vectors.copy(), terms.confidences.copy()
    own = confidences[chosen]
    sums = lexicon.directions(vectors[chosen]) * own[:, None]
    sums += _DEFINITION_WEIGHT * lexicon.directions(meant.vectors)
    # Each part's expected cosine adds as the part does, so parts that agree are worth more.
    expected = (own**2 + _DEFINITION_WEIGHT * meant.confidences) / norms(sums)[:, 0].clip(1e-6)
    is_read = meant.vectors.any(1)
    vectors[chosen[is_read]] = lexicon.of_typical_length(sums[is_read])
    confidences[chosen[is_read]] = expected[is_read].clip(0, MAX_CONFIDENCE)
    return replace(terms, vectors=_halved(vectors, lexicon.scale), confidences=confidences)


def _halved(vectors: Floats, scale: float) -> Floats:
    """In half precision, unless the table's values are too large or too small for that."""
    with np.errstate(over="ignore"):
        halved = vectors.astype(np.float16)
    return halved if norms(halved - vectors).max(initial=0) < _ROUNDING * scale else vectors
