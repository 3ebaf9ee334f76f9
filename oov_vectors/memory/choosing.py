"""Which of a corpus's spellings are one word, and which words are worth an entry."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest
from itertools import chain, pairwise
from zlib import crc32

from ..tables.lexicon import Lexicon
from ..tables.variants import Variants
from ..text.forms import canonical, caseless
from .counting import Counts
from .definitions import sense
from .glossary import Glossary
from .occurrences import may_be_term

_N_ANCHORS = 8000
_COMMON = 0.01  # of the table: such words are too unlike new ones to learn from
_WELL_KNOWN = 0.03  # of the table: in capitals, such a word is only shouted
_MIN_DEFINED = 0.1  # of a spelling's documents, for it to be an abbreviation rather than a key


@dataclass(frozen=True, eq=False)
class Chooser:
    """:param usage: Of all documents so far, with the latest ones' rarest words still in it."""

    lexicon: Lexicon
    variants: Variants
    usage: Counts
    glossary: Glossary
    min_count: int

    @cached_property
    def keys(self) -> dict[str, str]:
        """The table's key for each spelling that has one."""
        found = ((word, self.variants.key_for(word)) for word in self.usage.counts)
        return {word: key for word, key in found if key is not None}

    def form(self, word: str) -> str:
        """See :attr:`Terms.forms`."""
        return caseless(word) if self.variants.key_for(word) is None else canonical(word)

    def entries(self, old: list[str]) -> dict[str, list[str]]:
        """Each entry's word, with the spellings that count as it.

        :param old: The entries so far.
        """
        table, counts = self.lexicon.table, self.usage.counts
        listed = [term for term in self.glossary if term not in table]
        kept = {self.form(word): word for word in (*old, *listed) if word not in table}
        apart = {*kept, *self.definitions}
        spellings, known = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for word in counts:
            key = self.keys.get(word)
            form = caseless(word) if key is None else canonical(word)
            if key is None or (key != word and (form in apart or self.is_term(word))):
                spellings[form].append(word)
            else:
                known[key].append(word)
        chosen = {word: spellings.pop(form, []) for form, word in kept.items()}
        for group in spellings.values():
            word = min(group, key=lambda spelling: (-counts[spelling], spelling))
            if self._is_steady(group) and may_be_term(word):
                chosen[word] = group
        anchors = self._anchors(known, [word for word in old if word in table])
        return dict(sorted((chosen | anchors).items()))

    def spellings(self, entries: Mapping[str, list[str]], old: Counts) -> list[str]:
        """Those that may be written down: the table's words and the entries, if not too rare."""
        counts = self.usage.counts
        steady = {word for word, count in counts.items() if count >= self.min_count}
        allowed = set(self.keys).union(*entries.values())
        return sorted((steady.union(entries) & allowed).union(old.counts))

    def steady_definitions(self) -> Counter[tuple[str, str]]:
        """Those whose short forms are no keys, and are listed or used often enough to be kept."""
        pairs, uses = self.usage.definitions, Counter[str]()
        shorts = {caseless(short) for short, _ in pairs}
        listed = dict.fromkeys(self.glossary, self.min_count)
        for word, count in chain(self.usage.counts.items(), listed.items()):
            if caseless(word) in shorts and word not in self.lexicon.table:
                uses[self.form(word)] += count
        return Counter({p: n for p, n in pairs.items() if uses[self.form(p[0])] >= self.min_count})

    @cached_property
    def definitions(self) -> dict[str, tuple[str, int]]:
        """By form, the long form that the documents give most often, and how often."""
        pairs, senses = self.usage.definitions, Counter[tuple[str, str]]()
        sense_of = {(short, long): (self.form(short), sense(long)) for short, long in pairs}
        for pair, count in pairs.items():
            senses[sense_of[pair]] += count
        order = sorted(pairs, key=lambda pair: (senses[sense_of[pair]], pairs[pair], pair[1]))
        return {sense_of[pair][0]: (pair[1], senses[sense_of[pair]]) for pair in order}

    def definition(self, word: str) -> str | None:
        """The glossary's, or else the documents'."""
        form = self.form(word)
        return self._listed.get(form) or self.definitions.get(form, (None, 0))[0]

    def is_defined(self, word: str) -> bool:
        """Whether the glossary defines it, or the documents do so too often for chance."""
        form = self.form(word)
        _, n_defined = self.definitions.get(form, (None, 0))
        return bool(self._listed.get(form)) or n_defined > _MIN_DEFINED * self.usage.documents[word]

    @cached_property
    def _listed(self) -> dict[str, str]:
        return {self.form(term): "; ".join(texts) for term, texts in self.glossary.items() if texts}

    def is_term(self, word: str) -> bool:
        """Whether it is a word of its own: new, or only a key in another case, as *KRAS* is."""
        if (key := self.variants.key_for(word)) is None:
            return True
        if canonical(word) == canonical(key) or caseless(word) != caseless(key):
            return False
        if self.is_defined(word):
            return True
        has_inner_capitals = any(a.isalnum() and b.isupper() for a, b in pairwise(word))
        is_usual = has_inner_capitals and self.usage.counts[word] > self.usage.counts[key]
        return is_usual and bool(self.lexicon.find([key])[0] >= _WELL_KNOWN * len(self.lexicon))

    def _anchors(self, known: Mapping[str, list[str]], old: list[str]) -> dict[str, list[str]]:
        """Known words like the new ones. A hash picks the same ones from month to month."""
        ids, least = self.lexicon.find(known).tolist(), _COMMON * len(self.lexicon)
        groups = defaultdict[str, list[str]](list, {word: [] for word in old})
        for word_id, group in zip(ids, known.values(), strict=True):
            if word_id >= least:
                groups[self.lexicon.words[word_id]] += group
        fit = {w for w, group in groups.items() if self._is_steady(group) and may_be_term(w)}
        lots = ((crc32(word.encode(errors="replace")), word) for word in fit.union(old))
        return {word: groups[word] for _, word in nsmallest(_N_ANCHORS, lots)}

    def _is_steady(self, spellings: list[str]) -> bool:
        return sum(map(self.usage.counts.__getitem__, spellings)) >= self.min_count
