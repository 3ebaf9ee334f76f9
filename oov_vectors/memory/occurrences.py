"""Where words stand in a corpus, be they one token or several."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from .._util.arrays import Ints
from ..corpus.parts import Part
from ..errors import OovVectorsError
from ..text.emoji import is_emoji
from ..text.forms import caseless
from ..text.spellings import MAX_LENGTH
from ..text.tokens import tokeniser

Phrases: TypeAlias = dict[tuple[str, ...], str]
"""Listed terms of several tokens, by those tokens' caseless forms."""


class Occurrences(NamedTuple):
    """A part's tokens, followed by its compounds and its listed phrases.

    :param ids: Each one's place in ``words``. Shape ``(n_occurrences,)``, like the next two.
    :param starts: Its first token.
    :param stops: The token after its last.
    """

    words: list[str]
    ids: Ints
    starts: Ints
    stops: Ints

    @classmethod
    def of(cls, part: Part, phrases: Phrases) -> Self:
        numbers = {word: number for number, word in enumerate(part.words)} if phrases else {}
        compounds = set(map(tuple, part.compounds.tolist())) if phrases else set()
        listed = [
            (numbers.setdefault(term, len(numbers)), start, stop)
            for term, start, stop in _find(part, phrases)
            if (start, stop) not in compounds
        ]
        places = np.arange(len(part.ids))
        tokens = np.c_[part.ids, places, places + 1]
        spans = np.c_[part.compound_ids, part.compounds], np.array(listed, int).reshape(-1, 3)
        return cls(list(numbers) or part.words, *np.concatenate([tokens, *spans]).T)


def may_be_term(spelling: str) -> bool:
    """Not a number or punctuation, nor so long that it may be a sentence without spaces."""
    has_sense = any(map(str.isalpha, spelling)) or any(map(is_emoji, spelling))
    return has_sense and len(spelling) <= MAX_LENGTH


def phrases_among(terms: Iterable[str], lang: str) -> Phrases:
    """Each as spaces cut it, and as the language's tokeniser does."""
    texts = {term.replace("_", " "): term for term in terms}
    cuts = [(text.split(), term) for text, term in texts.items()]
    with suppress(OovVectorsError):  # with no tokeniser, the corpus must be cut already
        cuts += [(tokeniser(lang).tokens(text), term) for text, term in texts.items()]
    return {tuple(map(caseless, tokens)): term for tokens, term in cuts if len(tokens) > 1}


def _find(part: Part, phrases: Phrases) -> Iterable[tuple[str, int, int]]:
    if not phrases:
        return
    forms = list(map(caseless, part.words))
    firsts, seconds = (
        np.fromiter(map({tokens[n] for tokens in phrases}.__contains__, forms), bool)[part.ids]
        for n in (0, 1)
    )
    lengths = sorted(set(map(len, phrases)))
    for start in np.flatnonzero(firsts[:-1] & seconds[1:]).tolist():
        ahead = tuple(forms[word] for word in part.ids[start : start + lengths[-1]].tolist())
        for length in lengths:
            if length <= len(ahead) and (term := phrases.get(ahead[:length])):
                yield term, start, start + length
