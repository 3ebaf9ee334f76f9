"""A noisy channel: each word that could have been meant, against the spelling as it stands."""

from dataclasses import dataclass, field
from functools import cached_property
from math import exp, inf, log
from typing import TypeAlias

import numpy as np

from .._util.arrays import Floats, Ints, unit
from ..corpus.contexts import Given
from ..models.sentences import topics
from ..retrieval.relatives import RelativeIndex, index_deletions, with_terms
from ..retrieval.segmentation import cut_at_function_word
from ..settings import Settings
from ..tables.lexicon import Lexicon
from ..text.cases import in_case_of
from ..text.forms import fold
from ..text.spellings import MAX_LENGTH
from ..text.splitting import MAX_PHRASE_LENGTH, is_camel_case, is_capitalised, is_word, unstretched
from ..vocabulary import Vocabulary
from .endings import Endings
from .rows import RowEvidence
from .slips import Slips

Odds: TypeAlias = dict[int, float]
"""By id, the log-odds of each word that a spelling may misspell, against the spelling itself."""

# Ranks, as shares of the table's size.
ALWAYS_RIGHT, MOSTLY_RIGHT = 0.01, 0.06
_EQUALLY_COMMON = 0.001
_NEW_RANK, _TYPO_RANK = 3, 0.27

_INDEXED_WORDS = 100_000
_RARER = 2  # a misspelt key's rank is at least this many times its word's
_DOUBTFUL = 0.1  # a word that is so likely a misspelling is not what anyone meant
_NEW_FIT, _NAME_FIT = 0.03, 0.15  # the least cosine with its sentence of a word that has no row

# Log-odds, and weights in them.
_RANK_WEIGHT, _LENGTH_WEIGHT, _ROW_OVER_RANK = 1.15, 3.2, 0.8
_NEW, _KEY, _STRETCHED, _INFLECTED, _GRAMMAR = -5.7, -3.4, 4.0, -1.5, -4.0
_UNTRUSTED_ROWS = -1.0  # where likeness alone must do, which inflections have too
_NAME_FOR_NAME, _NAME_KEY, _CAPITAL_KEY = 2.0, -2.4, -0.9
_SENTENCE_WEIGHT, _MAX_SENTENCE, _MAX_ROW = 10.0, 4.0, 4.0
_MAX_COST, _HOPELESS, _WORTH_FOLLOWING = 10.0, -4.0, -2.5


_LISTED_COUNT = 10  # a listed word is as likely to be meant as one that is used so often
_ZIPF = 3e-7  # a word's share of running text, times its rank as a share of a table
_MIN_TOKENS = 1_000_000  # in fewer, a word's share says little of how common it is
# How many times commoner than its typo a word is. Each further use makes a slip less likely.
_COMMONER, _MAX_COMMONER = 15, 1000
_SURE, _STEEPNESS = 3.0, 3.0


