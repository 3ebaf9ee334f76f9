"""What the rest of the package asks of a model."""

from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeVar

import numpy as np

from .._util.arrays import Arrays
from ..queries import Estimates, Evidence, Queries
from ..retrieval.relatives import RelativeIndex
from ..settings import Settings
from ..tables.lexicon import Lexicon
from .rules.settings import Priors

if TYPE_CHECKING:
    from ..training.loop import Trainer
    from ..training.splits import TrainingData

SettingsT = TypeVar("SettingsT", bound=Settings)


class Model(Protocol[SettingsT]):
    """Estimates centred vectors. A word's answer never depends on the others in its batch.

    :param half_way_odds: The log-odds of a typo at which an estimate of confidence 1 is moved half
        way to its correction's row.
    """

    name: ClassVar[str]
    settings_class: ClassVar[type[Settings]]
    reads_context: ClassVar[bool]
    needs_corpus: ClassVar[bool] = False
    half_way_odds: ClassVar[float] = 3.0

    settings: SettingsT

    def estimate(self, queries: Queries) -> Estimates:
        """Answer one of :meth:`Queries.batches`."""

    def explain(self, query: Queries) -> Evidence:
        """What :meth:`estimate` weighs for a single word."""

    def mixes_typos(self) -> bool:
        """Whether its estimates lean towards corrections by themselves."""
        return False

    def typo_priors(self) -> Priors:
        return Priors()

    def relative_index(self) -> RelativeIndex | None:
        """The model's index, if it has one, so that spelling correction need not build its own."""
        return None

    def word_graph(self, word: str) -> dict[str, Any] | None:
        """The graph that the model draws for a word, with its weights, if it draws one."""
        return None

    def to_arrays(self) -> Arrays:
        """Everything that :meth:`from_arrays` needs beside the settings and the lexicon."""

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: SettingsT, lexicon: Lexicon) -> Self: ...


class Recipe(Protocol):
    """How a model is fitted: the ``train.py`` in its folder."""

    def fit(self, data: "TrainingData", settings: Any, trainer: "Trainer", /) -> Model[Any]:
        """Learn from ``data.lexicon``, which lacks the held-out words."""

    def refit(self, model: Any, lexicon: Lexicon, /) -> Model[Any]:
        """Take in the whole lexicon, as far as that is possible without training again."""


def estimate_all(model: Model[Any], queries: Queries) -> Estimates:
    """Answer one or more queries, in bounded memory."""
    parts = [model.estimate(batch) for batch in queries.batches()]
    return Estimates(*(np.concatenate(column) for column in zip(*parts, strict=True)))
