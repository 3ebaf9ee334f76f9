"""Revising a spelling's estimate in the light of its sentences."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..._util.arrays import Floats, Ints, boundaries, expand, norms, unit
from ..._util.rows import group_sums
from ...corpus.contexts import OFFSETS, Contexts
from ...tables.lexicon import Lexicon
from .spelling import N_CANDIDATES, SpellingEstimates
from .weights import Weights, cat, relu, sigmoid

_BLOCK = 16
_N_COMMON = 60
_NEAR = 3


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

    spelt: SpellingEstimates
    tokens: Any
    slots: Any
    sentences: Any
    owners: Any
    n_sentences: Any

    @classmethod
    def of(cls, spelt: SpellingEstimates, contexts: Contexts) -> Self:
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


def revise(weights: Weights, batch: ContextBatch, lexicon: Lexicon, max_count: int) -> Revision:
    """``ContextNetwork``, on arrays, and told of no more than ``max_count`` sentences."""
    spelt, owners = batch.spelt, batch.owners
    guess, direction = spelt.vectors, unit(spelt.vectors)
    vectors = lexicon.centred(batch.tokens)
    lengths = norms(vectors) + 1e-3
    sketch = weights["sketch"].T

    def per_word(blocks: Floats) -> Floats:
        return group_sums(blocks, owners, len(guess))

    def attend(layer: str, states: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(8 * np.tanh(weights.linear(layer, states) / 4))
        odds *= (batch.tokens >= 0)[:, :, None]
        totals = per_word(odds.sum(1)) + 1
        return odds / totals[owners, None], np.log(totals)

    n_sentences = batch.n_sentences[:, None].astype(np.float32)
    about = [3 * spelt.expected[:, None], 3 * norms(guess), 2 * spelt.corrected[:, None]]
    count = n_sentences.clip(max=max_count)
    about += [np.log1p(count.clip(max=32)), 1 / (count + 1), direction @ sketch]
    word = weights.linear("describe_guess", cat(about))
    fit = vectors @ direction[owners, :, None] / lengths
    rank = np.log(batch.tokens[:, :, None] + 10) / 3 - 2.5
    features = cat([vectors @ sketch / lengths, 5 * fit, 5 * fit**2, rank, rank**2, 2 * lengths])
    slots = weights["slots.weight"][batch.slots]
    states = relu(weights.linear("describe", features) + slots + word[owners, None])
    attention, _ = attend("first_scores", states)
    heads = per_word(attention.swapaxes(1, 2) @ vectors)

    agreement = 5 * (vectors @ heads[owners].swapaxes(1, 2) / lengths - attention * lengths)
    states = relu(weights.linear("reconsider", cat([states, agreement, 3 * attention])))
    attention, mass = attend("second_scores", states)
    mass = (mass - np.log(n_sentences + 1))[:, :, None] / 3
    heads, looked_at = (per_word(attention.swapaxes(1, 2) @ part) for part in (vectors, states))
    head_fit = 5 * (heads @ direction[:, :, None])
    per_head = cat([looked_at, head_fit, 3 * np.sqrt(norms(heads) ** 2 + 1e-6), mass])
    summary = cat([relu(word), per_head.reshape(len(guess), -1)])

    mixing, gates = np.split(sigmoid(weights.mlp("gate", summary)), [-3], 1)
    mixing, scale = mixing.reshape(len(guess), 2, -1), guess.shape[1] ** 0.5
    direct, indirect = (mixing @ heads).swapaxes(0, 1)
    hidden = relu(weights.linear("hidden", cat([scale * guess, scale * indirect / 2, summary])))
    keep, trust, amend = 2 * gates.T[:, :, None]
    revised = keep * guess + trust * weights.linear("translate", direct) / 8
    revised += amend * weights.linear("correction", hidden) / (2 * scale)
    estimate = revised + spelt.corrected[:, None] * (guess - revised)
    estimate += _recall(weights, spelt, heads, cat([head_fit[:, :, 0], gates]), lexicon)

    sizes = cat([norms(estimate), (estimate * direction).sum(1, keepdims=True)])
    expected = weights.mlp("expect", cat([summary, 3 * sizes]))[:, 0]
    shares = mixing.sum(1) / mixing.sum((1, 2))[:, None]
    return Revision(estimate, expected, (attention @ shares[owners, :, None])[:, :, 0])


def _recall(
    weights: Weights, spelt: SpellingEstimates, heads: Floats, about: Floats, lexicon: Lexicon
) -> Floats:
    candidates = lexicon.centred(spelt.candidates)
    directions, shares = unit(candidates), spelt.shares[:, :, None]
    features = [
        10 * directions @ heads.swapaxes(1, 2),
        about[:, None].repeat(N_CANDIDATES, 1),
        3 * shares,
        3 * directions @ spelt.vectors[:, :, None],
    ]
    changes = weights.mlp("weigh_candidate", cat(features)) * np.sqrt(shares) / 4
    return np.asarray((changes.swapaxes(1, 2) @ candidates)[:, 0])
