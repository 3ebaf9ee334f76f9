"""The network that reads a word's spelling clues."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from ...retrieval.pieces import N_FEATURES
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from .. import dual
from ..dual import Dual, EmbeddingSum, Linear, ReLU, cat, floats, like, norms, relu, softmax
from ..networks import Rows, infer
from .features import N_RELATIVE_FEATURES, N_TAGS, Clues
from .settings import FusionSettings

_SKETCH_WIDTH = 3
_CONFIDENCE_WIDTH = 8
_MASKED = -1e4
_FEW_WORDS = 16  # up to this many, numpy is the quicker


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
        self.describe_relative = Linear(N_RELATIVE_FEATURES, clue)
        self.describe_piece = Linear(N_FEATURES, clue)
        self.tags = EmbeddingSum(N_TAGS, clue)
        nn.init.zeros_(self.tags.weight)
        self.sketch = nn.Parameter(torch.randn(_SKETCH_WIDTH, width))
        self.first_scores = Linear(clue, heads)
        self.summarise = Linear(heads * (clue + 1), clue)
        self.reconsider = Linear(clue, clue)
        self.weigh_agreement = Linear(2 * heads + _SKETCH_WIDTH + 1, clue)
        self.second_scores = Linear(clue, heads)
        self.slip_scores = nn.Sequential(Linear(clue, clue), ReLU(), Linear(clue, 1))
        summary = heads * (clue + 1)
        self.gate = nn.Sequential(Linear(summary, 2 * clue), ReLU(), Linear(2 * clue, 3 * heads))
        self.hidden = Linear(2 * width + summary, settings.hidden_width)
        self.correction = Linear(settings.hidden_width, width)
        nn.init.zeros_(self.correction.weight)
        self.shrink = nn.Parameter(torch.ones(width))
        self.expect = nn.Sequential(
            Linear(summary + 2 + _CONFIDENCE_WIDTH, 64), ReLU(), Linear(64, 1)
        )
        self.expect_from_hidden = Linear(settings.hidden_width, _CONFIDENCE_WIDTH)

    def read(self, clues: Clues) -> Reading:
        """From arrays to arrays, by the quicker way."""
        is_few = len(clues.relatives) <= _FEW_WORDS and self.shrink.is_cpu
        reading: Reading = self(clues) if is_few else infer(self, clues)
        return reading

    def forward(self, clues: Clues) -> Reading:
        vectors = self._clue_vectors(clues)
        library, (n_words, n_relatives) = dual.library(vectors), clues.relatives.shape
        lengths = norms(vectors) + 1e-3
        present = (cat([clues.relatives, clues.pieces], 1) >= 0)[:, None]
        absent = _MASKED * floats(~present)

        relatives = self.describe_relative(clues.relative_features) + self.tags(clues.relative_tags)
        states = relu(cat([relatives, self.describe_piece(clues.piece_features)], 1))
        attention = softmax(self.first_scores(states).swapaxes(1, 2) + absent) * present
        heads, summary = _pool(attention, vectors, states)

        # A clue agrees with a head by what the *other* clues put there.
        sketch = library.broadcast_to(like(heads, self.sketch), (n_words, *self.sketch.shape))
        products = (cat([heads, sketch], 1) @ vectors.swapaxes(1, 2)).swapaxes(1, 2) / lengths
        shares = attention.swapaxes(1, 2)
        agreement = 4 * (products[:, :, :-_SKETCH_WIDTH] - shares * lengths)
        evidence = cat([agreement, 3 * shares, products[:, :, -_SKETCH_WIDTH:], 2 * lengths], 2)
        states = relu(
            self.reconsider(states)
            + self.weigh_agreement(evidence)
            + self.summarise(summary)[:, None]
        )
        attention = softmax(2 * self.second_scores(states).swapaxes(1, 2) + absent) * present
        heads, summary = _pool(attention, vectors, states)

        gates = dual.sigmoid(self.gate(summary).reshape(n_words, 3, -1))
        mixes = gates @ heads
        scale = heads.shape[2] ** 0.5 / 2
        hidden = relu(self.hidden(cat([scale * mixes[:, 1:].reshape(n_words, -1), summary], 1)))
        mix = mixes[:, 0]
        estimate = like(mix, self.shrink) * mix / 2 + self.correction(hidden) / (4 * scale)

        signs = dual.detached(cat([summary, 3 * norms(estimate), 3 * norms(mix)], 1))
        expected = self.expect(cat([signs, self.expect_from_hidden(dual.detached(hidden))], 1))
        weights = (gates[:, :1] @ attention)[:, 0] / gates[:, 0].sum(1)[:, None]
        slips = 3 * self.slip_scores(states[:, :n_relatives])[:, :, 0] + absent[:, 0, :n_relatives]
        slips = cat([slips, library.full_like(slips[:, :1], 3)], 1)
        return Reading(*map(floats, (estimate, expected[:, 0], weights, slips)))

    def _clue_vectors(self, clues: Clues) -> Dual:
        """Relatives' rows, then pieces' means without the word itself; anything for empty places.

        :returns: Shape ``(n_words, n_clues, width)``.
        """
        if not dual.is_array(clues.pieces):
            return self._clue_vectors_in_place(clues)
        pieces, shares = self.means(clues.pieces), clues.own_shares[:, :, None]
        if clues.own_ids is not None:
            pieces = (pieces - shares * self.rows(clues.own_ids)[:, None]) / (1 - shares)
        return cat([self.rows(clues.relatives), pieces], 1)

    def _clue_vectors_in_place(self, clues: Clues) -> Tensor:
        """This is a batch's largest tensor, so it is filled in as few passes as can be."""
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


def _pool(attention: Dual, vectors: Dual, states: Dual) -> tuple[Dual, Dual]:
    """Each head's mean vector, and a summary of what the heads looked at.

    :param attention: Shape ``(n_words, n_heads, n_clues)``.
    :returns: Shapes ``(n_words, n_heads, width)`` and ``(n_words, n_heads * (clue_width + 1))``.
    """
    heads = attention @ vectors
    return heads, cat([attention @ states, 3 * norms(heads)], 2).reshape(len(heads), -1)
