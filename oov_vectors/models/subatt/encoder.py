"""Transformer layers over packed sequences, so that no time goes on padding."""

from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..._util.arrays import Ints, boundaries, expand
from ...layers.blocks import Dropout
from ...layers.running import to_device

_ANCHOR = 1.0
_MIN_ANCHORED_WIDTH = 16
_ITEMS_IN_CACHE = 1024


class Packing(NamedTuple):
    """How items, laid end to end, make up sequences. Only attention itself needs the padded grid.

    :param sequences: Each item's sequence. Shape ``(n_items,)``.
    :param cells: Each item's place in the flattened grid. Shape ``(n_items,)``.
    :param visible: The grid's real cells. Shape ``(n_sequences, longest)``.
    :param sizes: Shape ``(n_sequences,)``.
    """

    sequences: Any
    cells: Any
    visible: Any
    sizes: Any

    @classmethod
    def of(cls, sizes: Ints) -> Self:
        sequences, places = expand(sizes)
        longest = sizes.max(initial=1)
        # An empty sequence sees one blank cell, since a softmax over nothing is not finite.
        visible = np.arange(longest) < np.maximum(sizes, 1)[:, None]
        return cls(sequences, sequences * longest + places, visible, sizes)

    def mean(self, states: Tensor) -> Tensor:
        """From ``(n_items, width)`` to ``(n_sequences, width)``; zeros for an empty sequence."""
        zeros = states.new_zeros(len(self.sizes), states.shape[1])
        sums = zeros.index_add(0, self.sequences, states)
        means: Tensor = sums / self.sizes.clamp(min=1)[:, None]
        return means


def count_heads(width: int, at_most: int) -> int:
    return max(heads for heads in range(1, at_most + 1) if width % heads == 0)


class EncoderLayer(nn.Module):
    """Self-attention, then a ReLU block, each as ``LayerNorm(x + Dropout(f(x)))``."""

    def __init__(
        self, width: int, *, inner_width: int, n_heads: int, dropout: float, residual_dropout: float
    ) -> None:
        super().__init__()
        self.n_heads, self.attention_dropout = n_heads, Dropout(dropout)
        self.project = nn.Linear(width, 3 * inner_width)
        self.merge = nn.Linear(inner_width, width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, 2 * inner_width),
            nn.ReLU(),
            Dropout(dropout),
            nn.Linear(2 * inner_width, width),
        )
        self.dropout = Dropout(residual_dropout)
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, states: Tensor, packing: Packing) -> Tensor:
        """:param states: Shape ``(n_items, width)``, as is the result."""
        weights, values = self._attend(states, packing)
        attended = self.attention_dropout(weights) @ values
        attended = attended.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, packing.cells)
        states = self.first_norm(states + self.dropout(self.merge(attended)))
        output: Tensor = self.second_norm(states + self.dropout(self.feed_forward(states)))
        return output

    def attention_received(self, states: Tensor, packing: Packing) -> Tensor:
        """Each item's share of its sequence's attention, over all heads. Shape ``(n_items,)``."""
        weights = self._attend(states, packing)[0].mean(1)
        received = (weights * packing.visible[:, :, None]).sum(1).flatten()[packing.cells]
        shares: Tensor = received / packing.sizes[packing.sequences]
        return shares

    def _attend(self, states: Tensor, packing: Packing) -> tuple[Tensor, Tensor]:
        """Weights and values, of shape ``(n_sequences, n_heads, longest, longest or head_width)``.

        These are plain products and a softmax on every device. ``scaled_dot_product_attention``
        may pick cuDNN, which plans anew for each of our hundreds of shapes, and both its choice of
        kernel and its dropout go through the whole process's state.
        """
        projected = self.project(states)
        grid = projected.new_zeros(packing.visible.numel(), projected.shape[1])
        grid = grid.index_copy(0, packing.cells, projected).unflatten(0, packing.visible.shape)
        queries, keys, values = grid.unflatten(2, (3, self.n_heads, -1)).permute(2, 0, 3, 1, 4)
        scores = queries / keys.shape[3] ** 0.5 @ keys.mT
        return scores.masked_fill_(~packing.visible[:, None, None], -torch.inf).softmax(3), values


class Encoder(nn.Module):
    """A stack of layers, and then each sequence's mean."""

    def __init__(self, n_layers: int, width: int, **layer_options: Any) -> None:
        super().__init__()
        self.layers = nn.ModuleList(EncoderLayer(width, **layer_options) for _ in range(n_layers))

    @torch.no_grad()
    def start_as_mean(self) -> None:
        """Set the weights so that the stack begins as the plain mean of its input.

        Layer normalisation gives all items one length, and so forgets which of them matter. A large
        constant in two dimensions makes it nearly linear, and gives the layers a handle by which to
        weigh each item. The last layer takes the constant out again.
        """
        layers = [layer for layer in self.layers if isinstance(layer, EncoderLayer)]
        for layer in layers:
            for block in (layer.merge, layer.feed_forward[-1]):
                for parameter in block.parameters():
                    parameter.zero_()
        if layers and (width := layers[0].merge.out_features) >= _MIN_ANCHORED_WIDTH:
            signs = torch.tensor([1.0, -1.0], device="cpu")
            layers[0].merge.bias[:2] = signs * _ANCHOR * width**0.5
            layers[-1].second_norm.weight.fill_((1 + 2 * _ANCHOR**2) ** 0.5)[:2] = 0

    def forward(self, states: Tensor, packing: Packing) -> Tensor:
        """From ``(n_items, width)`` to ``(n_sequences, width)``."""
        n_groups = min(len(states) // _ITEMS_IN_CACHE, len(packing.sizes))
        if n_groups < 2 or not (states.is_cpu and self.layers):
            return self._encode(states, packing)
        # Groups of like length need little padding, and their attention fits in a CPU's cache.
        sizes = packing.sizes.numpy()
        order = np.argsort(sizes, kind="stable")
        groups = np.array_split(sizes[order], n_groups)
        sequences, places = expand(sizes[order])
        items = torch.from_numpy(boundaries(sizes)[order][sequences] + places)
        parts = states.index_select(0, items).split([int(group.sum()) for group in groups])
        packings = (to_device(Packing.of(group), states.device) for group in groups)
        return torch.cat(list(map(self._encode, parts, packings)))[np.argsort(order)]

    def _encode(self, states: Tensor, packing: Packing) -> Tensor:
        for layer in self.layers if len(states) else ():
            states = layer(states, packing)
        return packing.mean(states)

    def attention_received(self, states: Tensor, packing: Packing) -> Tensor:
        """The mean over the layers; equal shares if there are none. Shape ``(n_items,)``."""
        shares = []
        for layer in self.layers if len(states) else ():
            assert isinstance(layer, EncoderLayer)
            shares.append(layer.attention_received(states, packing))
            states = layer(states, packing)
        return torch.stack(shares).mean(0) if shares else 1 / packing.sizes[packing.sequences]
