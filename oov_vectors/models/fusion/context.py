"""Revising a spelling's estimate in the light of its sentences."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Ints, boundaries, expand, norms
from ..._util.rows import group_sums
from ..._util.weights import relu
from ...corpus.contexts import OFFSETS, Contexts
from .features import N_RELATIVES
from .spelling import Reading

_BLOCK = 16
_N_COMMON = 60
_NEAR = 3
_N_CANDIDATES = 4
# The most sentences that the network is told of, though it reads them all. In training only common
# words have more, so it would take a rare word for a common one.
_COUNTED_SENTENCES = 8


class Guess(NamedTuple):
    """What the network is told of the spelling.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that each should have. Shape ``(n_words,)``.
    :param candidates: The weightiest relatives, or -1. Shape ``(n_words, n_candidates)``.
    :param shares: Their weights, in the same shape.
    """

    vectors: Any
    expected: Any
    candidates: Any
    shares: Any

    @classmethod
    def of(cls, reading: Reading) -> Self:
        best = np.argsort(-reading.weights[:, :N_RELATIVES], 1, kind="stable")[:, :_N_CANDIDATES]
        cells = np.arange(len(best))[:, None], best
        candidates = reading.relatives[cells], reading.weights[cells]
        return cls(reading.vectors, reading.expected, *candidates)


class Revision(NamedTuple):
    """:param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that the network expects of each. Shape ``(n_words,)``.
    :param weights: Each token's share in its word's answer. Shape ``(n_blocks, block)``.
    """

    vectors: Any
    expected: Any
    weights: Any


class ContextBatch(NamedTuple):
    """Words' context tokens, in blocks of equal size so that little goes on padding.

    :param tokens: Lexicon ids, or -1. Shape ``(n_blocks, block)``, like the next two.
    :param slots: Each token's slot in its window, or one past the last if that is unknown.
    :param sentences: Each token's sentence.
    :param owners: Each block's word. Shape ``(n_blocks,)``.
    :param n_sentences: Shape ``(n_words,)``.
    """

    spelt: Guess
    tokens: Any
    slots: Any
    sentences: Any
    owners: Any
    n_sentences: Any

    @classmethod
    def of(cls, spelt: Guess, contexts: Contexts) -> Self:
        # The commonest words say something only when they stand close.
        least_id = np.where(np.abs(OFFSETS) <= _NEAR, 0, _N_COMMON)
        sentences, slots = np.nonzero(contexts.windows >= least_id)
        sizes = np.bincount(contexts.owners[sentences], minlength=len(contexts.counts))
        n_blocks = np.maximum(-(-sizes // _BLOCK), 1)
        words, places = expand(sizes)
        cells = boundaries(n_blocks)[words] * _BLOCK + places

        def in_blocks(values: Ints, blank: int) -> Ints:
            grid = np.full(n_blocks.sum() * _BLOCK, blank)
            grid[cells] = values
            return grid.reshape(-1, _BLOCK)

        return cls(
            spelt,
            in_blocks(contexts.windows[sentences, slots], -1),
            in_blocks(np.where(contexts.located[sentences], slots, len(OFFSETS)), 0),
            in_blocks(sentences, 0),
            expand(n_blocks)[0],
            contexts.counts,
        )


class Ops(NamedTuple):
    """A network's layers, and what else differs between answering in numpy and training in torch.

    :param rows: From lexicon ids to centred vectors.
    :param sums: As :func:`group_sums`.
    """

    xp: Any
    linear: Callable[[str, Any], Any]
    parameter: Callable[[str], Any]
    rows: Callable[[Any], Any]
    floats: Callable[[Any], Any] = np.float32
    norms: Callable[[Any], Any] = norms
    relu: Callable[[Any], Any] = relu
    sums: Callable[[Any, Any, int], Any] = group_sums
    dropout: Callable[[Any], Any] = np.asarray
    detach: Callable[[Any], Any] = np.asarray

    def cat(self, *parts: Any) -> Any:
        return self.xp.concatenate(parts, -1)

    def mlp(self, name: str, inputs: Any) -> Any:
        return self.linear(f"{name}.2", self.relu(self.linear(f"{name}.0", inputs)))

    def unit(self, vectors: Any) -> Any:
        return vectors / self.norms(vectors).clip(min=1e-12)


def revise(ops: Ops, batch: ContextBatch, max_count: int = _COUNTED_SENTENCES) -> Revision:
    """Attend over the context words twice, and gate the result against the spelling's estimate.

    :param max_count: The most sentences that the network is told of.
    """
    xp, cat, linear, spelt, owners = ops.xp, ops.cat, ops.linear, batch.spelt, batch.owners
    guess, direction = spelt.vectors, ops.unit(spelt.vectors)
    vectors, sketch = ops.rows(batch.tokens), ops.parameter("sketch").T
    lengths = ops.norms(vectors) + 1e-3

    def per_word(blocks: Any) -> Any:
        return ops.sums(blocks, owners, len(guess))

    def along(directions: Any) -> Any:
        """From each word's ``(n_directions, width)`` to its tokens' parts in them."""
        return (directions[owners] @ vectors.swapaxes(1, 2)).swapaxes(1, 2) / lengths

    def attend(layer: str, states: Any) -> tuple[Any, Any]:
        """A softmax over all of a word's tokens and the option of none, and its log total."""
        odds = xp.exp(8 * xp.tanh(ops.floats(linear(layer, states)) / 4))
        odds = odds * (batch.tokens >= 0)[:, :, None]
        totals = per_word(odds.sum(1)) + 1
        return odds / totals[owners, None], xp.log(totals)

    n_sentences = ops.floats(batch.n_sentences[:, None])
    count = n_sentences.clip(max=max_count)
    sureness = 3 * spelt.expected[:, None], 3 * ops.norms(guess)
    counts = xp.log1p(count), 1 / (count + 1)
    word = linear("describe_guess", cat(*sureness, *counts, direction @ sketch))
    fit, rank = (
        along(direction[:, None]),
        xp.log(ops.floats(batch.tokens + 10))[..., None] / 3 - 2.5,
    )
    features = cat(vectors @ sketch / lengths, 5 * fit, 5 * fit**2, rank, rank**2, 2 * lengths)
    slots = ops.parameter("slots.weight")[batch.slots]
    states = ops.relu(linear("describe", features) + slots + word[owners, None])
    attention, _ = attend("first_scores", states)

    agreement = 5 * (along(per_word(attention.swapaxes(1, 2) @ vectors)) - attention * lengths)
    states = ops.relu(linear("reconsider", cat(states, agreement, 3 * attention)))
    attention, mass = attend("second_scores", states)
    # Per sentence, so that a hundred sentences look like the most that training had.
    mass = (mass - xp.log(n_sentences + 1))[:, :, None] / 3
    heads, looked_at = (per_word(attention.swapaxes(1, 2) @ part) for part in (vectors, states))
    head_fit = 5 * (heads @ direction[:, :, None])
    per_head = cat(looked_at, head_fit, 3 * xp.sqrt(ops.norms(heads) ** 2 + 1e-6), mass)
    summary = cat(ops.relu(word), per_head.reshape(len(guess), -1))

    opened = (1 + xp.tanh(ops.floats(ops.mlp("gate", summary)) / 2)) / 2
    mixing, gates = opened[:, :-3].reshape(len(guess), 2, -1), opened[:, -3:]
    (direct, indirect), scale = (mixing @ heads).swapaxes(0, 1), guess.shape[1] ** 0.5
    hidden = ops.relu(linear("hidden", cat(scale * guess, scale * indirect / 2, summary)))
    keep, trust, amend = 2 * gates.T[:, :, None]
    revised = keep * guess + trust * linear("translate", direct) / 8
    revised = revised + amend * linear("correction", ops.dropout(hidden)) / (2 * scale)
    estimate = revised + _reweigh(ops, spelt, heads, cat(head_fit[:, :, 0], gates))

    sizes = cat(ops.norms(estimate), (estimate * direction).sum(1)[:, None])
    expected = ops.mlp("expect", ops.detach(cat(summary, 3 * sizes)))[:, 0]
    shares = mixing.sum(1) / mixing.sum((1, 2))[:, None]
    weights = (attention @ shares[owners, :, None])[:, :, 0]
    return Revision(*map(ops.floats, (estimate, expected, weights)))


def _reweigh(ops: Ops, spelt: Guess, heads: Any, about: Any) -> Any:
    """More of the relatives that suit the context, and less of those that do not."""
    candidates = ops.rows(spelt.candidates)
    directions, shares = ops.unit(candidates), spelt.shares[:, :, None]
    features = ops.cat(
        10 * directions @ heads.swapaxes(1, 2),
        ops.xp.tile(about[:, None], (1, _N_CANDIDATES, 1)),
        3 * shares,
        3 * directions @ spelt.vectors[:, :, None],
    )
    changes = ops.mlp("weigh_candidate", features) * ops.xp.sqrt(shares) / 4
    return (changes.swapaxes(1, 2) @ candidates)[:, 0]
