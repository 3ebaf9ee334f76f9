"""Fitting ``neighbours``, which is only to index the words."""

from ...training.splits import TrainingData
from ..fusion.model import Fusion
from ..fusion.settings import AttentionSettings
from .model import Neighbours


def fit(data: TrainingData, settings: AttentionSettings, trainer: object) -> Neighbours:
    return Neighbours.build(data.lexicon, settings, data.validation)


refit = Fusion.reindexed
