"""The network that reads a word's spelling clues."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad, relu

from ...lexicon import Lexicon
from ..networks import Rows
from ..quantised import QuantisedVectors
from .clues import N_RELATIVE_FEATURES, N_TAGS, Clues
from .pieces import N_FEATURES
from .settings import FusionSettings

_SKETCH_WIDTH = 3
_CONFIDENCE_WIDTH = 8
_MASKED = -1e4


class Reading(NamedTuple):
    """The spelling network's answer.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that the network expects of each. Shape ``(n_words,)``.
    :param weights: Each clue's share. Shape ``(n_words, n_relatives + n_pieces)``.
    :param slips: Logits that the word misspells each relative, and then that it misspells none.
        Shape ``(n_words, n_relatives + 1)``.
    """

    vectors: Any
    expected: Any
    weights: Any
    slips: Any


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
        self.slip_scores = nn.Sequential(nn.Linear(clue, clue), nn.ReLU(), nn.Linear(clue, 1))
        summary = heads * (clue + 1)
        self.gate = nn.Sequential(
            nn.Linear(summary, 2 * clue), nn.ReLU(), nn.Linear(2 * clue, 3 * heads)
        )
        self.hidden = nn.Linear(2 * width + summary, settings.hidden_width)
        self.correction = nn.Linear(settings.hidden_width, width)
        nn.init.zeros_(self.correction.weight)
        self.shrink = nn.Parameter(torch.ones(width))
        self.expect = nn.Sequential(
            nn.Linear(summary + 2 + _CONFIDENCE_WIDTH, 64), nn.ReLU(), nn.Linear(64, 1)
        )
        self.expect_from_hidden = nn.Linear(settings.hidden_width, _CONFIDENCE_WIDTH)

    def forward(self, clues: Clues) -> Reading:
        vectors = self.clue_vectors(clues)
        lengths = torch.linalg.vector_norm(vectors, dim=2, keepdim=True) + 1e-3
        present = (torch.cat([clues.relatives, clues.pieces], 1) >= 0)[:, None]
        absent = _MASKED * ~present

        tags = self.tags(clues.relative_tags.flatten(0, 1)).unflatten(0, clues.relatives.shape)
        relatives = self.describe_relative(clues.relative_features) + tags
        states = relu(torch.cat([relatives, self.describe_piece(clues.piece_features)], 1))
        attention = (self.first_scores(states).mT + absent).softmax(2) * present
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
        attention = (2 * self.second_scores(states).mT + absent).softmax(2) * present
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
        n_relatives = clues.relatives.shape[1]
        slips = 3 * self.slip_scores(states[:, :n_relatives])[:, :, 0] + absent[:, 0, :n_relatives]
        outputs = (estimate, self.expect(sure)[:, 0], weights, pad(slips, (0, 1), value=3.0))
        return Reading(*(output.float() for output in outputs))

    def clue_vectors(self, clues: Clues) -> Tensor:
        """Relatives' rows, then pieces' means without the word itself; anything for empty places.

        This is the largest array in the model, so it is filled in as few passes as can be.
        """
        rows, means = self.rows, self.means
        sizes = [clues.relatives.shape[1], clues.pieces.shape[1]]
        vectors = rows.mean.new_empty(len(clues.pieces), sum(sizes), len(rows.mean))
        relatives, pieces = vectors.split(sizes, 1)
        raw = embedding(rows.rows[clues.relatives], rows.table).float()
        torch.add(rows.mean / -rows.scale, raw, alpha=1 / rows.scale, out=relatives)
        pieces.copy_(embedding(clues.pieces.clamp(min=0), means.codes))
        pieces.mul_((means.scales[clues.pieces] / (1 - clues.own_shares))[:, :, None])
        if clues.own_ids is not None:
            shares = clues.own_shares[:, :, None]
            pieces.addcmul_(shares / (shares - 1), rows(clues.own_ids)[:, None])
        return vectors


def _pool(attention: Tensor, vectors: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
    """Each head's mean vector, and a summary of what the heads looked at.

    :param attention: Shape ``(n_words, n_heads, n_clues)``.
    :returns: Shapes ``(n_words, n_heads, width)`` and ``(n_words, n_heads * (clue_width + 1))``.
    """
    heads = attention @ vectors
    lengths = torch.linalg.vector_norm(heads, dim=2, keepdim=True)
    return heads, torch.cat([attention @ states, 3 * lengths], 2).flatten(1)
