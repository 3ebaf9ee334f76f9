"""The two networks as torch trains them. ``spelling`` and ``context`` answer with their weights."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from ...corpus.contexts import OFFSETS
from ...layers.blocks import Dropout, QuantisedEmbedding, Rows
from ...retrieval.piece_search import PIECE_FEATURES
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from .columns import N_RELATIVE_FEATURES, N_SPLIT_FEATURES, N_TAGS
from .context import ContextBatch, Ops, Revision, revise
from .features import Features
from .settings import FusionSettings
from .spelling import CONFIDENCE_WIDTH, SKETCH_WIDTH, Reading

STATE_WIDTH, N_HEADS = 32, 3  # of the state that describes an item, and of attention over them
_CONTEXT_SKETCH_WIDTH = 8
_MASKED = -1e4
_MOST_SENTENCES = 32  # in a training example


class SpellingNetwork(nn.Module):
    """Weighs relatives and pieces twice, first by their spelling and then by how well they agree.

    The answer is a gated sum of the attention heads plus a learnt correction, which supplies what
    no relative holds, such as the offset from *walk* to *walked*.

    :param hidden_width: 0 leaves out all that has the table's width, so that it serves any table.
    """

    def __init__(self, lexicon: Lexicon, means: QuantisedVectors, hidden_width: int) -> None:
        super().__init__()
        width, state, heads = lexicon.width, STATE_WIDTH, N_HEADS
        summary = heads * (state + 1)
        self.rows, self.means = Rows(lexicon), QuantisedEmbedding(means)
        self.describe_relative = nn.Linear(N_RELATIVE_FEATURES, state)
        self.describe_piece = nn.Linear(len(PIECE_FEATURES), state)
        self.tags = nn.EmbeddingBag(N_TAGS, state, mode="sum")
        nn.init.zeros_(self.tags.weight)
        self.first_scores = nn.Linear(state, heads)
        self.summarise = nn.Linear(summary, state)
        self.reconsider = nn.Linear(state, state)
        self.weigh_agreement = nn.Linear(2 * heads + SKETCH_WIDTH + 1, state)
        self.second_scores = nn.Linear(state, heads)
        self.describe_split = nn.Linear(N_SPLIT_FEATURES, state)
        self.joined_score = mlp(2 * state, state, 1)
        self.gate = mlp(summary, 2 * state, 3 * heads)
        self.expect = mlp(summary + 2 + CONFIDENCE_WIDTH, 64, 1)
        self.hidden = nn.Linear(2 * width + summary, hidden_width) if hidden_width else None
        if not hidden_width:
            self.register_buffer("sketch", torch.zeros(SKETCH_WIDTH, width), persistent=False)
            return
        self.sketch = nn.Parameter(torch.randn(SKETCH_WIDTH, width))
        self.correction = nn.Linear(hidden_width, width)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)
        self.shrink = nn.Parameter(torch.ones(width))
        self.expect_from_hidden = nn.Linear(hidden_width, CONFIDENCE_WIDTH)

    def forward(self, features: Features) -> Reading:
        n_words, n_relatives = features.relatives.shape
        vectors = self._vectors(features)
        lengths = _norms(vectors) + 1e-3
        present = (torch.cat([features.relatives, features.pieces], 1) >= 0)[:, None]
        absent = _MASKED * (~present).float()

        def attend(scores: Tensor, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            """Attention, each head's mean vector, and a summary of what the heads looked at."""
            attention = (scores.mT + absent).softmax(2) * present
            heads = attention @ vectors
            return (
                attention,
                heads,
                torch.cat([attention @ states, 3 * _norms(heads)], 2).flatten(1),
            )

        tags = self.tags(features.relative_tags.flatten(0, 1)).unflatten(0, (n_words, n_relatives))
        relatives = self.describe_relative(features.relative_features) + tags
        states = relu(torch.cat([relatives, self.describe_piece(features.piece_features)], 1))
        attention, heads, summary = attend(self.first_scores(states), states)

        # A vector agrees with a head by what the *others* put there.
        probes = torch.cat([heads, self.sketch.expand(n_words, -1, -1)], 1)
        fits, sketch = ((probes @ vectors.mT).mT / lengths).tensor_split([-SKETCH_WIDTH], 2)
        agreement = 4 * (fits - attention.mT * lengths)
        evidence = torch.cat([agreement, 3 * attention.mT, sketch, 2 * lengths], 2)
        states = self.reconsider(states) + self.weigh_agreement(evidence)
        word, split = self.summarise(summary), self.describe_split(features.split_features)
        states = relu(states + (word + split)[:, None])
        attention, heads, summary = attend(2 * self.second_scores(states), states)

        gates = self.gate(summary).sigmoid().unflatten(1, (3, -1))
        mixes, scale = gates @ heads, heads.shape[2] ** 0.5 / 2
        mix, others = mixes[:, 0], mixes[:, 1:].flatten(1)
        estimate, hints = mix / 2, summary.new_zeros(n_words, CONFIDENCE_WIDTH)
        if self.hidden:
            hidden = relu(self.hidden(torch.cat([scale * others, summary], 1)))
            estimate = self.shrink * estimate + self.correction(hidden) / (4 * scale)
            hints = self.expect_from_hidden(hidden.detach())

        signs = torch.cat([summary, 3 * _norms(estimate), 3 * _norms(mix)], 1).detach()
        expected = self.expect(torch.cat([signs, hints], 1))
        shares = (gates[:, :1] @ attention)[:, 0] / gates[:, 0].sum(1)[:, None]
        joined = self.joined_score(torch.cat([word, split], 1))[:, 0] * 3
        estimate, expected, shares = (part.float() for part in (estimate, expected[:, 0], shares))
        return Reading(estimate, expected, shares, joined.float(), features.relatives)

    def _vectors(self, features: Features) -> Tensor:
        """Relatives' rows, then pieces' means without the word itself; anything for empty places.

        This is a batch's largest tensor, so it is filled in as few passes as can be.

        :returns: Shape ``(n_words, n_relatives + n_pieces, width)``.
        """
        rows, means = self.rows, self.means
        sizes = [features.relatives.shape[1], features.pieces.shape[1]]
        vectors = rows.mean.new_empty(len(features.pieces), sum(sizes), len(rows.mean))
        relatives, pieces = vectors.split(sizes, 1)
        raw = embedding(rows.rows[features.relatives], rows.table).float()
        torch.add(rows.mean / -rows.scale, raw, alpha=1 / rows.scale, out=relatives)
        pieces.copy_(embedding(features.pieces.clamp(min=0), means.codes))
        pieces.mul_((means.scales[features.pieces] / (1 - features.own_shares))[:, :, None])
        if features.own_ids is not None:
            shares = features.own_shares[:, :, None]
            pieces.addcmul_(shares / (shares - 1), rows(features.own_ids)[:, None])
        return vectors


