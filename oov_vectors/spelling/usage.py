"""What the user's own documents and lists say about spellings."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from typing import Self

import numpy as np

from .._util.arrays import Arrays, packed, under_prefix, unpacked, with_prefix
from ..retrieval.postings import Postings
from ..retrieval.relatives import index_deletions
from ..tables.lexicon import Lexicon
from ..text.forms import fold
from ..text.splitting import is_word
from .slips import Slips

_MAX_WORDS = 100_000
_LISTED_COUNT = 10  # a listed word is as likely to be meant as one that is used so often
_ZIPF = 3e-7  # a word's share of running text, times its rank as a share of a table
_MIN_TOKENS = 1_000_000  # in fewer, a word's share says little of how common it is
# How many times commoner than its typo a word is. Each further use makes a slip less likely.
_COMMONER, _MAX_COMMONER = 15, 1000
_SURE, _STEEPNESS = 3.0, 3.0


@dataclass(frozen=True, eq=False, repr=False)
class Usage:
    """It is saved with the memory, since it takes longer to build than all else takes to load.

    :param counts: How often the documents have each folded form.
    :param listed: The forms that are never typos.
    :param words: Those that the table lacks, commonest first, and as they are mostly written.
    :param deletions: The index of their forms.
    :param scale: A word's count times its rank.
    """

    counts: Mapping[str, int] = field(default_factory=dict)
    listed: Collection[str] = frozenset()
    words: Sequence[str] = ()
    forms: tuple[str, ...] = ()
    deletions: Arrays = field(default_factory=dict)
    scale: float = 0.0

    @classmethod
    def of(cls, lexicon: Lexicon, spellings: Mapping[str, int], listed: Collection[str]) -> Self:
        """:param spellings: How often the documents have each word, as it is written there."""
        respell = lexicon.orthography.respell
        counts, written = Counter[str](), dict[str, str]()
        uses = dict.fromkeys(sorted(listed), 0) | dict(spellings)
        for word in sorted(uses, key=lambda word: (-uses[word], word)):
            form = fold(respell(word))
            counts[form] += uses[word]
            written.setdefault(form, word)
        scale = _ZIPF * len(lexicon) * max(counts.total(), _MIN_TOKENS)
        meant = {fold(respell(word)) for word in listed}
        for form in meant:
            counts[form] = max(counts[form], _LISTED_COUNT)
        new = (f for f, _ in counts.most_common() if f not in lexicon.ids and is_word(f))
        forms = tuple(new)[:_MAX_WORDS]
        deletions = index_deletions(forms).to_arrays() if forms else {}
        return cls(counts, meant, [written[form] for form in forms], forms, deletions, scale)

    def to_arrays(self) -> Arrays:
        counts = {"used": list(self.counts), "counts": np.array([*self.counts.values()], np.int64)}
        words = {"listed": sorted(self.listed), "words": self.words, "forms": self.forms}
        return packed(counts | words | {"scale": self.scale}) | with_prefix("index", self.deletions)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        saved = unpacked(arrays)
        counts = dict(zip(saved["used"], saved["counts"].tolist(), strict=True))
        words, forms, index = saved["words"], tuple(saved["forms"]), under_prefix("index", arrays)
        return cls(counts, set(saved["listed"]), words, forms, index, saved["scale"])

    @cached_property
    def slips(self) -> Slips:
        return Slips(self.forms, Postings(**self.deletions, n_words=len(self.forms)))

    def rank(self, form: str) -> float:
        """Where a table of these documents would have the word."""
        return self.scale / (self.counts.get(form, 0) + 1e-9)

    def overrule(self, odds: float, typo: str, word: str) -> float:
        """Lower the log-odds: a spelling in use is a typo only beside a far commoner word."""
        if (used := self.counts.get(typo, 0)) < 2:
            return odds
        margin = log(
            (self.counts.get(word, 0) + 1) / (min(_COMMONER * used**2, _MAX_COMMONER) * used)
        )
        return min(odds, _SURE) + _STEEPNESS * min(margin, 0)
