"""The network that reads a word's spelling clues."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from ...lexicon import Lexicon
from ..networks import Rows
from ..quantised import QuantisedVectors
from .clues import N_RELATIVE_FEATURES, N_TAGS, Clues
from .pieces import N_FEATURES
from .settings import FusionSettings

_SKETCH_WIDTH = 8
_MASKED = -1e4


class Reading(NamedTuple):
    """A network's answer.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that the network expects of each. Shape ``(n_words,)``.
    :param weights: The share of each thing that it attended to.
    """

    vectors: Any
    expected: Any
    weights: Any


class SpellingNetwork(nn.Module):
    """Weighs the clues twice, first by their spelling and then by how well they agree.

    The answer is a gated sum of the attention heads plus a learnt correction, which supplies what
    no clue holds, such as the offset from *walk* to *walked*.
    """

    def __init__(self, settings: FusionSettings, lexicon: Lexicon, means: QuantisedVectors) -> None:
        super().__init__()
        width, clue, heads = lexicon.width, settings.clue_width, settings.n_heads
        self.rows, self.means = Rows(lexicon), means
        self.describe_relative = nn.Linear(N_RELATIVE_FEATURES, clue)
        self.describe_piece = nn.Linear(N_FEATURES, clue)
        self.tags = nn.EmbeddingBag(N_TAGS, clue, mode="sum")
        nn.init.zeros_(self.tags.weight)
        self.sketch = nn.Parameter(torch.randn(_SKETCH_WIDTH, width))
        self.first_scores = nn.Linear(clue, heads)
        self.summarise = nn.Linear(heads * (clue + 1), clue)
        self.reconsider = nn.Linear(clue, clue)
        self.weigh_agreement = nn.Linear(2 * heads + _SKETCH_WIDTH + 1, clue)
        self.second_scores = nn.Linear(clue, heads)
        summary = heads * (clue + 1)
        self.gate = nn.Sequential(
            nn.Linear(summary, 2 * clue), nn.ReLU(), nn.Linear(2 * clue, 3 * heads)
        )
        self.hidden = nn.Linear(2 * width + summary, settings.hidden_width)
        self.correction = nn.Linear(settings.hidden_width, width)
        nn.init.zeros_(self.correction.weight)
        self.shrink = nn.Parameter(torch.ones(width))
        self.expect = nn.Sequential(
            nn.Linear(summary + 2 + _SKETCH_WIDTH, 64), nn.ReLU(), nn.Linear(64, 1)
        )
        self.expect_from_hidden = nn.Linear(settings.hidden_width, _SKETCH_WIDTH)

    def forward(self, clues: Clues) -> Reading:
        """:returns: Weights of shape ``(n_words, n_relatives + n_pieces)``."""
        vectors = self.clue_vectors(clues)
        lengths = torch.linalg.vector_norm(vectors, dim=2, keepdim=True) + 1e-3
        absent = _MASKED * (torch.cat([clues.relatives, clues.pieces], 1) < 0)[:, None]

        tags = self.tags(clues.relative_tags.flatten(0, 1)).unflatten(0, clues.relatives.shape)
        relatives = self.describe_relative(clues.relative_features) + tags
        states = relu(torch.cat([relatives, self.describe_piece(clues.piece_features)], 1))
        attention = (self.first_scores(states).mT + absent).softmax(2)
        heads, summary = _pool(attention, vectors, states)

        # A clue agrees with a head by what the *other* clues put there.
        probes = torch.cat([heads, self.sketch.expand(len(heads), -1, -1)], 1)
        products = (probes @ vectors.mT).mT / lengths
        agreement, sketch = products.split([heads.shape[1], _SKETCH_WIDTH], 2)
        agreement = 4 * (agreement - attention.mT * lengths)
        evidence = torch.cat([agreement, 3 * attention.mT, sketch, 2 * lengths], 2)
        states = relu(
            self.reconsider(states)
            + self.weigh_agreement(evidence)
            + self.summarise(summary)[:, None]
        )
        attention = (2 * self.second_scores(states).mT + absent).softmax(2)
        heads, summary = _pool(attention, vectors, states)

        gates = self.gate(summary).unflatten(1, (3, -1)).sigmoid()
        mixes = gates @ heads
        scale = heads.shape[2] ** 0.5 / 2
        hidden = relu(self.hidden(torch.cat([scale * mixes[:, 1:].flatten(1), summary], 1)))
        estimate = self.shrink * mixes[:, 0] / 2 + self.correction(hidden) / (4 * scale)

        sizes = torch.stack([estimate.norm(dim=1), mixes[:, 0].norm(dim=1)], 1)
        sure = torch.cat(
            [summary.detach(), 3 * sizes.detach(), self.expect_from_hidden(hidden.detach())], 1
        )
        weights = (gates[:, :1] @ attention)[:, 0] / gates[:, 0].sum(1, keepdim=True)
        return Reading(estimate.float(), self.expect(sure)[:, 0].float(), weights.float())

    def clue_vectors(self, clues: Clues) -> Tensor:
        """Relatives' rows, then pieces' means without the word itself; zeros for empty places."""
        pieces = self.means(clues.pieces.clamp(min=0))
        shares = clues.own_shares[:, :, None]
        pieces.addcmul_(shares, self.rows(clues.own_ids)[:, None], value=-1)
        pieces.mul_((clues.pieces >= 0)[:, :, None] / (1 - shares))
        relatives = self.rows(clues.relatives).mul_((clues.relatives >= 0)[:, :, None])
        return torch.cat([relatives, pieces], 1)


def _pool(attention: Tensor, vectors: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
    """Each head's mean vector, and a summary of what the heads looked at.

    :param attention: Shape ``(n_words, n_heads, n_clues)``.
    :returns: Shapes ``(n_words, n_heads, width)`` and ``(n_words, n_heads * (clue_width + 1))``.
    """
    heads = attention @ vectors
    lengths = (heads.square().sum(2, keepdim=True) + 1e-6).sqrt()
    return heads, torch.cat([attention @ states, 3 * lengths], 2).flatten(1)
