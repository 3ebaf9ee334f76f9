"""GRM's layers as its authors' code defines them, and the fast preset's second readout."""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu, normalize
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import degree, scatter, softmax

from ...layers.blocks import Dropout, sinusoids
from .graph import N_CHARACTERS, N_POSITIONS


class CharacterAttention(nn.Module):
    """The target's first state: ``unit(Σ X + LayerNorm(softmax(XXᵀ / d^¼) X))``."""

    def __init__(self, width: int, *, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(N_CHARACTERS, width, padding_idx=0)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)

    def forward(self, characters: Tensor) -> Tensor:
        """From ids of shape ``(n_words, longest)``, 0 for padding, to ``(n_words, width)``."""
        states, is_real = self.embedding(characters), characters > 0
        scores = states @ states.mT / states.shape[2] ** 0.25
        attended = scores.masked_fill(~is_real[:, None], -1e9).softmax(2) @ states
        states = states + self.dropout(self.norm(attended))
        return normalize((states * is_real[:, :, None]).sum(1))


class GraphAttention(MessagePassing):  # type: ignore[misc]
    """``h'ᵢ = BatchNorm(ELU(Σⱼ αᵢⱼ (W hⱼ + PEᵢⱼ) + hᵢ + b))``, with one head.

    ``αᵢⱼ`` is the softmax over i's neighbours of ``LeakyReLU(a₁·W hᵢ + a₂·W hⱼ)``.
    """

    encodings: Tensor

    def __init__(self, width: int, *, dropout: float, use_positions: bool) -> None:
        super().__init__(aggr="add")
        self.transform = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 2, bias=False)
        nn.init.xavier_uniform_(self.transform.weight)
        nn.init.xavier_uniform_(self.score.weight)
        self.bias = nn.Parameter(torch.zeros(width))
        self.norm = nn.BatchNorm1d(width)
        self.dropout = Dropout(dropout)
        encodings = sinusoids(N_POSITIONS, width) * use_positions
        self.register_buffer("encodings", encodings, persistent=False)

    def forward(self, states: Tensor, edges: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """:param states: Shape ``(n_nodes, width)``.
        :returns: New states in that shape, and each edge's attention.
        """
        sources, destinations = edges
        states = self.dropout(states)
        values = self.dropout(self.transform(states))
        as_destination, as_source = self.score(values).float().unbind(1)
        scores = leaky_relu(as_destination[destinations] + as_source[sources], 0.2)
        attention = softmax(scores, destinations, num_nodes=len(states))
        weights = self.dropout(attention)
        # Summing by position first spares a vector of encodings for every edge.
        cells = destinations * N_POSITIONS + positions
        by_position = scatter(weights, cells, dim_size=len(states) * N_POSITIONS)
        received = self.propagate(edges, values=values, weights=weights)
        received = received + by_position.view(-1, N_POSITIONS) @ self.encodings
        return self.norm(elu(received + states + self.bias)), attention

    def message(self, values_j: Tensor, weights: Tensor) -> Tensor:
        return weights[:, None] * values_j


class Readout(nn.Module):
    """``Σⱼ W₂ W₁ PReLU(nⱼ) / √(degᵢ degⱼ) + b`` over a target's neighbours, itself masked out."""

    def __init__(self, width: int, output_width: int, *, mask: bool) -> None:
        super().__init__()
        self.mask = mask
        self.activation = nn.PReLU()
        self.inner = nn.Linear(width, width, bias=False)
        self.outer = nn.Linear(width, output_width)

    def forward(self, states: Tensor, edges: Tensor, piece_targets: Tensor, n_nodes: int) -> Tensor:
        """:param states: Of the targets and then their pieces. Shape ``(n_inner, width)``.
        :returns: Shape ``(n_targets, output_width)``.
        """
        n_targets = len(states) - len(piece_targets)
        norms = degree(edges[1], n_nodes, torch.float32)[: len(states), None].rsqrt()
        messages = self.inner(self.activation(states)) * norms
        received = scatter(messages[n_targets:], piece_targets, dim_size=n_targets)
        if not self.mask:
            received = received + messages[:n_targets]
        output: Tensor = self.outer(received * norms[:n_targets])
        return output


class RowReadout(nn.Module):
    """A weighted mean of the pieces' and related words' own vectors, which no layer has changed.

    They are weighed by their nodes' states, and then again by how well they agree with the others.
    """

    def __init__(self, width: int, *, hidden_width: int = 32) -> None:
        super().__init__()
        self.describe = nn.Linear(width, hidden_width)
        self.first_score = nn.Linear(hidden_width, 1, bias=False)
        self.second_score = nn.Sequential(
            nn.Linear(hidden_width + 3, hidden_width),
            nn.ReLU(),
            nn.Linear(hidden_width, 1, bias=False),
        )

    def forward(
        self, states: Tensor, rows: Tensor, targets: Tensor, n_targets: int
    ) -> tuple[Tensor, Tensor]:
        """:param states: Shape ``(n_outer, width)``: the nodes that are not targets.
        :param rows: Their vectors. Shape ``(n_outer, table_width)``.
        :returns: Means, of shape ``(n_targets, table_width)``, and each node's share in its own.
        """

        def weigh(scores: Tensor) -> tuple[Tensor, Tensor]:
            shares = softmax(2 * scores.float(), targets, num_nodes=n_targets)
            return scatter(shares * rows, targets, dim_size=n_targets), shares

        states = self.describe(states).relu()
        means, shares = weigh(self.first_score(states))
        lengths = rows.norm(dim=1, keepdim=True) + 1e-3
        overlaps = (means.index_select(0, targets) * rows).sum(1, keepdim=True)
        agreement = overlaps / lengths - shares * lengths  # less what the node itself put there
        evidence = torch.cat([states, 4 * agreement, 3 * shares, lengths], 1)
        means, shares = weigh(self.second_score(evidence))
        return means, shares[:, 0]
