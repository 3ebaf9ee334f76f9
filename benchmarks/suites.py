"""An imputer's quality. README.md describes the suites."""

from functools import cached_property
from operator import itemgetter
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from oov_vectors import Imputer
from oov_vectors._util.arrays import Floats, cosines, unit
from oov_vectors.evaluation.tasks import (
    CONTEXT_COUNTS,
    score_analogies,
    score_rare_words,
    score_similarity,
)
from oov_vectors.tables.read import read_table

from .jobs import Figures
from .material import N_SENTENCES, Material
from .workspace import Workspace

SUITES = ["Spelling", "Top 10", "Typos", "0 sentences", "1", "8", "CRW, 1", "CRW, 128"]
_ROWS_AT_A_TIME = 10_000
_ROUNDING = 1e-6


def on_suites(figures: Figures) -> list[float]:
    """The cells under ``SUITES``, from what :meth:`Suites.on_test_words` gave."""
    form, context, crw = itemgetter("form", "context", "crw")(figures)
    alone = [form["cosine"], form["top10"], figures["typos"]["top1"]]
    return [*alone, context["0"], context["1"], context["8"], crw["1"], crw["128"]]


class Suites:
    """:param full: The table that holds the true vectors."""

    def __init__(self, imputer: Imputer, workspace: Workspace, full: str = "full") -> None:
        self._imputer, self._material = imputer, Material(workspace)
        self._full, self._mean = read_table(workspace.table(full)), imputer.lexicon.mean

    @cached_property
    def _words(self) -> list[str]:
        words = self._material.test_words(self._full.keys)
        if any(word in self._imputer or word in self._imputer.terms for word in words):
            raise ValueError("The model knows test words. Fit it without them, and call forget.")
        return words

    def on_test_words(self) -> Figures:
        return {
            "form": {"words": len(self._words), "cosine": self.form(), "top10": self.top10()},
            "typos": self.typos(),
            "context": self.context(),
            "crw": self.crw((1, 128)),
        }

    def form(self) -> float:
        return self._cosines(self._words).mean()

    def top10(self) -> float:
        """How often the true row is among the ten nearest, with ties against the imputer."""
        vectors = self._imputer.impute(self._words) - self._mean
        bar = (vectors * unit(self._full.lookup(self._words) - self._mean)).sum(1)
        bar -= _ROUNDING * np.linalg.norm(vectors, axis=1)  # so that the true row always counts
        blocks = np.array_split(self._full.vectors, len(self._full) // _ROWS_AT_A_TIME + 1)
        ranks = sum((unit(rows - self._mean) @ vectors.T >= bar).sum(0) for rows in blocks)
        return np.mean(ranks <= 10)

    def typos(self) -> Figures:
        imputer, corrections = self._imputer, self._material.corrections
        typos = {t: w for t, w in corrections.items() if t not in self._full and w in imputer}
        found = imputer.nearest(typos, topn=1)
        hits = ([t for t, _ in best] == [w] for best, w in zip(found, typos.values(), strict=True))
        return {"words": len(typos), "top1": fmean(hits)}

    def context(self) -> Figures:
        sentences = {w: s for w, s in self._material.drawn_sentences.items() if w in self._full}
        by_count = {
            count: self._cosines(list(sentences), [group[:count] for group in sentences.values()])
            for count in (0, 1, N_SENTENCES)
        }
        return {"words": len(sentences)} | {str(n): found.mean() for n, found in by_count.items()}

    def crw(self, counts: tuple[int, ...] = CONTEXT_COUNTS) -> Figures:
        pairs = [pair for pair in self._material.rare_words.pairs if pair.first in self._full]
        found = score_rare_words(
            self._imputer,
            self._material.rare_words._replace(pairs=pairs),
            partners=self._full.lookup(pair.first for pair in pairs),
            counts=counts if self._imputer.reads_context else (0,),
        )["spearman_by_contexts"]
        return dict.fromkeys(map(str, counts), found.get("0")) | found

    def literal(self) -> Figures:
        """The cosine when no word is read as a typo, and how well the confidence foretells it."""
        found = self._imputer.predict(self._words, correct_typos=False)
        real = cosines(found.vectors - self._mean, self._full.lookup(self._words) - self._mean)
        claimed = found.confidences
        tenths = np.array_split(claimed.argsort(), 10)
        return {
            "spearman": spearmanr(claimed, real).statistic,
            "cosine": real.mean(),
            "worst_tenth": max(abs((claimed - real)[tenth].mean()) for tenth in tenths),
        }

    def similarity(self, *, impute_all: bool) -> Figures:
        """Percentages, as the papers give them."""
        imputer, material = self._imputer, self._material
        found = {
            name: 100 * score_similarity(imputer, pairs, impute_all=impute_all)["spearman"]
            for name, pairs in material.similarity_sets.items()
        }
        analogies = score_analogies(imputer, material.analogies, impute_all=impute_all)
        return found | {"mean": fmean(found.values()), "google": 100 * analogies["accuracy"]}

    def _cosines(self, words: list[str], contexts: list[list[list[str]]] | None = None) -> Floats:
        vectors = self._imputer.impute(words, contexts)
        return cosines(vectors - self._mean, self._full.lookup(words) - self._mean)
