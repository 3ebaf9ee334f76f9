"""Where words stand in a corpus, be they one token or several."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .._util.arrays import Bools, Ints, boundaries
from ..corpus.parts import Part
from ..phrases.spans import TermFinder
from ..tables.lexicon import Lexicon
from ..text.emoji import is_emoji
from ..text.forms import MAX_LENGTH, caseless
from ..vocabulary import Terms
from .counting import Counts, checksums
from .definitions import abbreviations_in
from .secrets import Secrets

_UP_TO_BRACKET = re.compile(r".+[(\[](?=\w\w)")  # the tokeniser leaves "factor(TNF" whole
_NOT_IN_WORDS = frozenset('"()[]{}|')


class Scanner:
    """Finds a corpus's words, and passes over the secrets that the user does not list."""

    def __init__(self, lexicon: Lexicon, listed: Iterable[str]) -> None:
        terms = {caseless(term): term for term in listed}
        self._finder = TermFinder(replace(Terms.empty(1), words=[*terms.values()], forms=[*terms]))
        self._listed, self._secrets = set(terms), Secrets(lexicon)

    def counts(self, part: Part) -> Counts:
        """The first pass over a corpus."""
        words, (ids, starts, _) = self.occurrences(part)
        pairs = np.sort(part.document_numbers[starts] * len(words) + ids)
        once_each = pairs[np.diff(pairs, prepend=-1) > 0] % max(len(words), 1)
        counts, documents = (
            +Counter(dict(zip(words, np.bincount(found).tolist(), strict=False)))
            for found in (ids, once_each)
        )
        defined = (pair for text in part.texts for pair in abbreviations_in(text))
        definitions = Counter(pair for pair in defined if not any(self._secrets.among(pair[1])))
        return Counts(counts, documents, definitions, len(part.texts), sum(checksums(part)))

    def occurrences(self, part: Part) -> tuple[list[str], Ints]:
        """A part's tokens, followed by its compounds and its listed phrases.

        :returns: The words; and for each occurrence its word's place, its first token, and the
            token after its last. Shape ``(3, n_occurrences)``.
        """
        numbers = {word: number for number, word in enumerate(part.words)}
        is_listed = np.array([caseless(word) in self._listed for word in part.words], bool)
        freed = (_UP_TO_BRACKET.sub("", word) for word in part.words)
        ids = np.array([numbers.setdefault(word, len(numbers)) for word in freed], int)[part.ids]
        places, n_secret = np.arange(len(ids)), boundaries(self._are_secret(part).astype(int))
        spans = np.r_[np.c_[part.ids, places, places + 1], np.c_[part.compound_ids, part.compounds]]
        is_kept = is_listed[spans[:, 0]] | (n_secret[spans[:, 1]] == n_secret[spans[:, 2]])
        spans[places, 0] = np.where(is_listed[part.ids], part.ids, ids)
        compounds = set(map(tuple, part.compounds.tolist())) if self._listed else set()
        phrases = [
            (numbers.setdefault(term, len(numbers)), start, stop)
            for start, stop, term in self._finder.spans(part.words, part.ids, part.sentence_numbers)
            if (start, stop) not in compounds
        ]
        spans = np.r_[spans[is_kept], np.array(phrases, int).reshape(-1, 3)]
        return list(numbers), spans.T

    def _are_secret(self, part: Part) -> Bools:
        """Which tokens overlap one. Shape ``(n_tokens,)``."""
        found, words = np.zeros(len(part.ids), bool), np.array(part.words, object)
        for text, (first, end) in zip(part.texts, pairwise(part.document_edges), strict=True):
            if secrets := {"".join(secret.split()) for secret in self._secrets.among(text)}:
                tokens = words[part.ids[first:end]].tolist()
                joined, edges = "".join(tokens), boundaries(np.fromiter(map(len, tokens), int))
                for secret in secrets:
                    at = -1
                    while (at := joined.find(secret, at + 1)) >= 0:
                        start, stop = first + edges.searchsorted([at + 1, at + len(secret)])
                        found[start - 1 : stop] = True
        return found


def may_be_term(spelling: str) -> bool:
    """Not a number or a formula, nor so long that it may be a sentence without spaces."""
    has_sense = any(map(str.isalpha, spelling)) or any(map(is_emoji, spelling))
    return has_sense and len(spelling) <= MAX_LENGTH and _NOT_IN_WORDS.isdisjoint(spelling)
