"""What the baselines that learn by gradient descent share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from oov_vectors._util.arrays import Ints, expand, find
from oov_vectors.layers.blocks import Rows
from oov_vectors.layers.running import to_device
from oov_vectors.models.grm.graph import code_points
from oov_vectors.models.protocol import Model
from oov_vectors.queries import Estimates, HeldOut, Queries
from oov_vectors.settings import Settings, setting
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.training.loop import Trainer
from oov_vectors.training.splits import TrainingData
from oov_vectors.training.stage import Schedule, Stage, fitting_scale

from .untrained import plain_estimates

_RESERVED = 2  # 0 pads, and 1 is any unknown character
_MARKED = "\2{}\3"


@dataclass(frozen=True, kw_only=True)
class BaselineSettings(Settings):
    """:param max_contexts: The most sentences in one training example.
    :param subword_dropout: The share of a training word's n-grams that is left out.
    """

    epochs: int = setting(10, low=1)
    batch_size: int = setting(256, low=2)
    learning_rate: float = setting(0.002)
    max_contexts: int = setting(10, low=1)
    subword_dropout: float = setting(0.0, high=0.99)


class TrainedBaseline(Model[BaselineSettings]):
    """A network from :meth:`inputs` to vectors of shape ``(n_words, width)``."""

    settings_class: ClassVar[type[Settings]] = BaselineSettings
    reads_context: ClassVar[bool] = False
    is_contrastive: ClassVar[bool] = False
    """Whether the loss leaves the origin open, so that it has to be fitted."""

    def __init__(self, data: TrainingData, settings: BaselineSettings) -> None:
        self.settings, self.data, self.lexicon = settings, data, data.lexicon
        self.scale, self.offset = 1.0, np.zeros_like(data.lexicon.mean)
        self.network = self.build()

    @abstractmethod
    def build(self) -> nn.Module:
        """Learn any vocabulary from the lexicon, and make the untrained network."""

    @abstractmethod
    def inputs(self, queries: Queries, rng: np.random.Generator | None = None) -> Any:
        """The network's input. There is a generator only in training."""

    def loss(self, outputs: Tensor, targets: Any) -> Tensor:
        """By default, the squared distance."""
        return (outputs - targets).square().sum(1).mean()

    def make_batch(self, ids: Ints, rng: np.random.Generator) -> tuple[Any, Any]:
        queries = Queries.of([self.lexicon.forms[word] for word in ids.tolist()])
        if self.reads_context:
            counts = rng.integers(1, self.settings.max_contexts + 1, len(ids))
            queries = replace(queries, contexts=self.data.sample.draw(ids, counts, rng))
        return self.inputs(queries, rng), self.lexicon.centred(ids)

    @classmethod
    def fit(cls, data: TrainingData, settings: BaselineSettings, trainer: Trainer) -> Self:
        model = cls(data, settings)
        words = data.validation.with_mixed_contexts() or data.validation
        trainer.run(
            Stage(
                name=cls.name,
                network=model.network,
                n_examples=len(data.lexicon),
                make_batch=model.make_batch,
                loss=model.loss,
                validate=lambda: model._validate(words),
                schedule=Schedule(
                    epochs=settings.epochs,
                    batch_size=settings.batch_size,
                    learning_rate=settings.learning_rate,
                ),
            )
        )
        model._centre(words)
        # The estimates get the length that GRM's and SubAtt's get.
        model.scale = fitting_scale(model.estimate_all(words.queries).vectors, words.targets)
        return model

    def _validate(self, words: HeldOut) -> float:
        self._centre(words)
        return words.score(self.estimate)

    def _centre(self, words: HeldOut) -> None:
        if self.is_contrastive:
            self.offset += self.estimate_all(words.queries).vectors.mean(0)

    def refit(self, lexicon: Lexicon) -> Self:
        if self.reads_context:  # sentences now come as ids of the whole lexicon
            self.network.rows = Rows(lexicon)
        return self

    @torch.inference_mode()
    def estimate(self, queries: Queries) -> Estimates:
        inputs = to_device(self.inputs(queries), torch.device("cpu"))
        return plain_estimates((self.network(inputs).numpy() - self.offset) * self.scale)


class Alphabet:
    def __init__(self, lexicon: Lexicon) -> None:
        self._codes = np.unique(code_points([_MARKED.format(""), *lexicon.forms]))

    def __len__(self) -> int:
        return len(self._codes) + _RESERVED

    def encode(self, queries: Queries) -> Ints:
        """Each word between its begin and end marks. Shape ``(n_words, longest + 2)``."""
        grid = np.zeros((len(queries), queries.lengths.max() + 2), int)
        codes = code_points(map(_MARKED.format, queries.forms))
        grid[expand(queries.lengths + 2)] = find(self._codes, codes) + _RESERVED
        return grid
