"""Spellings that stand for other words: phrases, hashtags, identifiers, emoji, stretched words."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._util.arrays import Floats
from ...queries import Queries
from ...retrieval.segmentation import cut_at_function_word, segment
from ...tables.lexicon import Lexicon
from ...text.characters import is_alphabetic
from ...text.emoji import emoji_contrasts, emoji_words, is_emoji
from ...text.forms import fold
from ...text.spellings import MAX_LENGTH
from ...text.splitting import (
    MAX_PHRASE_LENGTH,
    UNSPACED,
    is_camel_case,
    is_capitalised,
    split_at_changes,
    unstretched,
)

_SEPARATOR = re.compile(r"[\s_]+")
_URL = re.compile(r"(?:(https?)://(?:www\.)?|(www)\.)([^/\s]*)\S*", re.IGNORECASE)
_TAG = re.compile(r"([#@])(\w[^\s@]*)")
# Beside its words' 1. What a mention or an address is matters more than what it says.
_MARKER_WEIGHTS = {"#": 0.3, "@": 1.5, "http": 2.0, "https": 2.0, "www": 2.0}


class Phrase(NamedTuple):
    """The words that a spelling stands for, with the given probability.

    :param marker: The word that shows its kind, such as ``#``, and that word's weight.
    :param contrasts: Pairs of known words: it means the first of each, and not the second.
    """

    words: list[str]
    probability: float = 1.0
    is_correction: bool = False
    marker: tuple[str, float] | None = None
    contrasts: Sequence[tuple[str, str]] = ()


def find_phrases(
    queries: Queries, lexicon: Lexicon, joined: Floats | None = None
) -> dict[int, Phrase]:
    """By position, the queries that stand for other words.

    :param joined: The probability that each is words run together with nothing to show it.
    """
    phrases, any_word = {}, _Reader(lexicon, -1, queries.lang)
    chances = [0.0] * len(queries) if joined is None else joined.tolist()
    asked = zip(queries.words, queries.own_ids.tolist(), chances, strict=True)
    for position, (word, own, chance) in enumerate(asked):
        if len(word) > MAX_PHRASE_LENGTH:
            continue
        reader = any_word if own < 0 else _Reader(lexicon, own, queries.lang)
        phrase = reader.marked(word)
        if queries.correct_typos and not queries.correct:
            phrase = phrase or reader.stretched(word)
        phrase = phrase or reader.unmarked(word, chance)
        if phrase and phrase.words:
            phrases[position] = phrase
    return phrases


def stretched_word(word: str, own_id: int, lexicon: Lexicon) -> int:
    """The id of the commonest word that this one stretches, or -1."""
    if not (spellings := unstretched(word)):
        return -1
    plain = (lexicon.ids.get(spelling, -1) for spelling in spellings if len(spelling) > 1)
    return min((found for found in plain if found not in (-1, own_id)), default=-1)


class _Reader(NamedTuple):
    """:param own_id: The word whose row must stay out of sight, or -1."""

    lexicon: Lexicon
    own_id: int
    lang: str | None

    def marked(self, word: str) -> Phrase | None:
        """A hyphen is no mark: models learn from a table's many hyphenated keys."""
        if word.isalpha() and word.islower():
            return None
        if url := _URL.fullmatch(word):
            return Phrase(split_at_changes(url[3]), marker=self._marker(url[1] or url[2]))
        if tag := _TAG.fullmatch(word):
            return Phrase(self._words_in(tag[2], self._cut), marker=self._marker(tag[1]))
        has_emoji = not word.isascii() and any(map(is_emoji, word))
        if "@" in word or not (has_emoji or _SEPARATOR.search(word) or is_camel_case(word)):
            return None
        chunks = filter(None, _SEPARATOR.split(word))
        words = [w for c in chunks for w in ([c] if self._has(c) else self._words_in(c))]
        pairs = emoji_contrasts(word) if has_emoji and self.lang == "en" else []
        return Phrase(words, contrasts=[p for p in pairs if p[0] in words and self._has(p[1])])

    def stretched(self, word: str) -> Phrase | None:
        plain = stretched_word(word, self.own_id, self.lexicon)
        return None if plain < 0 else Phrase([self.lexicon.words[plain]], is_correction=True)

    def unmarked(self, word: str, probability: float) -> Phrase | None:
        if len(word) > MAX_LENGTH:
            return None
        form = fold(word)
        # Such a word has words for parts, which only a table of its own language teaches a model.
        if not word.isascii() and UNSPACED.search(word) and not self.lexicon.is_unspaced:
            return Phrase(list(filter(self._has, segment(form, self.lexicon, self.own_id).parts)))
        # Such a pair is likelier than any typo that it resembles.
        pair = cut_at_function_word(form, self.lexicon.ids)
        if pair and is_alphabetic(form) and not is_capitalised(word):
            return Phrase(pair)
        if probability and -1 not in (split := segment(form, self.lexicon, self.own_id)).ids:
            return Phrase(split.parts, probability)
        return None

    def _has(self, word: str) -> bool:
        return self.lexicon.ids.get(fold(word), self.own_id) != self.own_id

    def _marker(self, text: str) -> tuple[str, float] | None:
        return (text, _MARKER_WEIGHTS[text.lower()]) if self._has(text) else None

    def _words_in(
        self, chunk: str, cut: Callable[[str], list[str]] = lambda part: [part]
    ) -> list[str]:
        parts = split_at_changes(chunk)
        return [w for part in parts for w in (self._named if is_emoji(part[0]) else cut)(part)]

    def _cut(self, part: str) -> list[str]:
        if part.isdigit():
            return [part]
        if (plain := stretched_word(part, self.own_id, self.lexicon)) >= 0:
            return [self.lexicon.forms[plain]]
        pieces = segment(fold(part), self.lexicon, self.own_id).parts
        return pieces if len(pieces) > 1 else [part]

    def _named(self, symbols: str) -> list[str]:
        """The symbols that have rows and, in an English table, the words of their names."""
        names = emoji_words(symbols) if self.lang == "en" else []
        return list(filter(self._has, [*dict.fromkeys(symbols), *names]))
