"""Setting words aside, so that nothing is fitted on them in any role."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .._util.arrays import Ints
from ..corpus.sampling import ContextSample
from ..queries import HeldOut, Queries
from ..tables.lexicon import Lexicon

_HELD_OUT_SHARE = 0.07
_MAX_HELD_OUT = 3000


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All that a model may learn from, and the words that it is then tested on.

    :param sample: The contexts of the lexicon's words, if there is a corpus.
    :param validation: Words for choosing the best epoch.
    :param synonyms: The user's file of synonyms, if any.
    :param pieces: The user's wordpieces, if any.
    :param text: The whole corpus, folded, with a sentence on each line, if the settings read it.
    """

    lexicon: Lexicon
    sample: ContextSample | None
    validation: HeldOut
    test: HeldOut
    lang: str = "en"
    synonyms: Path | None = None
    pieces: list[str] | None = None
    text: Path | None = None


def split(lexicon: Lexicon, sample: ContextSample | None, seed: int) -> TrainingData:
    """Hold out two sets of rows. Every word that shares one of them leaves the lexicon."""
    validation, test = chosen = _choose(lexicon, seed)
    keep = ~np.isin(lexicon.rows, lexicon.rows[chosen])
    visible = sample and sample.subset(keep)

    def held_out(ids: Ints) -> HeldOut:
        queries = Queries.of([lexicon.words[word] for word in ids])
        if sample and visible:
            masked = replace(sample, visible_ids=visible.visible_ids)
            queries = replace(queries, contexts=masked.contexts(ids))
        return HeldOut(queries, lexicon.centred(ids))

    return TrainingData(lexicon.subset(keep), visible, held_out(validation), held_out(test))


def hidden_in_place(lexicon: Lexicon) -> TrainingData:
    """For a model that learns nothing, it is enough that each word does not see its own row."""
    validation, test = (
        HeldOut(Queries.of([lexicon.words[word] for word in ids], ids), lexicon.centred(ids))
        for ids in _choose(lexicon, seed=0)
    )
    return TrainingData(lexicon, None, validation, test)


def _choose(lexicon: Lexicon, seed: int) -> Ints:
    """Two sets of words, each with a row of its own. Shape ``(2, size)``."""
    owners = lexicon.row_owners[lexicon.rows[lexicon.row_owners].argsort()]
    size = min(round(_HELD_OUT_SHARE * len(owners)), _MAX_HELD_OUT)
    return owners[np.random.default_rng(seed).choice(len(owners), (2, size), replace=False)]
