"""A noisy channel: each word that could have been meant, against the spelling as it stands."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from math import exp, inf, log
from typing import NamedTuple, TypeAlias

import numpy as np

from .._util.arrays import Floats, unit
from ..models.rules.settings import Priors
from ..queries import Suspects
from ..retrieval.relatives import RelativeIndex, index_deletions
from ..retrieval.segmentation import cut_at_function_word
from ..tables.lexicon import Lexicon
from ..text.cases import in_case_of
from ..text.forms import fold
from ..text.spellings import MAX_LENGTH
from ..text.splitting import MAX_PHRASE_LENGTH, is_camel_case, is_capitalised, is_word, unstretched
from .endings import Endings
from .rows import RowEvidence
from .slips import Slips
from .usage import Usage

Odds: TypeAlias = dict[int, float]
"""The log-odds of each word that a spelling may misspell, against the spelling itself.

The ids are the lexicon's, and then those of ``Usage.words``.
"""
# From some of the words' positions. Few words need either, and both take time.
SuspectsOf: TypeAlias = Callable[[list[int]], Suspects]
TopicsOf: TypeAlias = Callable[[list[int]], Floats]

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


class Correction(NamedTuple):
    """A spelling's likeliest correction.

    :param word: In the writer's case; None unless it is more likely than not.
    :param id: That word's lexicon id, or -1.
    :param probability: That it is the word that was meant.
    :param odds: The log-odds that the spelling is a typo for any word.
    """

    word: str | None
    id: int
    probability: float
    odds: float


@dataclass(frozen=True, eq=False)
class Speller:
    """Takes a word as the table would write it, and as ``key`` the id of its row, or -1.

    :param index: The model's, if it has one to spare the speller building its own.
    """

    lexicon: Lexicon
    index: RelativeIndex | None
    usage: Usage
    priors: Priors
    lang: str
    _followed_to: dict[int, int] = field(default_factory=dict, init=False)

    @cached_property
    def slips(self) -> Slips:
        forms = self.lexicon.ids.words
        deletions = self.index.deletions if self.index else index_deletions(forms[:_INDEXED_WORDS])
        return Slips(forms, deletions)

    @cached_property
    def rows(self) -> RowEvidence:
        return RowEvidence(self.lexicon, self.slips)

    def is_meant(self, form: str) -> bool:
        """Whether it is listed, or known words that an apostrophe joins, as *we'd* is."""
        if form in self.usage.listed:
            return True
        if "'" not in form and "’" not in form:
            return False
        (head, tail), ids = _cut_at_apostrophe(form), self.lexicon.ids
        if form not in ids and tail[2:] and head + tail[1] + tail[0] + tail[2:] in ids:
            return False  # it came a letter early, as in did'nt
        return all(part in ids for part in form.replace("’", "'").split("'") if part)

    def weigh_all(
        self, words: list[str], keys: list[int], suspects_of: SuspectsOf, topics_of: TopicsOf | None
    ) -> dict[int, Odds]:
        """By position, for the words that may be typos."""
        least = ALWAYS_RIGHT * self._size
        rare = (n for n, key in enumerate(keys) if not 0 <= key < least)
        found = {n: odds for n in rare if (odds := self.weigh(words[n], keys[n]))}
        if new := [n for n in found if keys[n] < 0]:
            for n, suspects in zip(new, map(dict, suspects_of(new).tolist()), strict=True):
                found[n] = {m: v + suspects.get(m, 0) for m, v in found[n].items()}
        if topics_of and found:
            for n, topic in zip(found, unit(topics_of(list(found))), strict=True):
                if topic.any():
                    found[n] = self._by_sentences(words[n], keys[n], found[n], topic)
        return {n: self._followed(odds) for n, odds in found.items()}

    def weigh(self, word: str, key: int) -> Odds:
        """By all the evidence but the sentences. Hopeless words are left out."""
        form, size, usage = fold(word), self._size, self.usage
        if len(form) > MAX_PHRASE_LENGTH or not is_word(form) or self.is_meant(form):
            return {}
        if not (slips := self._slips(word, form, key)):
            return {} if form.isalnum() else self._weigh_stem(word)
        prior, offset, odds = self._prior(form, key), _EQUALLY_COMMON * size + 1, {}
        least = _HOPELESS - _MAX_ROW * (key >= 0)  # the rows of the others need no reading
        for meant, value in slips.items():
            rank = min(meant, size, usage.rank(self._form(meant))) if usage.counts else meant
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
        return self.by_usage(form, odds)

    def by_usage(self, form: str, odds: Odds) -> Odds:
        if form in self.usage.counts:
            odds = {m: self.usage.overrule(odds[m], form, self._form(m)) for m in odds}
        return _hopeful(odds)

    def conclude(self, word: str, odds: Odds) -> Correction:
        meant, probability = _likeliest(odds)
        total = log(sum(map(exp, odds.values())) + 1e-30)
        if probability <= 0.5:
            return Correction(None, -1, probability, total)
        source, tail = self._written(meant), ""
        if not _cut_at_apostrophe(source)[1]:
            word, tail = _cut_at_apostrophe(word)
        written = in_case_of(word, source, self.lang) + tail
        return Correction(written, meant if meant < self._size else -1, probability, total)

    def _prior(self, form: str, key: int) -> float:
        """By the spelling's own length and rarity. A short string lies near some word by chance."""
        length, size = log(min(len(form), MAX_LENGTH)), self._size
        if key < 0:
            prior = _NEW + _LENGTH_WEIGHT * length + log(self.priors.typo_odds + 1e-30)
            return prior + _RANK_WEIGHT * log(_NEW_RANK * size)
        trust, rarity = self.rows.trust, key + _EQUALLY_COMMON * size + 1
        # A row that shows a typo outweighs its rank, which is high for *teh*.
        rarity *= (_TYPO_RANK * size / rarity) ** (_ROW_OVER_RANK * trust)
        return _KEY + length + _UNTRUSTED_ROWS * (1 - trust) + _RANK_WEIGHT * log(rarity)

    def _by_sentences(self, word: str, key: int, odds: Odds, topic: Floats) -> Odds:
        """Favour whichever spelling suits the sentences better.

        :param topic: Their direction. Shape ``(width,)``.
        """
        known = [meant for meant in odds if meant < self._size]
        own, *fits = (unit(self.lexicon.centred(np.array([key, *known]))) @ topic).tolist()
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
            key = word if word < self._size else -1
            better, probability = _likeliest(self.weigh(self._form(word), key))
            self._followed_to[word] = better if probability > _DOUBTFUL else word
        return self._followed_to[word]

    def _slips(self, word: str, form: str, key: int) -> Odds:
        """The words that it may be a slip for, with the odds of the slip alone."""
        ids, size, usage = self.lexicon.ids, self._size, self.usage
        limit = size if key < 0 else key // _RARER
        if key < 0 and cut_at_function_word(form, ids):
            return {}  # such a pair of words is likelier than any typo that it resembles
        odds = self.slips.find(form, limit, _MAX_COST)
        if usage.forms:
            learnt = usage.slips.find(form, len(usage.forms), _MAX_COST)
            odds |= {size + meant: value for meant, value in learnt.items()}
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
        return min(log(self.priors.name_odds) + _NAME_FOR_NAME * is_capitalised(source), 0)

    @cached_property
    def _size(self) -> int:
        return len(self.lexicon)

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self.lexicon)

    def _written(self, word: int) -> str:
        size = self._size
        return self.lexicon.words[word] if word < size else self.usage.words[word - size]

    def _form(self, word: int) -> str:
        size = self._size
        return self.lexicon.forms[word] if word < size else self.usage.forms[word - size]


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
