"""Scores on a field. No sentence comes with any word: a model has read the documents."""

import random
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean

import numpy as np
from nltk.stem.snowball import SnowballStemmer

from oov_vectors import Imputer
from oov_vectors._util.arrays import Floats, cosines, unit

from ..jobs import Figures
from .field import Field, bare

_MIN_OF_A_KIND = 10
_MIN_USES_TO_MISTYPE = 5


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
