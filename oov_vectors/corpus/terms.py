"""The sentences of terms that a tokeniser cuts up, such as *TNF-alpha* or *blood sugar*."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ..text.forms import fold
from ..text.splitting import UNSPACED
from .contexts import REACH

_GAPS = re.compile(r"[\s_]+")


def may_be_split(term: str) -> bool:
    return not term.isalpha() or bool(UNSPACED.search(term))


def sample_terms(
    sentences: Iterable[list[str]], terms: Iterable[str], per_term: int
) -> dict[str, list[list[str]]]:
    """A uniform sample of the sentences of each term that occurs, with the term as one token."""
    letters = {term: _GAPS.sub("", fold(term)) for term in terms}
    samples: dict[str, list[tuple[list[str], list[str]]]] = {text: [] for text in letters.values()}
    prefixes = {text[:stop] for text in samples for stop in range(1, len(text) + 1)}
    rng, seen = random.Random(0), Counter[str]()
    for tokens in sentences:
        for text, start, stop in _matches(list(map(fold, tokens)), prefixes):
            if (sample := samples.get(text)) is not None:
                seen[text] += 1
                place = len(sample) if len(sample) < per_term else rng.randrange(seen[text])
                if place < per_term:
                    sample[place : place + 1] = [(tokens[:start][-REACH:], tokens[stop:][:REACH])]
    return {
        term: [[*before, term, *after] for before, after in samples[text]]
        for term, text in letters.items()
        if samples[text]
    }


def _matches(forms: list[str], prefixes: set[str]) -> Iterator[tuple[str, int, int]]:
    """Each run of tokens that spells one of the prefixes."""
    for start, text in enumerate(forms):
        stop = start + 1
        while text in prefixes:
            yield text, start, stop
            if stop == len(forms):
                break
            text, stop = text + forms[stop], stop + 1
