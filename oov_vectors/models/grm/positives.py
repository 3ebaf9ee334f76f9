"""The word whose vector each target is pulled towards, and the synonyms that it may be."""

import logging
from collections.abc import Iterable
from itertools import permutations
from pathlib import Path

import numpy as np

from ..._util.arrays import Ints, boundaries
from ...io.wordlists import read_word_sets
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from .graph import Graphs
from .settings import GrmSettings

logger = logging.getLogger(__name__)


class Positives:
    """Draws a related word, a synonym or the target itself, among those that a target has."""

    def __init__(
        self, settings: GrmSettings, lexicon: Lexicon, synonym_sets: Iterable[list[str]]
    ) -> None:
        odds = [settings.related_positives, settings.synonym_positives, settings.self_positives]
        self._odds = np.array(odds if settings.augmentation else [0, 0, 1])
        known = (
            {lexicon.ids.get(fold(word), -1) for word in words} - {-1} for words in synonym_sets
        )
        pairs = sorted({pair for ids in known for pair in permutations(ids, 2)})
        words, self._synonyms = np.array(pairs, int).reshape(-1, 2).T
        self._n_synonyms = np.bincount(words, minlength=len(lexicon))
        self._starts = boundaries(self._n_synonyms)

    def draw(self, targets: Ints, graphs: Graphs, rng: np.random.Generator) -> Ints:
        """Lexicon ids. Shape ``(n_targets,)``."""
        n_related = np.bincount(graphs.related_targets, minlength=len(targets))
        options = (
            (graphs.related, boundaries(n_related)[:-1], n_related),
            (self._synonyms, self._starts[targets], self._n_synonyms[targets]),
            (targets, np.arange(len(targets)), np.ones(len(targets), int)),
        )
        odds = (np.stack([sizes > 0 for _, _, sizes in options], 1) * self._odds).cumsum(1)
        kinds = (rng.random((len(targets), 1)) * odds[:, -1:] >= odds).sum(1)
        positives = targets.copy()
        for kind, (pool, starts, sizes) in enumerate(options):
            chosen = kinds == kind
            positives[chosen] = pool[starts[chosen] + rng.integers(sizes[chosen])]
        return positives


def synonym_sets(path: Path | None, lang: str) -> Iterable[list[str]]:
    """The file's lines if there is one, else WordNet's synsets, else nothing and a notice."""
    if path is not None:
        return read_word_sets(path)
    if lang != "en":
        logger.warning("WordNet is English, so GRM trains without synonyms; see --synonyms FILE.")
        return []
    try:
        from nltk.corpus import wordnet

        return [synset.lemma_names() for synset in wordnet.all_synsets()]
    except (ImportError, LookupError, OSError):
        logger.warning(
            "WordNet is not installed, so GRM trains without synonyms; get it with "
            "`pip install nltk` and `python -m nltk.downloader wordnet omw-1.4`, "
            "or use --synonyms FILE."
        )
        return []
