"""From entries to terms: placed by their sentences, moved to their definitions, spell-checked."""

from dataclasses import replace

import numpy as np

from .._util.arrays import norms, unit
from ..results import Prediction, Typos
from .choosing import Chooser
from .placing import Clues, place
from .recall import Recall
from .state import Entries, Terms

_BORNE_OUT = 0.25  # of the usual likeness between a known word's row and its sentences
_DEFINITION_WEIGHT = 1.0  # beside an estimate whose length is its confidence
_MAX_CONFIDENCE = 0.99


def placed(entries: Entries, spelt: Prediction, chooser: Chooser) -> Terms:
    """The entries that are words of their own.

    :param spelt: The model's literal reading of each, which stands if it has no sentences.
    """
    lexicon, (words, counts, contexts) = chooser.lexicon, entries
    keys = list(map(chooser.variants.key_for, words))
    rows = unit(lexicon.centred(lexicon.find(key or "" for key in keys)))
    is_new = np.array([key is None for key in keys], bool)
    is_key = np.array([word in lexicon.table for word in words], bool)
    is_read = np.asarray(contexts.any(1))
    is_anchor = is_key & is_read

    clues = Clues(lexicon.directions(spelt.vectors), spelt.confidences, contexts, counts)
    estimates, topics = place(clues, is_anchor, rows[is_anchor])
    vectors = np.where(is_read[:, None], lexicon.of_typical_length(estimates), spelt.vectors)
    expected = norms(estimates)[:, 0].clip(0, _MAX_CONFIDENCE)
    confidences = np.where(is_read, expected, spelt.confidences)

    # A key in another case is another word if it is defined, or if its sentences belie its row.
    likeness = (topics * rows).sum(1)
    usual = likeness[is_anchor].sum() / max(is_anchor.sum(), 1)
    is_apart = np.fromiter(map(chooser.is_defined, words), bool) | is_read & (
        likeness < _BORNE_OUT * usual
    )
    chosen = np.flatnonzero(is_new | is_apart & ~is_key)

    forms, definitions = list(map(chooser.form, words)), list(map(chooser.definition, words))
    terms = Terms(words, forms, definitions, counts, vectors, confidences, *Typos.none(len(words)))
    return terms.only(chosen[np.argsort(-counts[chosen], kind="stable")])


def defined(recall: Recall) -> Terms:
    terms, lexicon = recall.memory.terms, recall.lexicon
    meanings, sureness = recall.compose([text or "" for text in terms.definitions])
    own = lexicon.directions(terms.vectors) * terms.confidences[:, None]
    moved = lexicon.of_typical_length(own + _DEFINITION_WEIGHT * meanings)
    return replace(
        terms,
        vectors=np.where(sureness[:, None] > 0, moved, terms.vectors),
        confidences=np.maximum(terms.confidences, sureness.clip(0, _MAX_CONFIDENCE)),
    )


def spell_checked(recall: Recall) -> Terms:
    terms = recall.memory.terms
    corrections, probabilities = recall.predictor.find_typos(terms.words)
    return replace(terms, corrections=corrections, typo_probabilities=probabilities)
