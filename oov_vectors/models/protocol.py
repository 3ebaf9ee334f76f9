"""What the rest of the package asks of a model."""

from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeVar

from .._util.arrays import Arrays, joined, taken
from ..queries import Estimates, Queries
from ..retrieval.relatives import RelativeIndex
from ..settings import Settings
from ..tables.lexicon import Lexicon
from ..vocabulary import Vocabulary

if TYPE_CHECKING:
    from ..training.loop import Trainer
    from ..training.splits import TrainingData

SettingsT = TypeVar("SettingsT", bound=Settings)


class Model(Protocol[SettingsT]):
    """Estimates centred vectors. A word's answer never depends on the others in its batch."""

    name: ClassVar[str]
    settings_class: ClassVar[type[Settings]]
    reads_context: ClassVar[bool]
    needs_corpus: ClassVar[bool] = False
    needs_training: ClassVar[bool] = True

    settings: SettingsT

    def estimate(self, queries: Queries) -> Estimates:
        """Answer one of :meth:`Queries.batches`."""

    def estimate_all(self, queries: Queries) -> Estimates:
        """Answer one or more queries, in bounded memory."""
        distinct, each = (queries, slice(None)) if self.reads_context else queries.distinct()
        return taken(joined(map(self.estimate, distinct.batches())), each)

    def over(self, vocabulary: Vocabulary) -> Self:
        """The model, with all of these words to consult, if it consults any."""
        return self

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
