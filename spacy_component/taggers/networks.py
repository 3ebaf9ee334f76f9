"""PyTorch layers over sequences laid end to end, so that none sees padding or its neighbours.

Each takes ``tokens`` of shape ``(n_tokens, width)`` and the sequences' ``lengths``, all positive.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence


class BiLstm(nn.Module):
    """One bidirectional layer. thinc's has wrong gradients, and its wrapped one reads padding."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)

    def forward(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """:returns: Shape ``(n_tokens, width)``."""
        # Packing row numbers, not rows, leaves one gather to differentiate in place of a copy each.
        rows = torch.arange(len(tokens), device=tokens.device)
        packed = pack_sequence(list(rows.split(lengths)), enforce_sorted=False)
        states: Tensor = self.lstm(packed._replace(data=tokens[packed.data]))[0].data
        return states[packed.data.argsort()]


class PooledConvolutions(nn.Module):
    """Convolutions of several sizes, ReLU, and each filter's maximum over the text (Kim, 2014)."""

    def __init__(self, width: int, *, window_sizes: Sequence[int], n_filters: int) -> None:
        super().__init__()
        self.gap = max(window_sizes) - 1
        self.convolutions = nn.ModuleList(nn.Conv1d(width, n_filters, n) for n in window_sizes)

    def forward(self, tokens: Tensor, lengths: list[int]) -> Tensor:
        """:returns: Shape ``(n_sequences, len(window_sizes) * n_filters)``."""
        owners = torch.repeat_interleave(torch.tensor(lengths, device=tokens.device))
        # A window starts at each token. Zeros after each text keep it from reaching the next.
        places = torch.arange(len(tokens), device=tokens.device) + self.gap * owners
        spaced = tokens.new_zeros(len(tokens) + self.gap * len(lengths), tokens.shape[1])
        spaced[places] = tokens
        features = torch.cat([layer(spaced.T).T[places] for layer in self.convolutions], dim=1)
        floor = features.new_zeros(len(lengths), features.shape[1])  # a maximum with 0 is the ReLU
        return floor.scatter_reduce(0, owners[:, None].expand_as(features), features, "amax")
