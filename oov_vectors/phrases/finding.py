"""Spellings that stand for other words: phrases, hashtags, identifiers, emoji, run-on words."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from .._util.arrays import Bools, Floats, Ints
from ..retrieval.segmentation import cut_at_function_word, segment
from ..text.characters import is_alphabetic
from ..text.emoji import emoji_contrasts, emoji_words, is_emoji
from ..text.forms import MAX_LENGTH, fold
from ..text.splitting import (
    MAX_PHRASE_LENGTH,
    UNSPACED,
    is_camel_case,
    is_capitalised,
    spans_of_words,
    unstretched,
)
from ..vocabulary import Vocabulary

_NEGLIGIBLE = 0.1  # as the probability that a word is several
_SEPARATOR = re.compile(r"[\s_]+")
_URL = re.compile(r"(?:(https?)://(?:www\.)?|(www)\.)([^/\s]*)\S*", re.IGNORECASE)
_TAG = re.compile(r"([#@])(\w[^\s@]*)")
_PUNCTUATION = ',;:.!?()[]"“”'  # which running text attaches to a word
# Beside its words' 1. What a mention or an address is matters more than what it says.
_MARKER_WEIGHTS = {"#": 0.3, "@": 1.5, "http": 2.0, "https": 2.0, "www": 2.0}


class Phrase(NamedTuple):
    """The words that a spelling stands for, with the given probability.

    :param marker: The word that shows its kind, such as ``#``, and that word's weight.
    :param contrasts: Pairs of known words: it means the first of each, and not the second.
    """

    text: str
    words: list[str]
    probability: float = 1.0
    marker: tuple[str, float] | None = None
    contrasts: Sequence[tuple[str, str]] = ()


def separate_words(text: str) -> list[str]:
    """Those that spaces or underscores set apart, without the punctuation around them."""
    return [word for chunk in _SEPARATOR.split(text) if (word := chunk.strip(_PUNCTUATION))]


class Splitter(NamedTuple):
    """:param own_id: The word whose row must stay out of sight, or -1."""

    vocabulary: Vocabulary
    lang: str
    own_id: int = -1

    def marked(self, words: list[str], own_ids: Ints, is_new: Bools) -> dict[int, Phrase]:
        """By place, the new words whose spelling shows them to be phrases."""
        found = {}
        for place, own in compress(enumerate(own_ids.tolist()), is_new.tolist()):
            reader, text = self if own < 0 else self._replace(own_id=own), words[place]
            phrase = None if text.isalpha() and text.islower() else reader._by_marks(text)
            if (phrase := phrase or reader._by_letters(text)) and phrase.words:
                found[place] = phrase
        return found

    def unmarked(self, words: list[str], own_ids: Ints, probabilities: Floats) -> dict[int, Phrase]:
        """By place, the words that may be run together, and fall into known ones."""
        found: dict[int, Phrase] = {}
        for place in (probabilities > _NEGLIGIBLE).nonzero()[0].tolist():
            if len(text := words[place]) <= MAX_LENGTH:
                parts, ids, _ = segment(fold(text), self.vocabulary.ids, int(own_ids[place]))
                # Halfway between a word and its parts lies neither, so the odds are squared.
                yes, no = probabilities[place] ** 2, (1 - probabilities[place]) ** 2
                if len(ids) > 1 and -1 not in ids:
                    found[place] = Phrase(text, parts, yes / (yes + no))
        return found

    def has_term(self, words: list[str]) -> bool:
        return any(map(self._is_term, words))

    def _words_in(self, text: str) -> list[str]:
        words: list[str] = []
        for chunk in _SEPARATOR.split(text):
            known = next(filter(self._has, (chunk, chunk.strip(_PUNCTUATION))), None)
            words += [known] if known else self._cut(chunk)
        return words

    def _by_marks(self, text: str) -> Phrase | None:
        """A hyphen is no mark, unless it frees a term: a table has such keys to learn from."""
        if url := _URL.fullmatch(text):
            return Phrase(text, self._cut(url[3]), marker=self._marker(url[1] or url[2]))
        if tag := _TAG.fullmatch(text):
            words = [word for part in self._cut(tag[2]) for word in self._segmented(part)]
            return Phrase(text, words, marker=self._marker(tag[1]))
        has_emoji = not text.isascii() and any(map(is_emoji, text))
        if "@" in text and " " not in text:
            return None
        if not (has_emoji or _SEPARATOR.search(text) or is_camel_case(text)):
            if text.isalnum() or not self.vocabulary.terms:
                return None
            words = self._cut(text)
            return Phrase(text, words) if self.has_term(words) else None
        words = self._words_in(text)
        pairs = emoji_contrasts(text) if has_emoji and self.lang == "en" else []
        contrasts = [pair for pair in pairs if pair[0] in words and self._has(pair[1])]
        return Phrase(text, words, contrasts=contrasts)

    def _by_letters(self, text: str) -> Phrase | None:
        if len(text) > MAX_LENGTH:
            return None
        form, lexicon = fold(text), self.vocabulary.lexicon
        # Such a word has words for parts, which only a table of its own language teaches a model.
        if not text.isascii() and UNSPACED.search(text) and not lexicon.is_unspaced:
            parts = segment(form, self.vocabulary.ids, self.own_id).parts
            return Phrase(text, list(filter(self._has, parts)))
        pair = cut_at_function_word(form, lexicon.ids)
        is_pair = pair and is_alphabetic(form) and not is_capitalised(text)
        return Phrase(text, pair) if is_pair else None

    def _cut(self, chunk: str) -> list[str]:
        """Cut at punctuation, numbers and capitals, but not within a term such as *NF-kappaB*."""
        spans, words, end = spans_of_words(chunk) * (len(chunk) <= MAX_PHRASE_LENGTH), [], 0
        for number, (start, stop) in enumerate(spans):
            if start >= end:
                stops = (later for _, later in spans[:number:-1] if later - start <= MAX_LENGTH)
                end = next((later for later in stops if self._is_term(chunk[start:later])), stop)
                word = chunk[start:end]
                words += self._named(word) if is_emoji(word[0]) else [word]
        return words

    def _segmented(self, part: str) -> list[str]:
        """A hashtag's words need no mark between them, and are often stretched."""
        ids = self.vocabulary.ids
        if part.isdigit() or self._is_term(part):
            return [part]
        if plain := [form for form in unstretched(part) if len(form) > 1 and self._has(form)]:
            return [min(plain, key=ids.__getitem__)]
        pieces = segment(fold(part), ids, self.own_id).parts
        return pieces if len(pieces) > 1 else [part]

    def _named(self, symbols: str) -> list[str]:
        """The symbols that have rows and, in an English table, the words of their names."""
        names = emoji_words(symbols) if self.lang == "en" else []
        return list(filter(self._has, [*dict.fromkeys(symbols), *names]))

    def _marker(self, text: str) -> tuple[str, float] | None:
        return (text, _MARKER_WEIGHTS[text.lower()]) if self._has(text) else None

    def _has(self, word: str) -> bool:
        return self.vocabulary.ids.get(fold(word), self.own_id) != self.own_id

    def _is_term(self, word: str) -> bool:
        return self.vocabulary.term_id(word) >= 0
