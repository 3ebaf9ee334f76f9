"""Fitting the n-gram model."""

from ...retrieval.ngrams import NgramVocabulary
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from ...text.spellings import Spellings
from ...training.loop import Trainer
from ...training.ridge import solve_ridge
from ...training.splits import TrainingData
from .model import Ngram
from .settings import NgramSettings


def fit(data: TrainingData, settings: NgramSettings, trainer: Trainer) -> Ngram:
    with trainer.progress.stage("Fitting n-grams"):
        return solve(data.lexicon, settings)


def refit(model: Ngram, lexicon: Lexicon) -> Ngram:
    return solve(lexicon, model.settings)


def solve(lexicon: Lexicon, settings: NgramSettings) -> Ngram:
    vocabulary, bags = NgramVocabulary.learn(
        Spellings(lexicon.forms),
        shortest=settings.shortest,
        longest=settings.longest,
        min_count=settings.min_count,
    )
    vectors = solve_ridge(
        bags, len(vocabulary), lexicon, penalty=settings.penalty, iterations=settings.iterations
    )
    return Ngram(settings, vocabulary, QuantisedVectors.of(vectors))
