"""The one decision on typos: each candidate's logit, against 0 for the spelling as it stands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._util.arrays import Floats, Ints, unit
from ..corpus.contexts import Given
from ..models.sentences import topics
from ..settings import Settings
from ..text.cases import in_case_of
from ..text.forms import fold
from ..text.splitting import MAX_PHRASE_LENGTH, is_capitalised, is_word
from ..vocabulary import Vocabulary
from .pairs import COLUMNS, Pairer
from .scoring import (
    likeliest,
    likelihoods,
    logits_of,
    odds_of,
    sentence_features,
    shipped_weights,
    typo_rate,
)

ALWAYS_RIGHT = 0.01  # the commonest share of a table: most of a text, which is spared the work
_HOPELESS = -4.0  # a logit that no sentence would overturn
_NEGLIGIBLE = 0.02  # as a candidate's share of the odds
_DOUBTFUL = 0.3  # a candidate that is so likely a misspelling is not what anyone meant
_SAMPLE_SIZE = 10_000
_WITHOUT_DIGITS = dict.fromkeys(b"0123456789")
_NOT_ASKED = -1


@dataclass(frozen=True, eq=False)
class Speller:
    pairer: Pairer
    settings: Settings
    lang: str

    @property
    def vocabulary(self) -> Vocabulary:
        return self.pairer.vocabulary

    def decide(
        self, words: list[str], ids: Ints, contexts: Given, positions: Ints
    ) -> tuple[Ints, Floats]:
        """The word that each of those at these positions misspells, or -1, and the probability.

        :param words: As the table would write them.
        :param ids: Of those that are keys or terms, and otherwise -1.
        """
        meant, probabilities = np.full(len(positions), -1), np.zeros(len(positions), np.float32)
        own_ids = ids[positions]
        places, grid, logits = self._weigh([words[n] for n in positions.tolist()], own_ids)
        if not len(places):
            return meant, probabilities
        own_ids = own_ids[places]
        if own_ids.max() >= 0:
            logits += self._by_documents(own_ids, grid)
        if len((given := contexts.select(positions[places])).windows):
            about = unit(topics(given, self.vocabulary.lexicon))
            evidence = sentence_features(about, own_ids, grid, self.vocabulary)
            # To rule out its rivals would make a name likelier to be one candidate's typo.
            evidence[[is_capitalised(words[n]) for n in positions[places].tolist()], :, 0] = 0
            logits += evidence @ shipped_weights()["sentences"]
        meant[places], probabilities[places] = likeliest(self._well_spelt(grid, logits), logits)
        return np.where(probabilities > 0.5, meant, -1), probabilities

    def written(self, words: list[str], meant: Ints) -> list[str | None]:
        """Each correction in the writer's case, or None."""
        found: list[str | None] = [None] * len(words)
        for n in (meant >= 0).nonzero()[0].tolist():
            stem, source = self.judged(words[n], -1) or words[n], self.vocabulary.words[meant[n]]
            found[n] = in_case_of(stem, source, self.lang) + words[n][len(stem) :]
        return found

    def judged(self, word: str, own: int) -> str | None:
        """The word, or what stands before an ending such as *'s*; None if it cannot be a typo."""
        vocabulary = self.vocabulary
        if own >= 0 and (own < ALWAYS_RIGHT * len(vocabulary.lexicon) or own in vocabulary.listed):
            return None
        if not (vocabulary.lexicon.is_ranked and 2 < len(word) <= MAX_PHRASE_LENGTH):
            return None
        if word.isascii() and word.isalpha():
            return word
        if not is_word(word.translate(_WITHOUT_DIGITS)):
            return None
        # Tables lack most words with an apostrophe, so those are judged by their parts.
        stem, apostrophe, tail = word.replace("’", "'").partition("'")
        mark, ids = word[len(stem) : len(stem) + 1], vocabulary.ids
        if not apostrophe or (tail[1:] and fold(stem + tail[0] + mark + tail[1:]) in ids):
            return word  # in the second case it came a letter early, as in did'nt
        if tail and fold(tail) not in ids and fold(mark + tail) not in ids:
            return word
        return None if own >= 0 or fold(stem) in ids else stem

    def _weigh(self, words: list[str], own_ids: Ints) -> tuple[Ints, Ints, Floats]:
        """By all that the table shows.

        :returns: The places of the words that may be typos; their candidates, or -1, and the
            logits of those. Shape ``(n_places, N_CANDIDATES)``.
        """
        judged = list(map(self.judged, words, own_ids.tolist()))
        places = np.array([n for n, word in enumerate(judged) if word], int)
        if not len(places):
            return places, places[:, None], np.empty((0, 1), np.float32)
        own_ids = own_ids[places]
        is_key = (own_ids >= 0) & (own_ids < len(self.vocabulary.lexicon))
        pairs = self.pairer.pair(list(filter(None, judged)), own_ids, is_key)
        logits = np.full(pairs.grid.shape, -np.inf, np.float32)
        logits[pairs.grid >= 0] = logits_of(pairs) + pairs.features @ self._priors
        hopeful = logits.max(1) > _HOPELESS
        return places[hopeful], pairs.grid[hopeful], logits[hopeful]

    def _by_documents(self, own_ids: Ints, grid: Ints) -> Floats | float:
        counts = self.vocabulary.counts
        own_counts = counts[own_ids] * (own_ids >= 0)
        return likelihoods(own_counts, counts[grid], self._rate) if (own_counts > 1).any() else 0

    def _well_spelt(self, grid: Ints, logits: Floats) -> Ints:
        """The candidates, but one that is a misspelling itself gives way to its own correction.

        That takes longer than all else, so it is left out where it could not bring a correction.
        """
        known, odds = self._corrected, odds_of(logits)
        total = odds.sum(1, keepdims=True)
        is_hopeful = (total > 1) & (odds > _NEGLIGIBLE * total)
        if (is_new := is_hopeful & (known[grid] == _NOT_ASKED)).any():
            ids = np.unique(grid[is_new])
            places, better, own = self._weigh([self.vocabulary.words[n] for n in ids], ids)
            meant, probabilities = likeliest(better, own + self._by_documents(ids[places], better))
            followed = ids.copy()
            followed[places] = np.where(probabilities > _DOUBTFUL, meant, ids[places])
            known[ids] = followed
        return np.where(is_hopeful, known[grid], grid)

    @cached_property
    def _corrected(self) -> Ints:
        """By id, as far as it has been needed."""
        return np.full(len(self.vocabulary), _NOT_ASKED, np.int32)

    @cached_property
    def _rate(self) -> float:
        counts = self.vocabulary.counts
        used = (counts > 1).nonzero()[0]
        sample = used[:: (step := len(used) // _SAMPLE_SIZE + 1)]
        places, grid, logits = self._weigh([self.vocabulary.words[n] for n in sample], sample)
        return typo_rate(logits, counts[sample[places]], counts[grid], counts.sum() / step)

    @cached_property
    def _priors(self) -> Floats:
        """What each feature adds to a logit by the settings, or as an edit that nobody makes."""
        priors, settings = np.zeros(len(COLUMNS), np.float32), self.settings
        priors[COLUMNS["is_forbidden"]] = -100
        priors[COLUMNS["typo_first_capital"]] = np.log(settings.name_odds / Settings.name_odds)
        priors[COLUMNS["is_new"]] = np.log(settings.typo_odds / Settings.typo_odds + 1e-30)
        return priors
