"""The GRM model."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from torch import Tensor

from ..._util.arrays import Arrays, Floats, Ints, under_prefix, with_prefix
from ...results import Weighted
from ...tables.lexicon import Lexicon
from ...text.synonyms import synonym_sets
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage, epochs_for
from ..networks import cosine_loss, infer, restored, weights_of
from ..protocol import Model
from ..queries import Estimates, Evidence, Queries
from ..scale import fitting_scale
from ..settings import Settings
from .graph import Graphs, PieceGraph
from .network import GrmNetwork, Output, nt_xent
from .positives import Positives
from .settings import GrmSettings

_BUDGET = 400_000
_ALIGNMENT_WORDS = 12_000


@dataclass(eq=False)
class Grm(Model[GrmSettings]):
    """The contrastive loss fixes neither the length nor the origin of the network's output.

    :param scale: With ``offset``, of shape ``(width,)``, what maps it to centred vectors.
    """

    name: ClassVar[str] = "grm"
    settings_class: ClassVar[type[Settings]] = GrmSettings
    reads_context: ClassVar[bool] = False

    settings: GrmSettings
    graph: PieceGraph
    network: GrmNetwork
    scale: float
    offset: Floats

    @classmethod
    def fit(cls, data: TrainingData, settings: GrmSettings, trainer: Trainer) -> Self:
        lexicon = data.lexicon
        with trainer.progress.stage("Linking words to their pieces"):
            graph = PieceGraph.learn(lexicon, settings.n_pieces)
            wants_synonyms = settings.augmentation and settings.synonym_positives > 0
            synonyms = synonym_sets(data.synonyms, data.lang) if wants_synonyms else []
            positives = Positives(settings, lexicon, synonyms)
        model = cls(settings, graph, GrmNetwork(settings, graph), 1.0, np.zeros_like(lexicon.mean))
        trainer.run(model.stage(positives, lambda: data.validation.score(model.estimate)))
        model._align(np.random.default_rng(trainer.seed))
        return model

    def stage(self, positives: Positives, validate: Callable[[], float]) -> Stage:
        settings, lexicon = self.settings, self.graph.lexicon

        def make_batch(ids: Ints, rng: np.random.Generator) -> tuple[Graphs, Floats]:
            graphs = self.graph.draw(self._known(ids), settings.n_related, rng)
            return graphs, lexicon.centred(positives.draw(ids, graphs, rng))

        def loss(output: Output, targets: Tensor) -> Tensor:
            contrast = nt_xent(output.vectors, targets, settings.temperature)
            return contrast + settings.cosine_weight * cosine_loss(output.vectors, targets)

        return Stage(
            name="graph",
            network=self.network,
            n_examples=len(lexicon),
            make_batch=make_batch,
            loss=loss,
            validate=validate,
            schedule=Schedule(
                epochs=settings.epochs or epochs_for(len(lexicon), budget=_BUDGET, at_most=4),
                batch_size=settings.batch_size,
                learning_rate=settings.learning_rate,
                decay=settings.decay,
                accumulate=settings.accumulate,
            ),
        )

    def _known(self, ids: Ints) -> Queries:
        return Queries.of([self.graph.lexicon.forms[word] for word in ids.tolist()], ids)

    def _align(self, rng: np.random.Generator) -> None:
        """Set the scale and the offset, from a sample of the training words."""
        lexicon = self.graph.lexicon
        ids = rng.permutation(len(lexicon))[:_ALIGNMENT_WORDS]
        outputs = np.concatenate([self.estimate(b).vectors for b in self._known(ids).batches()])
        self.offset = outputs.mean(0)
        self.scale = fitting_scale(outputs - self.offset, lexicon.centred(ids))

    def refit(self, lexicon: Lexicon) -> Self:
        graph = PieceGraph.link(lexicon, self.graph.wordpieces.pieces, self.graph.alphabet)
        network = restored(lambda: GrmNetwork(self.settings, graph), weights_of(self.network))
        return type(self)(self.settings, graph, network, self.scale, self.offset)

    def estimate(self, queries: Queries) -> Estimates:
        graphs = self.graph.draw(queries, self.settings.n_related, None)
        vectors = (infer(self.network, graphs).vectors - self.offset) * self.scale
        n_pieces = np.bincount(graphs.piece_targets, minlength=len(queries))
        signals = np.stack([1 / (n_pieces + 1), queries.spellings.lengths / (n_pieces + 1)], 1)
        return Estimates(vectors, signals, n_pieces > 0)

    def explain(self, query: Queries) -> Evidence:
        """A piece has its weight in the readout; a word, its pieces' attention to it."""
        graphs = self.graph.draw(query, self.settings.n_related, None)
        attention = infer(self.network, graphs).attention.mean(0)
        sources, destinations = graphs.edges
        n_inner = 1 + len(graphs.pieces)
        shares = np.bincount(destinations)[1:n_inner] ** -0.5
        shares /= max(shares.sum(), 1e-12)
        words = defaultdict[str, float](float)
        for edge in np.flatnonzero((sources >= n_inner) & (destinations < n_inner)):
            word = self.graph.lexicon.words[graphs.related[sources[edge] - n_inner]]
            words[word] += attention[edge] * shares[destinations[edge] - 1]
        pieces = [self.graph.wordpieces.pieces[piece] for piece in graphs.pieces]
        return Evidence(
            [Weighted(*item) for item in words.items()], list(map(Weighted, pieces, shares))
        )

    def to_arrays(self) -> Arrays:
        graph = with_prefix("graph", self.graph.to_arrays())
        alignment: Arrays = {"scale": np.array([self.scale]), "offset": self.offset}
        return graph | with_prefix("network", weights_of(self.network)) | alignment

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: GrmSettings, lexicon: Lexicon) -> Self:
        graph = PieceGraph.from_arrays(under_prefix("graph", arrays), lexicon)
        network = restored(lambda: GrmNetwork(settings, graph), under_prefix("network", arrays))
        return cls(settings, graph, network, float(arrays["scale"][0]), arrays["offset"])
