"""Terms that stand in a text as several tokens, as *NF-kappaB* and *heart failure* do."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from .._util.arrays import Ints
from ..text.forms import caseless
from ..text.splitting import UNSPACED
from ..vocabulary import Terms

_ATOM = re.compile(rf"(?:(?!{UNSPACED.pattern})[^\W_])+|[^\s_]")
_CACHED_TOKENS = 50_000


class TermFinder:
    """Matches runs of letters and single marks, so that it suits any tokeniser."""

    def __init__(self, terms: Terms) -> None:
        split = ((_ATOM.findall(form.lower()), n) for n, form in enumerate(terms.forms))
        longer = [(atoms, number) for atoms, number in split if len(atoms) > 1]
        self._words = {" ".join(atoms): terms.words[number] for atoms, number in reversed(longer)}
        self._starts = {s for atoms, _ in longer for s in accumulate(atoms, "{} {}".format)}

    def spans(
        self, spellings: Sequence[str], tokens: Ints, texts: Ints
    ) -> Iterator[tuple[int, int, str]]:
        """Each term's first token, the one after its last, and its word. The longest wins.

        :param tokens: Each one's place among the spellings. Shape ``(n_tokens,)``, like the next.
        :param texts: Each one's text, which no term leaves.
        """
        if not self._words:
            return
        by_spelling, starts, end = list(map(_key, spellings)), self._starts, 0
        keys, owners = list(map(by_spelling.__getitem__, tokens.tolist())), texts.tolist()
        for start in [n for n, (a, b) in enumerate(pairwise(keys)) if f"{a} {b}" in starts]:
            key, longest = keys[start], None
            for last in range(start + 1, len(keys)):
                if owners[last] != owners[start] or (key := f"{key} {keys[last]}") not in starts:
                    break
                longest = (start, last + 1, self._words[key]) if key in self._words else longest
            if longest and start >= end:
                end = longest[1]
                yield longest

    def joined(self, tokens: Sequence[str]) -> list[str]:
        """The tokens, with each term as one."""
        words, places = list(tokens), np.arange(len(tokens))
        for start, stop, word in reversed(list(self.spans(tokens, places, places * 0))):
            words[start:stop] = [word]
        return words


@lru_cache(_CACHED_TOKENS)
def _key(token: str) -> str:
    return " ".join(_ATOM.findall(caseless(token)))
