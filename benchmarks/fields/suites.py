"""Scores on a field. No sentence comes with any word: a system has read the documents."""

import random
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Protocol

import numpy as np

from oov_vectors import Imputer
from oov_vectors._util.arrays import Floats, cosines, unit

from ..jobs import Figures
from .field import Field, bare

_MIN_OF_A_KIND = 10
_MIN_USES_TO_MISTYPE = 5


class System(Protocol):
    def impute(self, words: list[str]) -> Floats: ...
    def encode(self, texts: list[str]) -> Floats: ...


def on_vectors(field: Field, system: System) -> Figures:
    return {
        "rows": fmean(_row_cosines(field, system)),
        "kinds": kinds(field, system),
        "synonyms": synonyms(field, system),
        "search": search(field, lambda queries: likeness(system, queries, field.texts)),
    }


def kinds(field: Field, system: System) -> float:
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
    chosen = (((system.impute(new[k]) - field.mean) @ typical.T).argmax(1) for k in asked)
    return fmean(np.mean(found == number) for number, found in enumerate(chosen))


def synonyms(field: Field, system: System) -> Figures:
    """How near a new term is to its concept's other names, among the names unlike it in letters."""
    names, spellings = list(field.concepts), np.array(list(map(bare, field.concepts)))
    vectors, places = unit(system.impute(names) - field.mean), []
    for term in field.new(names):
        own, concepts = bare(term), field.concepts[term]
        is_unlike = (np.char.find(spellings, own) < 0) & (np.char.find(own, spellings) < 0)
        is_synonym = np.array([not concepts.isdisjoint(c) for c in field.concepts.values()])
        found, is_right = (vectors @ vectors[names.index(term)])[is_unlike], is_synonym[is_unlike]
        if is_right.any():
            places.append(1 + np.sum(found[~is_right] >= found[is_right].max()))
    return {"terms": len(places)} | {f"top{n}": fmean(p <= n for p in places) for n in (1, 5)}


def spelling(field: Field, imputer: Imputer) -> Figures:
    """The share of new terms that are changed, and of made-up typos of them that are mended."""
    terms, rng = list(filter(str.isalpha, field.new(field.kinds))), random.Random(0)
    plain = (term for term in terms if len(term) > 6 and term[1:].islower())
    made = {_mistyped(t, rng): t for t in plain if field.counts[t] >= _MIN_USES_TO_MISTYPE}
    typos = [typo for typo in made if typo not in field.counts and typo.lower() not in field.table]
    return {
        "terms": len(terms),
        "changed": np.not_equal(imputer.correct(terms), terms).mean(),
        "typos": len(typos),
        "mended": np.equal(imputer.correct(typos), [made[typo] for typo in typos]).mean(),
    }


def search(field: Field, score: Callable[[list[str]], Floats]) -> float | None:
    """The mean reciprocal rank of each title's own text, which loses any tie.

    :param score: From queries to their scores for every text. Shape ``(n_queries, n_texts)``.
    """
    if not field.queries:
        return None
    rows = zip(score(list(field.queries.values())), field.queries, strict=True)
    return fmean(1 / np.sum(scores >= scores[own]) for scores, own in rows)


def likeness(system: System, queries: list[str], texts: list[str]) -> Floats:
    return system.encode(queries) @ system.encode(texts).T


def calibration(field: Field, imputer: Imputer) -> Figures:
    """The mean claimed and real cosine in each fifth of the hidden words, by claim."""
    claimed, real = imputer.confidence(_hidden_words(field)), _row_cosines(field, imputer)
    fifths = np.array_split(claimed.argsort(), 5)
    return {
        "claimed": [claimed[f].mean() for f in fifths],
        "real": [real[f].mean() for f in fifths],
    }


def _hidden_words(field: Field) -> list[str]:
    return [word for word in field.new(field.counts) if word in field.full]


def _row_cosines(field: Field, system: System) -> Floats:
    words = _hidden_words(field)
    return cosines(system.impute(words) - field.mean, field.full.lookup(words) - field.mean)


def _mistyped(word: str, rng: random.Random) -> str:
    """With an inner letter dropped, doubled, moved on, or turned into a vowel."""
    spot = rng.randint(1, len(word) - 3)
    start, letter, after, end = word[:spot], word[spot], word[spot + 1], word[spot + 2 :]
    middles = [after, 2 * letter + after, after + letter, rng.choice("aeiou") + after]
    return start + rng.choice(middles) + end
