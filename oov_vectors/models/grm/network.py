"""GRM's network and its loss."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, pad

from ..networks import Dropout, Rows, shared_tensor
from .graph import Graphs, PieceGraph
from .layers import CharacterAttention, GraphAttention, Readout
from .settings import GrmSettings

# Skip-gram vectors say less than the means. Any longer, and the optimiser's steps add more noise.
_TRAINED_LENGTH = 0.2


class Output(NamedTuple):
    """:param vectors: Shape ``(n_targets, width)``.
    :param attention: Each edge's, in the first layer and the second. Shape ``(2, n_edges)``.
    """

    vectors: Any
    attention: Any


class GrmNetwork(nn.Module):
    piece_vectors: Tensor
    trained_vectors: Tensor | None

    def __init__(self, settings: GrmSettings, graph: PieceGraph) -> None:
        super().__init__()
        width = graph.lexicon.width
        self.rows = Rows(graph.lexicon)
        self.register_buffer("piece_vectors", shared_tensor(graph.vectors), persistent=False)
        self.characters = (
            CharacterAttention(width, dropout=settings.dropout) if settings.self_attention else None
        )
        self.norm = nn.BatchNorm1d(width)
        self.first, self.second = (
            GraphAttention(
                width,
                dropout=settings.attention_dropout,
                use_positions=settings.position_embeddings,
            )
            for _ in range(2)
        )
        self.activation = nn.PReLU()
        self.dropout = Dropout(settings.dropout)
        self.fuse = nn.Linear(3 * width, width)
        self.readout = Readout(width, mask=settings.mask) if settings.readout else None
        trained = None if graph.trained is None else shared_tensor(graph.trained)
        self.register_buffer("trained_vectors", trained, persistent=False)
        self.align = None
        if trained is not None and settings.piece_vectors == "both":
            self.align = nn.Linear(trained.shape[1], width, bias=False)
            nn.init.zeros_(self.align.weight)  # one epoch does not undo a random map's noise

    def forward(self, graphs: Graphs) -> Output:
        initial = self.norm(self.node_features(graphs))
        first, first_attention = self.first(initial, graphs.edges, graphs.positions)
        first = self.dropout(self.activation(first))
        second, second_attention = self.second(first, graphs.edges, graphs.positions)

        # The readout reaches no further than the pieces.
        n_targets = len(graphs.characters)
        inner = slice(n_targets + len(graphs.pieces))
        fused = self.fuse(torch.cat([initial[inner], first[inner], self.dropout(second[inner])], 1))
        if self.readout is None:
            vectors = fused[:n_targets]
        else:
            vectors = self.readout(fused, graphs.edges, graphs.piece_targets, len(initial))
        return Output(vectors.float(), torch.stack([first_attention, second_attention]))

    def node_features(self, graphs: Graphs) -> Tensor:
        """Shape ``(n_nodes, width)``."""
        pieces = self._piece_features(graphs)
        if self.characters is None:
            targets = pieces.new_zeros(len(graphs.characters), pieces.shape[1])
        else:
            targets = self.characters(graphs.characters)
        return torch.cat([targets, pieces, self.rows(graphs.related)])

    def _piece_features(self, graphs: Graphs) -> Tensor:
        """Shape ``(n_piece_nodes, width)``. A target's own row is taken out of the means."""
        shares = graphs.own_shares[:, None]
        means = self.piece_vectors[graphs.pieces] - shares * self.rows(graphs.own_ids)
        means = torch.where(shares < 1, means / (1 - shares).clamp(min=1e-6), 0)
        if self.trained_vectors is None:
            return means
        trained = self.trained_vectors[graphs.pieces]
        if self.align is None:
            return pad(trained, (0, means.shape[1] - trained.shape[1]))
        both: Tensor = means + _TRAINED_LENGTH * self.align(normalize(trained))
        return both


def nt_xent(outputs: Tensor, positives: Tensor, temperature: float) -> Tensor:
    """Each of the 2N vectors must pick its partner from the rest. Both are ``(N, width)``."""
    pooled = normalize(torch.cat([outputs, positives]))
    numbers = torch.arange(len(pooled), device=pooled.device)
    scores = (pooled @ pooled.T / temperature).masked_fill(numbers[:, None] == numbers, -torch.inf)
    return cross_entropy(scores, numbers.roll(len(outputs)))
