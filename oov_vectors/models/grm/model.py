from collections import defaultdict
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, nested, under_prefix
from ...layers.running import infer, restored, weights_of
from ...queries import Estimates, Evidence, Queries
from ...results import Weighted
from ...retrieval.relatives import RelativeIndex
from ...settings import Settings
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from ..protocol import Model
from .graph import Graphs, PieceGraph
from .network import GrmNetwork, Output
from .settings import GrmSettings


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

    def estimate(self, queries: Queries) -> Estimates:
        graphs = self.graph.draw(queries, self.settings.n_related, None)
        output = infer(self.network, graphs)
        n_pieces = np.bincount(graphs.piece_targets, minlength=len(queries))
        signals = np.stack([1 / (n_pieces + 1), queries.lengths / (n_pieces + 1)], 1)
        evidence = [self._evidence(graphs, output)] if queries.explain else None
        vectors = (output.vectors - self.offset) * self.scale
        return Estimates(vectors, signals, n_pieces > 0, None, evidence)

    def _evidence(self, graphs: Graphs, output: Output) -> Evidence:
        """A piece has its weight in the readout; a word, its pieces' attention to it."""
        pieces, words = self._weigh(graphs, output), defaultdict[str, float](float)
        for piece, linked in pieces:
            for word, attention in linked:
                words[word] += attention * piece.weight
        return Evidence([Weighted(*item) for item in words.items()], [p for p, _ in pieces])

    def relative_index(self) -> RelativeIndex | None:
        return self.graph.relatives

    def word_graph(self, word: str) -> dict[str, Any]:
        own_id = self.graph.lexicon.ids.get(fold(word), -1)
        query = Queries.of([word], np.array([own_id]))
        graphs = self.graph.draw(query, self.settings.n_related, None)
        pieces = [
            piece._asdict() | {"words": [linked._asdict() for linked in words]}
            for piece, words in self._weigh(graphs, infer(self.network, graphs))
        ]
        return {"word": word, "pieces": pieces}

    def _weigh(self, graphs: Graphs, output: Output) -> list[tuple[Weighted, list[Weighted]]]:
        """Each piece's share in the answer, and each of its words' share in that."""
        n_inner, (sources, destinations) = 1 + len(graphs.pieces), graphs.edges
        if len(output.shares):  # a piece stands for itself, and for its part of each of its words
            own = np.r_[0, output.shares]
            is_link = (sources >= n_inner) & (destinations < n_inner)
            parts = is_link * own[sources] / np.bincount(sources, is_link).clip(1)[sources]
            totals = own + np.bincount(destinations, parts)
            shares, attention = totals[1:n_inner], parts / totals[destinations].clip(1e-12)
        else:
            attention = output.attention.mean(0)
            shares = np.bincount(destinations)[1:n_inner] ** -0.5
            shares /= max(shares.sum(), 1e-12)
        known, found = self.graph.lexicon.words, []
        for node, (piece, share) in enumerate(zip(graphs.pieces, shares.tolist(), strict=True), 1):
            edges = np.flatnonzero((sources >= n_inner) & (destinations == node))
            edges = edges[np.argsort(-attention[edges], kind="stable")]
            words = [known[word] for word in graphs.related[sources[edges] - n_inner]]
            linked = list(map(Weighted, words, attention[edges].tolist()))
            found.append((Weighted(self.graph.wordpieces.pieces[piece], share), linked))
        return found

    def to_arrays(self) -> Arrays:
        network, scale = weights_of(self.network), np.array([self.scale])
        return nested(graph=self.graph, network=network, scale=scale, offset=self.offset)

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: GrmSettings, lexicon: Lexicon) -> Self:
        graph = PieceGraph.from_arrays(under_prefix("graph", arrays), lexicon)
        network = restored(lambda: GrmNetwork(settings, graph), under_prefix("network", arrays))
        return cls(settings, graph, network, float(arrays["scale"][0]), arrays["offset"])
