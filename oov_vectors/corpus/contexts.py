"""Sentences as windows of known words around the word that they are evidence for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Self, TypeAlias

import numpy as np

from .._util.arrays import Bools, Ints, boundaries, expand
from ..tables.lexicon import Lexicon
from ..text.forms import fold, normal_form
from ..text.splitting import with_hashtags
from ..text.tokens import tokeniser

Sentence: TypeAlias = str | Sequence[str]
WordContexts: TypeAlias = Iterable[Iterable[Sentence]] | None

REACH = 25
"""Tokens kept on either side of the word."""
OFFSETS = np.r_[-REACH:0, 1 : REACH + 1]
"""Each slot's signed distance from the word."""
_TOKENS_AT_A_TIME = 20_000


@dataclass(frozen=True, eq=False)
class Contexts:
    """Some words' sentences, word after word.

    :param counts: Sentences per word. Shape ``(n_words,)``.
    :param windows: Lexicon ids at :data:`OFFSETS`; -1 for an unknown token, the word itself or
        nothing. Shape ``(n_sentences, 2 * REACH)``.
    :param located: False where the word was not found, so that the slots mean nothing.
        Shape ``(n_sentences,)``.
    """

    counts: Ints
    windows: Ints
    located: Bools

    @classmethod
    def none(cls, n_words: int) -> Self:
        return cls(np.zeros(n_words, int), np.empty((0, 2 * REACH), np.int32), np.empty(0, bool))

    @classmethod
    def of(
        cls,
        words: Sequence[str],
        sentences: Sequence[Sequence[Sequence[str]]],
        *,
        ids: Mapping[str, int],
        respell: Callable[[str], str] = str,
    ) -> Self:
        """Find each word in its sentences, and look the other tokens up in ``ids``.

        :param respell: Gives a second chance to a token that is not there.
        """
        counts = np.array([len(group) for group in sentences], int)
        windows = np.full((counts.sum(), 2 * REACH), -1, np.int32)
        located = np.zeros(len(windows), bool)
        pairs = ((fold(w), s) for w, group in zip(words, sentences, strict=True) for s in group)
        for number, (form, tokens) in enumerate(pairs):
            forms = _join_occurrences([fold(t) for t in tokens if not t.isspace()], form)
            forms = [f if f.isascii() or f == form or f in ids else respell(f) for f in forms]
            if form in forms:
                place = forms.index(form)
                first_slot = max(REACH - place, 0)
                near = forms[max(place - REACH, 0) : place] + forms[place + 1 : place + REACH + 1]
                located[number] = True
            else:
                first_slot, near = 0, [other for other in forms if other in ids][: 2 * REACH]
            found = [-1 if other == form else ids.get(other, -1) for other in near]
            windows[number, first_slot : first_slot + len(found)] = found
        return cls(counts, windows, located)

    @classmethod
    def around(cls, ids: Ints, sentences: Ints, places: Ints, counts: Ints) -> Self:
        """The contexts of a text's tokens, with the arguments of :func:`windows_at`."""
        return cls(counts, windows_at(ids, sentences, places), np.ones(len(places), bool))

    @property
    def owners(self) -> Ints:
        """The word that each sentence belongs to. Shape ``(n_sentences,)``."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @property
    def informative(self) -> Bools:
        """True for sentences with a known word. Shape ``(n_sentences,)``."""
        return np.asarray((self.windows >= 0).any(1))

    def select(self, words: Ints, at_most: Ints | int | None = None) -> Self:
        """These words' contexts, or the first few of each."""
        if not len(self.windows):
            return type(self)(self.counts[words], self.windows, self.located)
        counts = self.counts[words] if at_most is None else np.minimum(self.counts[words], at_most)
        members, places = expand(counts)
        chosen = boundaries(self.counts)[words][members] + places
        return type(self)(counts, self.windows[chosen], self.located[chosen])

    def without_empty(self) -> Self:
        if not len(self.windows):
            return self
        keep = self.informative
        counts = np.bincount(self.owners[keep], minlength=len(self.counts))
        return type(self)(counts, self.windows[keep], self.located[keep])


