"""What the user's own documents and lists say about spellings."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from math import log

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


class Usage:
    """:param counts: How often the documents have each word, as it is written there.
    :param listed: Words that are never typos.
    :ivar counts: Of each folded form.
    :ivar words: Those that the table lacks, commonest first, and as they are mostly written.
    """

    def __init__(self, lexicon: Lexicon, counts: Mapping[str, int], listed: Collection[str]):
        respell = lexicon.orthography.respell
        self.listed = {fold(respell(word)) for word in listed}
        self.counts, written = Counter[str](), dict[str, str]()
        uses = dict.fromkeys(sorted(listed), 0) | dict(counts)
        for word in sorted(uses, key=lambda word: (-uses[word], word)):
            form = fold(respell(word))
            self.counts[form] += uses[word]
            written.setdefault(form, word)
        self._scale = _ZIPF * len(lexicon) * max(self.counts.total(), _MIN_TOKENS)
        for form in self.listed:
            self.counts[form] = max(self.counts[form], _LISTED_COUNT)
        new = (f for f, _ in self.counts.most_common() if f not in lexicon.ids and is_word(f))
        self.forms = tuple(new)[:_MAX_WORDS]
        self.words = [written[form] for form in self.forms]

    @cached_property
    def slips(self) -> Slips:
        return Slips(self.forms, index_deletions(self.forms))

    def rank(self, form: str) -> float:
        """Where a table of these documents would have the word."""
        return self._scale / (self.counts.get(form, 0) + 1e-9)

    def overrule(self, odds: float, typo: str, word: str) -> float:
        """Lower the log-odds: a spelling in use is a typo only beside a far commoner word."""
        if (used := self.counts[typo]) < 2:
            return odds
        margin = log((self.counts[word] + 1) / (min(_COMMONER * used**2, _MAX_COMMONER) * used))
        return min(odds, _SURE) + _STEEPNESS * min(margin, 0)
