"""The network that revises a spelling's estimate. ``context.revise`` answers with its weights."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, relu

from ...corpus.contexts import OFFSETS
from ...layers.blocks import Dropout, Rows
from ...tables.lexicon import Lexicon
from . import network
from .context import ContextBatch, Revision
from .settings import FusionSettings
from .spelling import N_CANDIDATES, SpellingEstimates

_SKETCH_WIDTH = 8


class ContextNetwork(nn.Module):
    """Attends over the context words twice, and gates the result against the spelling's guess.

    The guess's strongest relatives are weighed again too, since a sentence can tell which word a
    misspelling stands for.
    """

    def __init__(self, settings: FusionSettings, lexicon: Lexicon) -> None:
        super().__init__()
        width, state, heads = lexicon.width, network.STATE_WIDTH, network.N_HEADS
        self.rows = Rows(lexicon)
        self.slots = nn.Embedding(len(OFFSETS) + 1, state)
        nn.init.normal_(self.slots.weight, std=0.2)
        self.sketch = nn.Parameter(torch.randn(_SKETCH_WIDTH, width))
        self.describe = nn.Linear(_SKETCH_WIDTH + 5, state)
        self.describe_guess = nn.Linear(_SKETCH_WIDTH + 5, state)
        self.first_scores = nn.Linear(state, heads)
        self.reconsider = nn.Linear(state + 2 * heads, state)
        self.second_scores = nn.Linear(state, heads)
        summary = state + heads * (state + 3)
        self.gate = network.mlp(summary, 2 * state, 2 * heads + 3)
        self.weigh_candidate = network.mlp(2 * heads + 5, state, 1)
        self.translate = nn.Linear(width, width, bias=False)
        nn.init.eye_(self.translate.weight)
        self.hidden = nn.Linear(2 * width + summary, settings.hidden_width)
        self.dropout = Dropout(0.2)
        self.correction = nn.Linear(settings.hidden_width, width)
        nn.init.zeros_(self.correction.weight)
        self.expect = network.mlp(summary + 2, 64, 1)

    def forward(self, batch: ContextBatch) -> Revision:
        guess, owners = batch.spelt.vectors, batch.owners
        direction, n_heads = normalize(guess), self.first_scores.out_features
        vectors = self.rows(batch.tokens)
        lengths = torch.linalg.vector_norm(vectors, dim=2, keepdim=True) + 1e-3
        is_token = (batch.tokens >= 0)[:, :, None]

        n_sentences = batch.n_sentences.float()
        sureness = [3 * batch.spelt.expected, 3 * guess.norm(dim=1), 2 * batch.spelt.corrected]
        about = torch.stack(
            [*sureness, n_sentences.clamp(max=32).log1p(), 1 / (n_sentences + 1)], 1
        )
        word = self.describe_guess(torch.cat([about, direction @ self.sketch.T], 1))
        fit = (direction[owners, None] @ vectors.mT).mT / lengths
        rank = (batch.tokens[:, :, None].float() + 10).log() / 3 - 2.5
        features = [
            vectors @ self.sketch.T / lengths,
            5 * fit,
            5 * fit**2,
            rank,
            rank**2,
            2 * lengths,
        ]
        states = relu(
            self.describe(torch.cat(features, 2)) + self.slots(batch.slots) + word[owners, None]
        )
        attention, _ = _attend(self.first_scores(states), is_token, owners, len(guess))
        heads = _per_word(attention.mT @ vectors, owners, len(guess))

        agreement = 5 * ((heads[owners] @ vectors.mT).mT / lengths - attention * lengths)
        states = relu(self.reconsider(torch.cat([states, agreement, 3 * attention], 2)))
        attention, mass = _attend(self.second_scores(states), is_token, owners, len(guess))
        # Per sentence, so that a hundred sentences look like the most that training had.
        mass = (mass - (n_sentences[:, None] + 1).log()) / 3
        heads = _per_word(attention.mT @ vectors, owners, len(guess))
        head_fit = 5 * (heads @ direction[:, :, None])
        head_lengths = 3 * (heads.square().sum(2, keepdim=True) + 1e-6).sqrt()
        looked_at = _per_word(attention.mT @ states, owners, len(guess))
        per_head = torch.cat([looked_at, head_fit, head_lengths, mass[:, :, None]], 2)
        summary = torch.cat([relu(word), per_head.flatten(1)], 1)

        mixing, gates = self.gate(summary).sigmoid().split([2 * n_heads, 3], 1)
        mixing = mixing.unflatten(1, (2, n_heads))
        direct, indirect = (mixing @ heads).unbind(1)
        scale = guess.shape[1] ** 0.5
        hidden = relu(self.hidden(torch.cat([scale * guess, scale * indirect / 2, summary], 1)))
        keep, trust, amend = 2 * gates.T[:, :, None]
        revised = (
            keep * guess
            + trust * self.translate(direct) / 8
            + amend * self.correction(self.dropout(hidden)) / (2 * scale)
        )
        # A misspelling's vector is right already: context may only choose among its sources.
        estimate = revised + batch.spelt.corrected[:, None] * (guess - revised)
        estimate = estimate + self._recall(batch.spelt, heads, head_fit, gates)

        sizes = torch.stack([estimate.norm(dim=1), (estimate * direction).sum(1)], 1)
        expected = self.expect(torch.cat([summary, 3 * sizes], 1).detach())[:, 0]
        shares = mixing.sum(1) / mixing.sum((1, 2))[:, None]
        weights = (attention @ shares[owners, :, None])[:, :, 0]
        return Revision(estimate.float(), expected.float(), weights.float())

    def _recall(
        self, spelt: SpellingEstimates, heads: Tensor, head_fit: Tensor, gates: Tensor
    ) -> Tensor:
        """More of the relatives that suit the context, and less of those that do not."""
        candidates = self.rows(spelt.candidates)
        directions, shares = normalize(candidates, dim=2), spelt.shares[:, :, None]
        features = [
            10 * directions @ heads.mT,
            torch.cat([head_fit[:, :, 0], gates], 1)[:, None].expand(-1, N_CANDIDATES, -1),
            3 * shares,
            3 * directions @ spelt.vectors[:, :, None],
        ]
        changes = self.weigh_candidate(torch.cat(features, 2)) * shares.sqrt() / 4
        return torch.bmm(changes.mT, candidates)[:, 0]


def _per_word(blocks: Tensor, owners: Tensor, n_words: int) -> Tensor:
    """Sum the blocks of each word."""
    return blocks.new_zeros(n_words, *blocks.shape[1:]).index_add(0, owners, blocks)


def _attend(
    scores: Tensor, is_token: Tensor, owners: Tensor, n_words: int
) -> tuple[Tensor, Tensor]:
    """A softmax over all of a word's tokens, and the option of attending to none.

    :param scores: Shape ``(n_blocks, block, n_heads)``.
    :returns: Weights in that shape, and each head's log total, of shape ``(n_words, n_heads)``.
    """
    weights = (8 * (scores.float() / 4).tanh()).exp() * is_token
    totals = _per_word(weights.sum(1), owners, n_words) + 1
    return weights / totals[owners, None], totals.log()
