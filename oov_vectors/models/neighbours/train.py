"""Fitting ``neighbours``, which is only to index the words."""

from ...tables.lexicon import Lexicon
from ...training.loop import Trainer
from ...training.splits import TrainingData
from .model import Neighbours, NeighboursSettings


def fit(data: TrainingData, settings: NeighboursSettings, trainer: Trainer) -> Neighbours:
    with trainer.progress.stage("Indexing spellings"):
        return Neighbours.build(data.lexicon, settings)


def refit(model: Neighbours, lexicon: Lexicon) -> Neighbours:
    return Neighbours.build(lexicon, model.settings)
