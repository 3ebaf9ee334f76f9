"""The text that new tokens are chosen from and learn on: passages, and snippets around a word."""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any, NamedTuple

from ..._util.limits import DEFAULT_MIN_COUNT
from ...tables.transformers import is_wordpiece, token_ids
from ...text.forms import is_encodable
from .vocabulary import extended_copy, normalised, screen

_WORDS_PER_PASSAGE = 50
_MAX_PASSAGES = 200_000
_HELD_OUT_EVERY = 10
_REACH = 6  # tokens kept on either side of a word
_SNIPPETS_PER_WORD = 16
_N_COMMON_WORDS = 500
_PASSAGES_AT_A_TIME = 1000


def sample_passages(sentences: Iterable[list[str]]) -> list[str]:
    """The text in one pass: all of it, or a uniform sample where memory would not hold it."""
    rng, kept = random.Random(0), list[str]()
    passages = (
        " ".join(sentence[start : start + _WORDS_PER_PASSAGE])
        for sentence in sentences
        for start in range(0, len(sentence), _WORDS_PER_PASSAGE)
    )
    for n_seen, passage in enumerate(filter(is_encodable, passages), 1):
        if n_seen <= _MAX_PASSAGES:
            kept.append(passage)
        elif (slot := rng.randrange(n_seen)) < _MAX_PASSAGES:
            kept[slot] = passage
    return kept


def hold_out(passages: list[str]) -> tuple[list[str], list[str]]:
    """Passages to train on, and others to measure on. No text is in both."""
    training = list(dict.fromkeys(passages))
    tenth = slice(_HELD_OUT_EVERY - 1, None, _HELD_OUT_EVERY)
    held_out = training[tenth]
    del training[tenth]
    return training, held_out


def costliest_words(tokenizer: Any, passages: list[str], n_words: int) -> list[str]:
    """The repeated words whose tokens would save the most, best first."""
    counts = _word_counts(tokenizer, passages)
    words = [word for word, count in counts.items() if count >= DEFAULT_MIN_COUNT]
    savings = {
        word: counts[word] * (len(ids) - 1)
        for word, ids in zip(words, token_ids(tokenizer, words), strict=True)
        if len(ids) > 1 and tokenizer.unk_token_id not in ids
    }
    ranked = sorted(savings, key=lambda word: (-savings[word], word))
    chosen: list[str] = []
    batch_size = max(2 * n_words, 1000)  # screening copies the tokenizer, so do it seldom
    for start in range(0, len(ranked), batch_size):
        chosen += screen(tokenizer, ranked[start : start + batch_size])[0]
        if len(chosen) >= n_words:
            break
    return chosen[:n_words]


def _word_counts(tokenizer: Any, passages: list[str]) -> Counter[str]:
    """How often each word stands where a token would match it, under its commonest spelling."""
    needs_space = not is_wordpiece(tokenizer)
    spellings: Counter[str] = Counter()
    for chunk, count in Counter(chunk for text in passages for chunk in text.split()).items():
        for word in _words_in(chunk, only_first=needs_space):
            spellings[word] += count
    commonest: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for word, count in spellings.most_common():
        counts[commonest.setdefault(normalised(tokenizer, word), word)] += count
    return counts


def _words_in(chunk: str, *, only_first: bool) -> Iterator[str]:
    """Runs of letters, marks and digits, other than bare numbers."""
    for _, characters in groupby(chunk, lambda c: unicodedata.category(c)[0] in "LMN"):
        run = "".join(characters)
        if any(map(str.isalpha, run)):
            yield run
        if only_first:
            return


class Snippet(NamedTuple):
    """The ids of a word's pieces and of its neighbours, all from the old vocabulary."""

    before: list[int]
    pieces: list[int]
    after: list[int]

    def cut(self, n_before: int, n_after: int) -> "Snippet":
        start = max(len(self.before) - n_before, 0)
        return Snippet(self.before[start:], self.pieces, self.after[:n_after])


class Snippets:
    """Finds or makes up text around some words. The same calls give the same snippets.

    :ivar pieces: Each word's ids in the old vocabulary.
    """

    def __init__(self, tokenizer: Any, words: list[str]) -> None:
        self.words, self.pieces = words, token_ids(tokenizer, words)
        self._tokenizer = tokenizer
        self._rng = random.Random(0)
        self._common = list(islice(_whole_words(tokenizer), _N_COMMON_WORDS))
        self._common = self._common or list(range(len(tokenizer)))
        self._zipf = [1 / rank for rank in range(2, len(self._common) + 2)]

    def invent(self, word: int) -> Snippet:
        """A word among the vocabulary's common ones, and so in the model's own language."""
        neighbours = self._rng.choices(self._common, self._zipf, k=2 * _REACH)
        return Snippet(neighbours[:_REACH], self.pieces[word], neighbours[_REACH:])

    def find(self, passages: list[str]) -> tuple[int, int, list[list[Snippet]]]:
        """The text's tokens before and after, and a sample of each new word's occurrences."""
        first_id = len(self._tokenizer)
        found: list[list[Snippet]] = [[] for _ in self.pieces]
        counts, n_tokens = [0] * len(found), 0

        def in_pieces(ids: list[int]) -> list[int]:
            return [p for n in ids for p in (self.pieces[n - first_id] if n >= first_id else [n])]

        for ids in self._encoded(passages):
            n_tokens += len(ids)
            for place, word in ((p, n - first_id) for p, n in enumerate(ids) if n >= first_id):
                counts[word] += 1
                slot = self._rng.randrange(counts[word])
                if slot < _SNIPPETS_PER_WORD:  # a shuffled reservoir
                    before = in_pieces(ids[max(place - _REACH, 0) : place])
                    after = in_pieces(ids[place + 1 : place + 1 + _REACH])
                    if len(found[word]) == _SNIPPETS_PER_WORD:
                        del found[word][slot]
                    snippet = Snippet(before, self.pieces[word], after).cut(_REACH, _REACH)
                    found[word].insert(slot, snippet)
        n_saved = sum(n * (len(ids) - 1) for n, ids in zip(counts, self.pieces, strict=True))
        return n_tokens + n_saved, n_tokens, found

    def _encoded(self, passages: list[str]) -> Iterator[list[int]]:
        tokenizer = extended_copy(self._tokenizer, self.words)
        for start in range(0, len(passages), _PASSAGES_AT_A_TIME):
            texts = passages[start : start + _PASSAGES_AT_A_TIME]
            yield from tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]


def _whole_words(tokenizer: Any) -> Iterator[int]:
    """Tokens that are words. Past single characters, a vocabulary has the common ones first."""
    for number in range(len(tokenizer)):
        text = tokenizer.decode([number]).strip()
        is_word = len(text) > 1 and text[0].isalpha()
        if is_word and token_ids(tokenizer, [text]) == [[number]]:
            yield number
