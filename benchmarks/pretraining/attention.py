"""``fusion``'s spelling network, less all that has a table's width, trained on tables in turn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import nn

from oov_vectors._util.arrays import Arrays, Ints
from oov_vectors.layers.running import weights_of
from oov_vectors.models.fusion.features import FeatureIndex, Features
from oov_vectors.models.fusion.network import SpellingNetwork
from oov_vectors.models.fusion.settings import AttentionSettings
from oov_vectors.models.fusion.spelling import CONFIDENCE_WIDTH, SKETCH_WIDTH, Reading
from oov_vectors.models.fusion.train import SpellingExamples, Truth, spelling_loss
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.training.loop import Trainer
from oov_vectors.training.stage import Schedule, Stage

_BATCH_SIZE = 256


class _Batch(NamedTuple):
    table: int
    features: Features


class _Shared(nn.Module):
    """One set of layers over each table's rows."""

    def __init__(self, indexes: Sequence[FeatureIndex]) -> None:
        super().__init__()
        each = [SpellingNetwork(i.relatives.lexicon, i.pieces.means, 0) for i in indexes]
        for name, layer in each[0].named_children():
            for network in each[1:] if name not in ("rows", "means") else ():
                setattr(network, name, layer)
        self.networks = nn.ModuleList(each)

    def forward(self, batch: _Batch) -> Reading:
        return self.networks[batch.table](batch.features)


def train(lexicons: Sequence[Lexicon], n_steps: int, trainer: Trainer) -> Arrays:
    """A table gets steps in proportion to the square root of its rows."""
    indexes = [FeatureIndex.build(lexicon, AttentionSettings.max_pieces) for lexicon in lexicons]
    examples = list(map(SpellingExamples, indexes))
    shares = np.sqrt([len(lexicon.row_owners) for lexicon in lexicons])
    with trainer.initialising("attention"):
        shared = _Shared(indexes)

    def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[_Batch, Truth]:
        table = int(rng.choice(len(examples), p=shares / shares.sum()))
        features, truth = examples[table].batch(
            rng.integers(len(examples[table]), size=len(numbers)), rng
        )
        return _Batch(table, features), truth

    schedule = Schedule(epochs=1, batch_size=_BATCH_SIZE, learning_rate=0.006, weight_decay=0.02)
    trainer.run(
        Stage(
            name="attention",
            network=shared,
            n_examples=n_steps * _BATCH_SIZE,
            make_batch=make_batch,
            loss=spelling_loss,
            validate=float,  # the last weights are kept
            schedule=schedule,
        )
    )
    weights = weights_of(shared.networks[0])
    # These inputs were always zero. A fit that supplies them must start from no change.
    weights["weigh_agreement.weight"][:, -SKETCH_WIDTH - 1 : -1] = 0
    weights["expect.0.weight"][:, -CONFIDENCE_WIDTH:] = 0
    return weights
