from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize, pad

from ...layers.blocks import Dropout, Rows
from ...layers.running import shared_tensor
from .graph import N_PIECE_FEATURES, Graphs, PieceGraph
from .layers import CharacterAttention, GraphAttention, Readout, RowReadout
from .related import N_WORD_FEATURES
from .settings import GrmSettings

# Skip-gram vectors say less than the means. Any longer, and the optimiser's steps add more noise.
_TRAINED_LENGTH = 0.2
# Beside batch-normalised states, these let likeness and the rows lead from the first steps.
_LIKENESS_GAIN, _STATE_GAIN, _CORRECTION_GAIN = 3.0, 0.3, 0.05


class Output(NamedTuple):
    """:param vectors: Shape ``(n_targets, width)``.
    :param attention: Each edge's, in the first layer and the second. Shape ``(2, n_edges)``.
    :param shares: Each piece's and related word's in the ``RowReadout``; empty without one.
    """

    vectors: Any
    attention: Any
    shares: Any


class _Likeness(nn.Module):
    """How each node's spelling bears on its target's, as a state that attention can read."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_piece = nn.Linear(N_PIECE_FEATURES, width)
        self.of_word = nn.Linear(N_WORD_FEATURES, width)

    def forward(self, graphs: Graphs) -> Tensor:
        """Shape ``(n_nodes, width)``; zeros for the targets."""
        outer = [self.of_piece(graphs.piece_likeness), self.of_word(graphs.related_likeness)]
        return pad(torch.cat(outer).relu(), (0, 0, len(graphs.characters), 0))


class GrmNetwork(nn.Module):
    piece_vectors: Tensor
    trained_vectors: Tensor | None

    def __init__(self, settings: GrmSettings, graph: PieceGraph) -> None:
        super().__init__()
        width = graph.lexicon.width
        state = settings.state_width or width
        self.rows = Rows(graph.lexicon)
        self.register_buffer("piece_vectors", shared_tensor(graph.vectors), persistent=False)
        self.characters = (
            CharacterAttention(state, dropout=settings.dropout) if settings.self_attention else None
        )
        self.narrow = nn.Linear(width, state) if settings.state_width else nn.Identity()
        self.norm = nn.BatchNorm1d(state)
        dropout, use_positions = settings.attention_dropout, settings.position_embeddings
        self.first = GraphAttention(state, dropout=dropout, use_positions=use_positions)
        self.second = GraphAttention(state, dropout=dropout, use_positions=use_positions)
        self.activation = nn.PReLU()
        self.dropout = Dropout(settings.dropout)
        self.fuse = nn.Linear(3 * state, state if settings.readout else width)
        self.readout = Readout(state, width, mask=settings.mask) if settings.readout else None
        self.likeness = _Likeness(state) if settings.by_likeness else None
        self.row_readout = None
        if self.readout and settings.by_likeness:
            self.row_readout = RowReadout(2 * state)
            for parameter in self.readout.outer.parameters():
                nn.init.zeros_(parameter)  # it has only to correct the other
        trained = None if graph.trained is None else shared_tensor(graph.trained)
        self.register_buffer("trained_vectors", trained, persistent=False)
        self.align = None
        if trained is not None and settings.piece_vectors == "both":
            self.align = nn.Linear(trained.shape[1], width, bias=False)
            nn.init.zeros_(self.align.weight)  # one epoch does not undo a random map's noise

    def forward(self, graphs: Graphs) -> Output:
        rows = torch.cat([self._piece_features(graphs), self.rows(graphs.related)])
        initial = self.norm(self.node_features(graphs, rows))
        if self.likeness:
            likeness = _LIKENESS_GAIN * self.likeness(graphs)
            initial = initial + likeness
        first, first_attention = self.first(initial, graphs.edges, graphs.positions)
        first = self.dropout(self.activation(first))
        second, second_attention = self.second(first, graphs.edges, graphs.positions)

        # The paper's readout reaches no further than the pieces.
        n_targets = len(graphs.characters)
        inner = slice(n_targets + len(graphs.pieces))
        fused = self.fuse(torch.cat([initial[inner], first[inner], self.dropout(second[inner])], 1))
        vectors, shares = fused[:n_targets], rows.new_empty(0)
        if self.readout:
            vectors = self.readout(fused, graphs.edges, graphs.piece_targets, len(initial))
        if self.row_readout:
            states = torch.cat([likeness, _STATE_GAIN * second], 1)[n_targets:]
            targets = torch.cat([graphs.piece_targets, graphs.related_targets])
            means, shares = self.row_readout(states, rows, targets, n_targets)
            vectors = means + _CORRECTION_GAIN * vectors
        return Output(vectors.float(), torch.stack([first_attention, second_attention]), shares)

    def node_features(self, graphs: Graphs, rows: Tensor) -> Tensor:
        """:param rows: Of the pieces, and then the related words. Shape ``(n_outer, width)``.
        :returns: Shape ``(n_nodes, state_width)``.
        """
        outer = self.narrow(rows)
        if self.characters is None:
            return pad(outer, (0, 0, len(graphs.characters), 0))
        return torch.cat([self.characters(graphs.characters), outer])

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