@dataclass(frozen=True, eq=False)
class Speller:
    """:param index: The model's, if it has one to spare the speller building its own."""

    vocabulary: Vocabulary
    index: RelativeIndex | None
    settings: Settings
    lang: str
    _followed_to: dict[int, int] = field(default_factory=dict, init=False)

    @property
    def lexicon(self) -> Lexicon:
        return self.vocabulary.lexicon

    @cached_property
    def slips(self) -> Slips:
        forms = self.lexicon.ids.words
        deletions = self.index.deletions if self.index else index_deletions(forms[:_INDEXED_WORDS])
        return Slips(self.vocabulary.ids.words, with_terms(deletions, "deletions", self.vocabulary))

    @cached_property
    def rows(self) -> RowEvidence:
        return RowEvidence(self.lexicon, self.slips)

    def is_meant(self, form: str) -> bool:
        """Whether it is known words that an apostrophe joins, as *we'd* is."""
        if "'" not in form and "’" not in form:
            return False
        (head, tail), ids = _cut_at_apostrophe(form), self.lexicon.ids
        if form not in ids and tail[2:] and head + tail[1] + tail[0] + tail[2:] in ids:
            return False  # it came a letter early, as in did'nt
        return all(part in ids for part in form.replace("’", "'").split("'") if part)

    def decide(
        self, words: list[str], ids: Ints, contexts: Given, positions: Ints
    ) -> tuple[Ints, Floats]:
        """The word that each of those at these positions misspells, or -1, and the probability.

        :param words: As the table would write them.
        :param ids: Of those that are keys or terms, and otherwise -1.
        """
        asked = [(words[n], own) for n, own in zip(positions, ids[positions].tolist(), strict=True)]
        rare = (n for n, (_, own) in enumerate(asked) if not 0 <= own < ALWAYS_RIGHT * self._size)
        found = {
            n: odds for n in rare if self.lexicon.is_ranked and (odds := self.weigh(*asked[n]))
        }
        meant, probabilities = np.full(len(asked), -1), np.zeros(len(asked), np.float32)
        about = unit(topics(contexts.select(positions[list(found)]), self.lexicon))
        for (n, odds), topic in zip(found.items(), about, strict=True):
            if topic.any():
                odds = self._by_sentences(*asked[n], odds, topic)
            meant[n], probabilities[n] = _likeliest(self._followed(odds))
        return np.where(probabilities > 0.5, meant, -1), probabilities

    def written(self, words: list[str], meant: Ints) -> list[str | None]:
        """Each correction in the writer's case, or None."""
        found: list[str | None] = [None] * len(words)
        for n in (meant >= 0).nonzero()[0].tolist():
            word, source, tail = words[n], self.vocabulary.words[meant[n]], ""
            if not _cut_at_apostrophe(source)[1]:
                word, tail = _cut_at_apostrophe(word)
            found[n] = in_case_of(word, source, self.lang) + tail
        return found

    def weigh(self, word: str, own: int) -> Odds:
        """By all the evidence but the sentences. Hopeless words are left out."""
        form, size, key = fold(word), self._size, own if own < self._size else -1
        is_meant = own in self.vocabulary.listed or self.is_meant(form)
        if len(form) > MAX_PHRASE_LENGTH or not is_word(form) or is_meant:
            return {}
        if not (slips := self._slips(word, form, key)):
            return {} if form.isalnum() else self._weigh_stem(word)
        prior, offset, odds = self._prior(form, key), _EQUALLY_COMMON * size + 1, {}
        least = _HOPELESS - _MAX_ROW * (key >= 0)  # the rows of the others need no reading
        for meant, value in slips.items():
            rank = min(meant, size, self._scale / (self._count(meant) + 1e-9))
            value += prior - _RANK_WEIGHT * log(rank + offset)  # by Zipf's law
            if value > least:
                odds[meant] = value
        if key >= 0 and (known := [meant for meant in odds if meant < size]):
            for meant, evidence in zip(known, self.rows.weigh(key, known), strict=True):
                odds[meant] += evidence
            odds = _hopeful(odds)
        if odds and is_capitalised(word):
            odds = _hopeful({m: odds[m] + self._by_capitals(word, key, m) for m in odds})
        if not odds:
            return odds
        inflected, is_grammar = (
            _INFLECTED * self._endings.is_inflected(form),
            self._endings.differ_by_one,
        )
        for meant in odds:
            odds[meant] += inflected + _GRAMMAR * is_grammar(form, self._form(meant))
        if own >= 0 and (used := self._count(own)) > 1:
            least = min(_COMMONER * used**2, _MAX_COMMONER) * used
            margins = {m: min(log((self._count(m) + 1) / least), 0) for m in odds}
            odds = {m: min(odds[m], _SURE) + _STEEPNESS * margins[m] for m in odds}
        return _hopeful(odds)

    def _count(self, word: int) -> int:
        least = _LISTED_COUNT * (word in self.vocabulary.listed)
        return max(int(self.vocabulary.counts[word]), least)

    @cached_property
    def _scale(self) -> float:
        """A word's count times its rank."""
        return _ZIPF * self._size * max(int(self.vocabulary.counts.sum()), _MIN_TOKENS)

    def _prior(self, form: str, key: int) -> float:
        """By the spelling's own length and rarity. A short string lies near some word by chance."""
        length, size = log(min(len(form), MAX_LENGTH)), self._size
        if key < 0:
            prior = (
                _NEW
                + _LENGTH_WEIGHT * length
                + log(self.settings.typo_odds / Settings.typo_odds + 1e-30)
            )
            return prior + _RANK_WEIGHT * log(_NEW_RANK * size)
        trust, rarity = self.rows.trust, key + _EQUALLY_COMMON * size + 1
        # A row that shows a typo outweighs its rank, which is high for *teh*.
        rarity *= (_TYPO_RANK * size / rarity) ** (_ROW_OVER_RANK * trust)
        return _KEY + length + _UNTRUSTED_ROWS * (1 - trust) + _RANK_WEIGHT * log(rarity)

    def _by_sentences(self, word: str, key: int, odds: Odds, topic: Floats) -> Odds:
        """Favour whichever spelling suits the sentences better.

        :param topic: Their direction. Shape ``(width,)``.
        """
        known = list(odds)
        own, *fits = (unit(self.vocabulary.centred_rows[np.array([key, *known])]) @ topic).tolist()
        if key < 0:
            # A new word would suit them too, so a good fit only chooses among corrections.
            own = max([_NAME_FIT if is_capitalised(word) else _NEW_FIT, *fits])
        gains = np.clip(_SENTENCE_WEIGHT * (np.array(fits) - own), -_MAX_SENTENCE, _MAX_SENTENCE)
        return odds | {m: odds[m] + gain for m, gain in zip(known, gains.tolist(), strict=True)}

    def _followed(self, odds: Odds) -> Odds:
        """A word that is a misspelling itself gives way to its own correction."""
        if max(odds) < MOSTLY_RIGHT * self._size or sum(map(exp, odds.values())) <= 1:
            return odds
        merged: Odds = {}
        least = max(odds.values()) + _WORTH_FOLLOWING
        for meant, value in odds.items():
            if meant >= MOSTLY_RIGHT * self._size and value > least:
                meant = self._well_spelt(meant)
            merged[meant] = log(exp(merged[meant]) + exp(value)) if meant in merged else value
        return merged

    def _well_spelt(self, word: int) -> int:
        if word not in self._followed_to:
            better, probability = _likeliest(self.weigh(self._form(word), word))
            self._followed_to[word] = better if probability > _DOUBTFUL else word
        return self._followed_to[word]

    def _slips(self, word: str, form: str, key: int) -> Odds:
        """The words that it may be a slip for, with the odds of the slip alone."""
        ids, size = self.vocabulary.ids, len(self.vocabulary)
        limit = size if key < 0 else key // _RARER
        if key < 0 and cut_at_function_word(form, ids):
            return {}  # such a pair of words is likelier than any typo that it resembles
        odds = self.slips.find(form, limit, _MAX_COST)
        for plain in unstretched(word):
            if len(plain) > 1 and ids.get(plain, size) < limit:
                odds[ids[plain]] = _STRETCHED
        return odds

    def _weigh_stem(self, word: str) -> Odds:
        """Tables lack most words with an apostrophe, so judge what comes before it."""
        stem, tail = _cut_at_apostrophe(word)
        if not tail or (form := fold(stem)) in self.lexicon.ids:
            return {}
        return {m: v for m, v in self.weigh(stem, -1).items() if self._form(m)[-1] == form[-1]}

    def _by_capitals(self, word: str, key: int, meant: int) -> float:
        """A capital suggests a name."""
        lexicon, source = self.lexicon, self._written(meant)
        if key >= 0:
            is_name = not lexicon.is_cased or is_capitalised(lexicon.words[key])
            return _NAME_KEY if is_name or word.isupper() else _CAPITAL_KEY
        if is_capitalised(word[1:]) and not word.isupper():
            if word[:-1].isupper():
                return -inf  # an abbreviation's plural
            written = in_case_of(word, source, self.lang)
            if is_capitalised(written[1:]) and (written == source or written in lexicon.table):
                return 0  # as iPhoen has the capitals of iPhone
            if is_camel_case(word):
                return -inf
        return min(log(self.settings.name_odds) + _NAME_FOR_NAME * is_capitalised(source), 0)

    @cached_property
    def _size(self) -> int:
        return len(self.lexicon)

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self.lexicon)

    def _written(self, word: int) -> str:
        return self.vocabulary.words[word]

    def _form(self, word: int) -> str:
        return self.vocabulary.forms[word]


def _cut_at_apostrophe(word: str) -> tuple[str, str]:
    stem = word.replace("’", "'").partition("'")[0]
    return stem, word[len(stem) :]


def _hopeful(odds: Odds) -> Odds:
    return {meant: value for meant, value in odds.items() if value > _HOPELESS}


def _likeliest(odds: Odds) -> tuple[int, float]:
    if not odds:
        return -1, 0.0
    best = max(odds, key=odds.__getitem__)
    return best, exp(odds[best]) / (1 + sum(map(exp, odds.values())))
