from ...tables.lexicon import Lexicon
from ...training.loop import Trainer
from ...training.ridge import ridge_ngrams
from ...training.splits import TrainingData
from .model import Ngram, NgramSettings


def fit(data: TrainingData, settings: NgramSettings, trainer: Trainer) -> Ngram:
    with trainer.progress.stage("Fitting n-grams"):
        return solve(data.lexicon, settings)


def refit(model: Ngram, lexicon: Lexicon) -> Ngram:
    return solve(lexicon, model.settings)


def solve(lexicon: Lexicon, settings: NgramSettings) -> Ngram:
    return Ngram(settings, *ridge_ngrams(lexicon, settings.shortest, settings.longest, min_count=2))