def mlp(n_inputs: int, n_hidden: int, n_outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(n_inputs, n_hidden), nn.ReLU(), nn.Linear(n_hidden, n_outputs))


def _norms(vectors: Tensor) -> Tensor:
    lengths: Tensor = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    return lengths


class ContextNetwork(nn.Module):
    """The layers of :func:`revise`."""

    def __init__(self, settings: FusionSettings, lexicon: Lexicon) -> None:
        super().__init__()
        width, state, heads = lexicon.width, STATE_WIDTH, N_HEADS
        self.rows = Rows(lexicon)
        self.slots = nn.Embedding(len(OFFSETS) + 1, state)
        nn.init.normal_(self.slots.weight, std=0.2)
        self.sketch = nn.Parameter(torch.randn(_CONTEXT_SKETCH_WIDTH, width))
        self.describe = nn.Linear(_CONTEXT_SKETCH_WIDTH + 5, state)
        self.describe_guess = nn.Linear(_CONTEXT_SKETCH_WIDTH + 4, state)
        self.first_scores = nn.Linear(state, heads)
        self.reconsider = nn.Linear(state + 2 * heads, state)
        self.second_scores = nn.Linear(state, heads)
        summary = state + heads * (state + 3)
        self.gate = mlp(summary, 2 * state, 2 * heads + 3)
        self.weigh_candidate = mlp(2 * heads + 5, state, 1)
        self.translate = nn.Linear(width, width, bias=False)
        nn.init.eye_(self.translate.weight)
        self.hidden = nn.Linear(2 * width + summary, settings.hidden_width)
        self.dropout = Dropout(0.2)
        self.correction = nn.Linear(settings.hidden_width, width)
        nn.init.zeros_(self.correction.weight)
        self.expect = mlp(summary + 2, 64, 1)

    def forward(self, batch: ContextBatch) -> Revision:
        ops = Ops(
            torch,
            linear=lambda name, inputs: self.get_submodule(name)(inputs),
            parameter=self.get_parameter,
            rows=self.rows,
            floats=Tensor.float,
            norms=_norms,
            relu=relu,
            sums=lambda rows, groups, n: rows.new_zeros(n, *rows.shape[1:]).index_add(
                0, groups, rows
            ),
            dropout=self.dropout,
            detach=Tensor.detach,
        )
        return revise(ops, batch, _MOST_SENTENCES)
