"""Reading a word's spelling."""

from typing import Any, NamedTuple

import numpy as np

from ..._util.arrays import Floats, unit
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from ..weights import Weights, cat, norms, relu, sigmoid, softmax
from .features import Features

MASKED = -1e4
NO_TYPO_LOGIT = 3.0


class Reading(NamedTuple):
    """The spelling network's answer.

    :param vectors: Centred. Shape ``(n_words, width)``.
    :param expected: The cosine that the network expects of each. Shape ``(n_words,)``.
    :param weights: Each relative's and piece's share. Shape ``(n_words, n_relatives + n_pieces)``.
    :param typos: Logits that the word misspells each relative, that it is words run together, and
        that it is neither. Shape ``(n_words, n_relatives + 2)``.
    """

    vectors: Any
    expected: Any
    weights: Any
    typos: Any


def piece_vectors(features: Features, lexicon: Lexicon, means: QuantisedVectors) -> Floats:
    """The pieces' means, without the word itself. Shape ``(n_words, n_pieces, width)``."""
    pieces, own_shares = means[features.pieces], features.own_shares[:, :, None]
    if features.own_ids is None:
        return pieces
    own_rows = lexicon.centred(features.own_ids)[:, None]
    return np.asarray((pieces - own_shares * own_rows) / (1 - own_shares))


def bag_directions(features: Features, pieces: Floats) -> Floats:
    """Where each word's pieces point together, if all weigh alike. Shape ``(n_words, width)``."""
    weights = (features.pieces >= 0)[:, None] / (norms(pieces).swapaxes(1, 2) + 1e-6)
    return unit((weights @ pieces)[:, 0])


def read(weights: Weights, features: Features, lexicon: Lexicon, pieces: Floats) -> Reading:
    """``SpellingNetwork``, on arrays.

    :param pieces: From :func:`piece_vectors`.
    """
    n_words, n_relatives = features.relatives.shape
    vectors = np.concatenate([lexicon.centred(features.relatives), pieces], 1)
    lengths = norms(vectors) + 1e-3
    present = (np.hstack([features.relatives, features.pieces]) >= 0)[:, None]
    absent = np.float32(MASKED) * ~present

    def attend(scores: Floats, states: Floats) -> tuple[Floats, Floats, Floats]:
        attention = softmax(scores.swapaxes(1, 2) + absent) * present
        heads = attention @ vectors
        return attention, heads, cat([attention @ states, 3 * norms(heads)]).reshape(n_words, -1)

    relatives = weights.linear("describe_relative", features.relative_features)
    relatives += weights["tags.weight"][features.relative_tags].sum(2)
    pieces = weights.linear("describe_piece", features.piece_features)
    states = relu(np.concatenate([relatives, pieces], 1))
    attention, heads, summary = attend(weights.linear("first_scores", states), states)

    shares = attention.swapaxes(1, 2)
    agreement = 4 * (vectors @ heads.swapaxes(1, 2) / lengths - shares * lengths)
    evidence = cat([agreement, 3 * shares, vectors @ weights["sketch"].T / lengths, 2 * lengths])
    states = weights.linear("reconsider", states) + weights.linear("weigh_agreement", evidence)
    word = weights.linear("summarise", summary)
    split = weights.linear("describe_split", features.split_features)
    states = relu(states + (word + split)[:, None])
    attention, heads, summary = attend(2 * weights.linear("second_scores", states), states)

    gates = sigmoid(weights.mlp("gate", summary)).reshape(n_words, 3, -1)
    mixes, scale = gates @ heads, lexicon.width**0.5 / 2
    mix, others = mixes[:, 0], mixes[:, 1:].reshape(n_words, -1)
    hidden = relu(weights.linear("hidden", cat([scale * others, summary])))
    estimate = weights["shrink"] * mix / 2 + weights.linear("correction", hidden) / (4 * scale)

    signs = [summary, 3 * norms(estimate), 3 * norms(mix)]
    expected = weights.mlp("expect", cat([*signs, weights.linear("expect_from_hidden", hidden)]))
    shares = (gates[:, :1] @ attention)[:, 0] / gates[:, 0].sum(1)[:, None]
    typos = 3 * weights.mlp("typo_scores", states[:, :n_relatives])[:, :, 0]
    joined = 3 * weights.mlp("joined_score", cat([word, split]))
    typos = cat([typos + absent[:, 0, :n_relatives], joined, np.full((n_words, 1), NO_TYPO_LOGIT)])
    return Reading(estimate, expected[:, 0], shares, typos)
