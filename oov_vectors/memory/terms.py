"""From entries to terms: placed by their sentences, moved to their definitions, spell-checked."""

from dataclasses import replace

import numpy as np

from .._util.arrays import unit
from ..results import Prediction, Typos
from .choosing import Chooser
from .placing import Clues, place
from .recall import Recall, words_of
from .state import Entries, Terms

_LEAST_USUAL = 0.2  # likeness between a known word's row and its sentences
_ROW_WEIGHT = 2.0
_DEFINITION_WEIGHT = 1.5  # beside an estimate whose length is its confidence
_MAX_CONFIDENCE = 0.99


def placed(entries: Entries, spelt: Prediction, chooser: Chooser) -> Terms:
    """The entries that are words of their own.

    :param spelt: The model's literal reading of each, which stands if it has no sentences.
    """
    lexicon, (words, counts, contexts) = chooser.lexicon, entries
    ids = lexicon.find(chooser.variants.key_for(word) or "" for word in words)
    is_read = np.asarray(contexts.any(1))
    is_anchor = is_read & np.array([word in lexicon.table for word in words], bool)
    clues = Clues(lexicon.directions(spelt.vectors), spelt.confidences, contexts, counts)
    estimates, expected, topics = place(clues, is_anchor, unit(lexicon.centred(ids[is_anchor])))

    # A key in another case keeps as much of its row as its sentences bear out.
    keyed = np.flatnonzero(ids >= 0)
    rows = unit(lexicon.centred(ids[keyed]))
    likeness = (topics[keyed] * rows).sum(1)
    usual = likeness[is_anchor[keyed]].sum() / max(is_anchor.sum(), 1)
    trust = (likeness / max(usual, _LEAST_USUAL)).clip(0, 1) ** 2
    estimates[keyed] = unit(estimates[keyed] + _ROW_WEIGHT * trust[:, None] * rows)
    expected[keyed] += trust * ((estimates[keyed] * rows).sum(1) - expected[keyed])

    vectors = np.where(is_read[:, None], lexicon.of_typical_length(estimates), spelt.vectors)
    confidences = np.where(is_read, expected.clip(0.01, _MAX_CONFIDENCE), spelt.confidences)
    chosen = np.flatnonzero([chooser.is_term(word) for word in words])
    forms, definitions = list(map(chooser.form, words)), list(map(chooser.definition, words))
    terms = Terms(words, forms, definitions, counts, vectors, confidences, *Typos.none(len(words)))
    return terms.only(chosen[np.argsort(-counts[chosen], kind="stable")])


def defined(recall: Recall) -> Terms:
    terms, lexicon = recall.memory.terms, recall.lexicon
    chosen = np.flatnonzero([text is not None for text in terms.definitions])
    meant = recall.predict([" ".join(words_of(text)) for text in filter(None, terms.definitions)])
    vectors, confidences = terms.vectors.copy(), terms.confidences.copy()
    own = lexicon.directions(vectors[chosen]) * confidences[chosen, None]
    moved = lexicon.of_typical_length(own + _DEFINITION_WEIGHT * lexicon.directions(meant.vectors))
    vectors[chosen] = np.where(meant.confidences[:, None] > 0, moved, vectors[chosen])
    confidences[chosen] = np.maximum(
        confidences[chosen], meant.confidences.clip(0, _MAX_CONFIDENCE)
    )
    return replace(terms, vectors=vectors, confidences=confidences)


def spell_checked(recall: Recall) -> Terms:
    terms = recall.memory.terms
    corrections, probabilities = recall.predictor.find_typos(terms.words)
    return replace(terms, corrections=corrections, typo_probabilities=probabilities)
