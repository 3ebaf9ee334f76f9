"""A corpus as short passages of raw text, and the words in it that cost the most tokens."""

import random
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from ..._util.limits import DEFAULT_MIN_COUNT
from ...tables.transformers import is_wordpiece, token_ids
from ...text.forms import is_encodable
from .vocabulary import normalised, screen

_WORDS_PER_PASSAGE = 50
_MAX_PASSAGES = 200_000
_HELD_OUT_EVERY = 10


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
