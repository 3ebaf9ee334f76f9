"""A field's documents and marked terms, and a model's scores on them.

No sentence comes with any word: a model has read the documents.
"""

import json
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from statistics import fmean

import numpy as np
from nltk.stem.snowball import SnowballStemmer

from oov_vectors import Imputer
from oov_vectors._util.arrays import Floats, cosines, unit
from oov_vectors.io.files import read_lines
from oov_vectors.tables.read import read_table

from ..jobs import Figures
from ..workspace import Workspace

MIN_USES = 3
# A word stands alone or ends in a number, as IL-6 does. Parts of longer compounds do not count.
_WORD = re.compile(r"(?<![\w-])[A-Za-z][A-Za-z0-9]*(?:-\d+)?(?![\w-])")
_MIN_OF_A_KIND = 10
_MIN_USES_TO_MISTYPE = 5


def bare(term: str) -> str:
    """Without case, punctuation or a plural's ending."""
    return "".join(filter(str.isalnum, term.lower())).removesuffix("s")


class Field:
    """Models get ``table`` and ``texts``. All else is the answers."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        self._folder, self._dev = workspace.data / "domains" / name, workspace.dev
        self.full, self.table = (read_table(workspace.table(n)) for n in ("full", "fields"))
        self.mean = self.full.vectors.mean(0)
        documents = [json.loads(line) for line in read_lines(workspace.documents(name))]
        self.texts = [document["text"] for document in documents]
        self._titles = [document["title"] for document in documents]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(_WORD.findall("\n".join(self.texts)))

    @cached_property
    def queries(self) -> dict[int, str]:
        """This split's titles, by their texts' numbers."""
        return {n: title for n, title in enumerate(self._titles) if title and self._in_split(title)}

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The kind that each term is most often marked as."""
        mentions = defaultdict(Counter)
        for term, kind, _, count in self._marked:
            mentions[term][kind] += int(count)
        return {term: max(kinds, key=kinds.__getitem__) for term, kinds in mentions.items()}

    @cached_property
    def concepts(self) -> dict[str, set[str]]:
        """What each term is a name of, where the annotators said."""
        named = defaultdict(set)
        for term, _, concept, _ in self._marked:
            if concept:
                named[term].add(concept)
        return dict(named)

    def new(self, words: Iterable[str]) -> list[str]:
        """Those of this split that the documents use steadily, and that the table lacks."""
        steady = (w for w in words if len(w) > 2 and self.counts[w] >= MIN_USES)
        lacking = (w for w in steady if w.lower() not in self.table and bare(w) not in self.table)
        return sorted(filter(self._in_split, lacking))

    @cached_property
    def _marked(self) -> list[list[str]]:
        _, *lines = read_lines(self._folder / "terms.tsv.gz")
        return [line.split("\t") for line in lines]

    def _in_split(self, text: str) -> bool:
        return zlib.crc32(f"field {text.lower()}".encode()) % 2 == self._dev


def score(field: Field, imputer: Imputer) -> Figures:
    hidden = [word for word in field.new(field.counts) if word in field.full]
    found, true = imputer.impute(hidden), field.full.lookup(hidden)
    return {
        "rows": cosines(found - field.mean, true - field.mean).mean(),
        "kinds": kinds(field, imputer),
        "synonyms": synonyms(field, imputer),
        "search": search(
            field, lambda asked: imputer.encode(asked) @ imputer.encode(field.texts).T
        ),
        **spelling(field, imputer),
    }


def kinds(field: Field, imputer: Imputer) -> float:
    """How often a new term is nearest to its own kind's typical known term; the mean over kinds."""
    known, new = defaultdict(list), defaultdict(list)
    for term, kind in field.kinds.items():
        if len(term) > 3 and term.lower() in field.table:
            known[kind].append(term.lower())
    for term in field.new(field.kinds):
        new[field.kinds[term]].append(term)
    asked = [kind for kind in new if min(len(known[kind]), len(new[kind])) >= _MIN_OF_A_KIND]
    typical = np.array([unit(field.table.lookup(known[k]) - field.mean).mean(0) for k in asked])
    typical = unit(typical - typical.mean(0))
    chosen = (((imputer.impute(new[k]) - field.mean) @ typical.T).argmax(1) for k in asked)
    return fmean(np.mean(found == number) for number, found in enumerate(chosen))


def synonyms(field: Field, imputer: Imputer) -> float:
    """How often, of the names unlike a new term in letters, its own concept's is the nearest."""
    names, spellings = list(field.concepts), np.array(list(map(bare, field.concepts)))
    vectors, hits = unit(imputer.impute(names) - field.mean), []
    for term in field.new(names):
        own, concepts = bare(term), field.concepts[term]
        is_unlike = (np.char.find(spellings, own) < 0) & (np.char.find(own, spellings) < 0)
        is_synonym = np.array([not concepts.isdisjoint(c) for c in field.concepts.values()])
        found, is_right = (vectors @ vectors[names.index(term)])[is_unlike], is_synonym[is_unlike]
        if is_right.any():
            hits.append(np.all(found[~is_right] < found[is_right].max()))
    return fmean(hits)


def spelling(field: Field, imputer: Imputer) -> Figures:
    """The share of new terms that are changed, and of made-up typos of them that are mended."""
    terms, rng = list(filter(str.isalpha, field.new(field.kinds))), random.Random(0)
    plain = (term for term in terms if len(term) > 6 and term[1:].islower())
    made = {_mistyped(t, rng): t for t in plain if field.counts[t] >= _MIN_USES_TO_MISTYPE}
    typos = [typo for typo in made if typo not in field.counts and typo.lower() not in field.table]
    return {
        "changed": np.not_equal(imputer.correct(terms), terms).mean(),
        "mended": np.equal(imputer.correct(typos), [made[typo] for typo in typos]).mean(),
    }


def search(field: Field, match: Callable[[list[str]], Floats]) -> float | None:
    """The mean reciprocal rank of each title's own text, which loses any tie.

    :param match: From queries to their scores for every text. Shape ``(n_queries, n_texts)``.
    """
    if not field.queries:
        return None
    rows = zip(match(list(field.queries.values())), field.queries, strict=True)
    return fmean(1 / np.sum(scores >= scores[own]) for scores, own in rows)


def bm25(queries: list[str], texts: list[str]) -> Floats:
    """With English stems and stop words. Shape ``(n_queries, n_texts)``."""
    import bm25s

    stem, index = SnowballStemmer("english").stem, bm25s.BM25()
    options = {"stemmer": lambda words: list(map(stem, words)), "show_progress": False}
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    asked = bm25s.tokenize(queries, return_ids=False, **options)
    return np.array([index.get_scores_from_ids(index.get_tokens_ids(words)) for words in asked])


def _mistyped(word: str, rng: random.Random) -> str:
    """With an inner letter dropped, doubled, moved on, or turned into a vowel."""
    spot = rng.randint(1, len(word) - 3)
    start, letter, after, end = word[:spot], word[spot], word[spot + 1], word[spot + 2 :]
    middles = [after, 2 * letter + after, after + letter, rng.choice("aeiou") + after]
    return start + rng.choice(middles) + end
