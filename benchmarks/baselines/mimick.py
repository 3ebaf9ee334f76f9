"""Mimick: Pinter, Guthrie and Eisenstein (2017), a BiLSTM over characters."""

from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from oov_vectors._util.arrays import Ints
from oov_vectors.queries import Queries

from .characters import Alphabet
from .trained import TrainedBaseline

_CHARACTER_WIDTH = 20
_STATE_WIDTH = 50


class _Network(nn.Module):
    def __init__(self, n_characters: int, width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(n_characters, _CHARACTER_WIDTH)
        self.lstm = nn.LSTM(_CHARACTER_WIDTH, _STATE_WIDTH, bidirectional=True)
        self.output = nn.Sequential(
            nn.Linear(2 * _STATE_WIDTH, width), nn.Tanh(), nn.Linear(width, width)
        )

    def forward(self, characters: Tensor) -> Tensor:
        """:param characters: Shape ``(n_words, longest)``."""
        lengths = (characters > 0).sum(1)
        packed = pack_padded_sequence(characters, lengths, batch_first=True, enforce_sorted=False)
        _, (final_states, _) = self.lstm(packed._replace(data=self.characters(packed.data)))
        return self.output(torch.cat(list(final_states), 1))


class Mimick(TrainedBaseline):
    name: ClassVar[str] = "mimick"

    def build(self) -> nn.Module:
        self.alphabet = Alphabet(self.lexicon)
        return _Network(len(self.alphabet), self.lexicon.width)

    def inputs(self, queries: Queries, rng: np.random.Generator | None = None) -> Ints:
        return self.alphabet.encode(queries.spellings)