class Sentences:
    """Each word's sentences as they were given. One is tokenised when first needed, and once."""

    def __init__(
        self, words: list[str], sentences: list[list[Sentence]], lexicon: Lexicon, lang: str
    ) -> None:
        self._words, self._sentences, self._lexicon, self._lang = words, sentences, lexicon, lang
        self._tokens: dict[str, list[str]] = {}

    def select(self, words: Ints) -> Contexts:
        """The contexts of the words at these positions."""
        chosen, lexicon = words.tolist(), self._lexicon
        sentences = [list(map(self._tokenised, self._sentences[n])) for n in chosen]
        asked = [self._words[n] for n in chosen]
        return Contexts.of(asked, sentences, ids=lexicon.ids, respell=lexicon.orthography.respell)

    def informative_texts(self, word: int) -> list[str]:
        """Those of one word's sentences that a model reads."""
        read = compress(self._sentences[word], self.select(np.array([word])).informative)
        return [sentence if isinstance(sentence, str) else " ".join(sentence) for sentence in read]

    def _tokenised(self, sentence: Sentence) -> Sequence[str]:
        if isinstance(sentence, str) and sentence not in self._tokens:
            self._tokens[sentence] = tokeniser(self._lang).tokens(sentence)
        return self._tokens[sentence] if isinstance(sentence, str) else sentence


Given: TypeAlias = Contexts | Sentences


def windows_at(ids: Ints, sentences: Ints, places: Ints) -> Ints:
    """The :attr:`Contexts.windows` of some of a text's tokens.

    :param ids: Each token's lexicon id, or -1. Shape ``(n_tokens,)``, like the next.
    :param sentences: Each token's sentence, in ascending order.
    """
    near = places[:, None] + OFFSETS
    inside = near.clip(0, len(ids) - 1)
    is_read = (near == inside) & (sentences[inside] == sentences[places, None])
    windows = ids[inside]
    return np.where(is_read & (windows != ids[places, None]), windows, -1).astype(np.int32)


def text_batches(texts: Iterable[Sentence], lang: str) -> Iterator[list[list[list[str]]]]:
    """Some texts at a time, each as its sentences' tokens."""
    batch, n_tokens = [], 0
    for text in texts:
        sentences = _sentences(text, lang) if isinstance(text, str) else [text]
        batch.append([[token for token in own if not token.isspace()] for own in sentences])
        if (n_tokens := n_tokens + sum(map(len, batch[-1]))) >= _TOKENS_AT_A_TIME:
            yield batch
            batch, n_tokens = [], 0
    if batch:
        yield batch


def _sentences(text: str, lang: str) -> Iterable[list[str]]:
    """The same tokens for either normal form, and each hashtag as one."""
    cutter, text = tokeniser(lang), normal_form("NFC", text)
    if "#" not in text:
        return cutter.sentences(text)
    chunks = (cutter.tokens(chunk) for chunk in text.split() if "#" in chunk)
    attached = {token for chunk in chunks for before, token in pairwise(chunk) if before == "#"}
    return (with_hashtags(sentence, attached) for sentence in cutter.sentences(text))


def _join_occurrences(forms: list[str], word: str) -> list[str]:
    """Make one token of the word if it is not there whole, but cut up, as at a hyphen."""
    letters = "".join(word.split())
    if word in forms or letters not in "".join(forms):
        return forms
    joined, start = [], 0
    while start < len(forms):
        text, stop = forms[start], start + 1
        while text != letters and letters.startswith(text) and stop < len(forms):
            text, stop = text + forms[stop], stop + 1
        joined.append(word if text == letters else forms[start])
        start = stop if text == letters else start + 1
    return joined
