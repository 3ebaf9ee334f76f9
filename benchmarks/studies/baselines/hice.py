"""HiCE: Hu, Chen, Chang and Sun (2019), a transformer over contexts beside a character CNN."""

from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from oov_vectors.layers.blocks import Dropout, cosine_loss
from oov_vectors.models.subatt.network import Inputs, SubAttNetwork
from oov_vectors.models.subatt.settings import SubAttSettings
from oov_vectors.queries import Queries
from oov_vectors.retrieval.ngrams import Bags
from oov_vectors.tables.lexicon import Lexicon

from .trained import Alphabet, TrainedBaseline

_CONTEXT_BRANCH = SubAttSettings(subword_layers=0, weigh_tokens=False, joint_width=0)
_CHARACTER_WIDTH = 32
_WINDOW_SIZES = (2, 4, 6, 8)


class _Inputs(NamedTuple):
    """:param characters: 0 pads. Shape ``(n_words, longest)``."""

    characters: Any
    contexts: Inputs


class _CharacterCnn(nn.Module):
    def __init__(self, n_characters: int, width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(n_characters, _CHARACTER_WIDTH, padding_idx=0)
        self.filters = nn.ModuleList(nn.Linear(n * _CHARACTER_WIDTH, width) for n in _WINDOW_SIZES)
        self.output = nn.Sequential(
            Dropout(0.3), nn.Linear(len(_WINDOW_SIZES) * width, width), nn.LayerNorm(width)
        )

    def forward(self, characters: Tensor) -> Tensor:
        """A window starts at each character, so padding changes nothing."""
        is_real, longest = characters > 0, max(_WINDOW_SIZES)
        windows = nn.functional.pad(characters, (0, longest - 1)).unfold(1, longest, 1)[is_real]
        embedded = self.characters(windows).flatten(1)
        features = torch.cat([each(embedded[:, : each.in_features]) for each in self.filters], 1)
        return self.output(torch.segment_reduce(features, "max", lengths=is_real.sum(1)).relu())


class _Network(SubAttNetwork):
    """SubAtt took its context branch from HiCE."""

    def __init__(self, lexicon: Lexicon, n_characters: int, n_layers: int) -> None:
        settings = replace(_CONTEXT_BRANCH, context_layers=n_layers)
        super().__init__(settings, lexicon, n_ngrams=0, pretrained=None)
        self.spelling = _CharacterCnn(n_characters, lexicon.width)
        self.gate = nn.Linear(1, 1)  # of the number of sentences
        nn.init.constant_(self.gate.weight, 0.1)
        self.output = nn.Linear(lexicon.width, lexicon.width)
        nn.init.eye_(self.output.weight)

    def forward(self, inputs: _Inputs) -> Tensor:
        words = inputs.contexts.sentences_in_words
        from_context = self.context_encoder(self.encode_sentences(inputs.contexts), words)
        counts = words.sizes[:, None].float()
        gates = self.gate(counts).sigmoid() * (counts > 0)
        return self.output(gates * from_context + (1 - gates) * self.spelling(inputs.characters))


class Hice(TrainedBaseline):
    name: ClassVar[str] = "hice"
    reads_context: ClassVar[bool] = True
    needs_corpus: ClassVar[bool] = True
    n_layers: ClassVar[int] = 2
    """Over the sentences' vectors."""

    def build(self) -> nn.Module:
        self.alphabet = Alphabet(self.lexicon)
        return _Network(self.lexicon, len(self.alphabet), self.n_layers)

    def inputs(self, queries: Queries, rng: np.random.Generator | None = None) -> _Inputs:
        no_ngrams = Bags.of(np.empty(0, int), np.empty(0, int), len(queries))
        contexts = Inputs.of(no_ngrams, queries.contexts, _CONTEXT_BRANCH.reach)
        return _Inputs(self.alphabet.encode(queries), contexts)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return cosine_loss(outputs, targets)


class Hice8(Hice):
    """As deep as SubAtt, whose paper adds it to show that depth alone is not the gain."""

    name: ClassVar[str] = "hice-8"
    n_layers: ClassVar[int] = 8
