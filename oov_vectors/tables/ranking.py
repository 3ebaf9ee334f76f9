"""Which of a table's words are common. Many tables are in an order that does not say."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, repeat
from typing import TypeAlias

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.packages import is_installed
from ..text.forms import fold
from ..text.word_index import WordIndex, fold_all
from .table import Table

_SAMPLE_SIZE = 20_000
_HEAD = 1000  # words, or a tenth of a small table
_MIN_EVIDENCE = 100  # words; with fewer, a table's order is given the benefit of the doubt
_STANDARD_ERRORS = 4
_MIN_OVERLAP = 0.25  # of the table or of a list, if they are in one language


Counts: TypeAlias = Mapping[str, int]
UNRANKED = (
    "Nothing shows which of the table's words are common, so no typo is corrected. To have that, "
    "fit again with the table's --lang, with a --corpus, or with its commonest words first."
)


def ranked_keys(
    table: Table, lang: str | None, counts: Callable[[], Counts] | None = None
) -> tuple[Ints, bool]:
    """One key for each usable word, commonest first; and whether anything bears that order out.

    The table's counts or order come first, then a list for the language, and then a corpus.
    """
    order = table.commonest_first()
    order = order[table.usable_rows[table.key_rows[order]]]
    keys = list(map(table.keys.__getitem__, order.tolist()))
    firsts = WordIndex(forms := fold_all(keys)).positions(forms)
    distinct = np.flatnonzero(firsts == np.arange(len(forms)))
    words = list(map(forms.__getitem__, distinct.tolist()))
    if table.counts is not None or not words or is_in_frequency_order(words):
        return order[distinct].astype(np.int32), True
    frequencies = _listed_frequencies(words, lang)
    if frequencies is None and counts:
        folded = Counter[str]()
        for token, count in counts().items():
            folded[fold(token)] += count
        frequencies = _frequencies(words, folded)
    if frequencies is None:
        return order[distinct].astype(np.int32), False
    # Neither source tells cases apart, so a word is spelt with as few capitals as it can be.
    oddness = [0 if k == form else 2 - k.istitle() for k, form in zip(keys, forms, strict=True)]
    plainest = np.argsort(oddness, kind="stable")
    chosen = plainest[np.unique(firsts[plainest], return_index=True)[1]]
    return order[chosen[np.argsort(-frequencies, kind="stable")]].astype(np.int32), True


def is_in_frequency_order(forms: Sequence[str]) -> bool:
    """False if the words are sorted, or if the shortest are no likelier to come first than last.

    In every language the commonest words are short.
    """
    sample = forms[:: len(forms) // _SAMPLE_SIZE + 1]
    # Programs sort punctuation in different ways, and may sort equally common words too.
    plain = list(filter(str.isalpha, sample))
    far_apart = plain[:: len(plain) // _MIN_EVIDENCE + 1]
    if len(plain) > _MIN_EVIDENCE and np.mean([a < b for a, b in pairwise(far_apart)]) > 0.9:
        return False
    lengths = np.fromiter(map(len, sample), int)
    longest_short = np.clip(np.sort(lengths)[len(lengths) // 2] // 2, 1, 3)
    usual = np.mean(lengths <= longest_short)
    head = np.fromiter(map(len, forms[: min(_HEAD, len(forms) // 10 + 1)]), int) <= longest_short
    margin = _STANDARD_ERRORS * np.sqrt(usual * (1 - usual) / len(head))
    return bool(usual * len(forms) < _MIN_EVIDENCE or head.mean() > usual + margin)


def zipf_frequencies(forms: Sequence[str], lang: str | None) -> dict[str, float]:
    """``wordfreq``'s words with the logs of their counts in a billion, if these are among them."""
    if not lang or not is_installed("wordfreq"):
        return {}
    import wordfreq

    # Not its dictionary, which it would keep for as long as the process lives.
    by_centibel = (
        wordfreq.read_cBpack(path) if (path := wordfreq.available_languages().get(lang)) else []
    )
    listed = {word: 9 - n / 100 for n, words in enumerate(by_centibel) for word in words}
    n_shared = sum(map(listed.__contains__, forms))
    return listed if n_shared >= _MIN_OVERLAP * min(len(forms), len(listed)) else {}


def _listed_frequencies(forms: Sequence[str], lang: str | None) -> Floats | None:
    if not (listed := zipf_frequencies(forms, lang)):
        return None
    found = _frequencies(forms, listed)
    # It lists no punctuation, and few numbers. The shorter they are, the commoner.
    for n in np.flatnonzero(found == 0).tolist():
        if forms[n].isascii() and not forms[n].isalpha() and len(forms[n]) <= 3:
            found[n] = 8 - 2 * len(forms[n])
    return found


def _frequencies(forms: Sequence[str], listed: Mapping[str, float]) -> Floats:
    return np.fromiter(map(listed.get, forms, repeat(0)), float)
