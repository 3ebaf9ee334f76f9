"""Fitting the speller's weights: each spelling must choose one of its candidates, or none."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from oov_vectors._util.arrays import Arrays, Floats, Ints, joined, taken, unit
from oov_vectors.corpus.sampling import ContextSample
from oov_vectors.layers.running import infer, weights_of
from oov_vectors.models.sentences import topics
from oov_vectors.spelling.edits import TAG_BITS
from oov_vectors.spelling.pairs import COLUMNS
from oov_vectors.spelling.scoring import sentence_features
from oov_vectors.spelling.speller import Speller
from oov_vectors.training.loop import Trainer
from oov_vectors.training.stage import Schedule, Stage

from .spellings import Example

# How common each kind of spelling is taken to be. No data says what text users will bring, so
# these were set on the tuning split, to change no more right words than the benchmarks allow.
PRIORS = {
    "made_up": 0.6,
    "made_up_keys": 0.005,
    "made_up_keys_alone": 0.22,  # in a language that has no real ones
    "real": 0.5,
    "real_keys": 0.1,
    "mined": 1.4,
    "keys": 6,
    "hidden_names": 0.4,
    "hidden_words": 0.2,
    "new_names": 7,
    "new_words": 0.15,
    "inflected": 0.07,
    "run_together": 0.1,
}
_WIDTHS = 96, 48
_TAG_PENALTY = 1e-5
_SENTENCE_GAIN = 5  # which brings those weights near 1, where they learn as fast as the others
_SURE = 0.5
_LIST_FLOORS = {1: 0.6, 3: 0.1, np.inf: 0.3}  # Zipf frequencies, with their shares of the cases


class Cases(NamedTuple):
    """:param features: Shape ``(n_words, n_candidates, len(FEATURES))``, like the next two.
    :param is_candidate: Shape ``(n_words, n_candidates)``.
    :param answers: The right column, or one past the last for none. Shape ``(n_words,)``.
    :param shares: Each one's share of its kind.
    """

    features: Any
    tags: Any
    sentences: Any
    is_candidate: Any
    answers: Any
    shares: Any


def cases_of(examples: Sequence[Example], speller: Speller, sample: ContextSample | None) -> Cases:
    """Those of the examples that leave the speller a choice."""
    lexicon = speller.vocabulary.lexicon
    texts, meant, hidden = (np.array(column, object) for column in zip(*examples, strict=True))
    own_ids, meant = lexicon.find(texts), meant.astype(int)
    keys = np.where(hidden, -1, own_ids)
    is_judged = np.array(list(map(speller.judged, texts, keys))) == texts
    chosen = np.flatnonzero(is_judged & ((own_ids != meant) | (meant < 0)))
    texts, own_ids, meant, keys = (column[chosen] for column in (texts, own_ids, meant, keys))
    grid, *pairs = speller.pairer.pair(texts, own_ids, keys >= 0)
    features, tags = (
        np.zeros((*grid.shape, a.shape[1]), t) for a, t in zip(pairs, "eH", strict=True)
    )
    features[grid >= 0], tags[grid >= 0] = pairs
    is_candidate = (grid >= 0) & (features[:, :, COLUMNS["is_forbidden"]] == 0)
    is_meant, sentences = (grid == meant[:, None]) & is_candidate, np.zeros((*grid.shape, 2), "e")
    if sample:  # for half of them, a sentence of the word that was meant
        owners = np.where(meant >= 0, meant, own_ids)
        contexts = sample.draw(owners, (owners >= 0) * (chosen % 2), np.random.default_rng(0))
        for part in np.array_split(np.arange(len(grid)), len(grid) // 2000 + 1):
            about = unit(topics(contexts.select(part), lexicon))
            sentences[part] = sentence_features(about, keys[part], grid[part], speller.vocabulary)
    # Right keys are drawn by the root of their frequency, so misspelt ones are weighed alike.
    shares = np.where((keys >= 0) & (meant >= 0), (keys + 100.0) ** -0.5, 1)
    shares *= len(shares) / shares.sum() / len(examples)
    answers = np.c_[is_meant, np.ones(len(grid), bool)].argmax(1)
    kept = np.where(meant >= 0, is_meant.any(1), is_candidate.any(1))
    return taken(Cases(features, tags, sentences, is_candidate, answers, shares), kept)


class _Logits(NamedTuple):
    """Each candidate's, and then a 0 for none. Shape ``(n_words, n_candidates + 1)``."""

    values: Any


class _Network(nn.Module):
    """The layers of ``logits_of``."""

    def __init__(self) -> None:
        super().__init__()
        self.tags = nn.Parameter(torch.zeros(2**TAG_BITS))
        self.sentences = nn.Parameter(torch.ones(2))
        self.direct, self.first = nn.Linear(len(COLUMNS), 1), nn.Linear(len(COLUMNS), _WIDTHS[0])
        self.second, self.output = nn.Linear(*_WIDTHS), nn.Linear(_WIDTHS[1], 1)
        nn.init.ones_(self.direct.weight[:, COLUMNS["edit_weight"]])

    def forward(self, cases: Cases) -> _Logits:
        there = cases.is_candidate
        features, tags = cases.features[there], cases.tags.long()[there]
        features[:, COLUMNS["edit_weight"]] = (self.tags[tags] * (tags > 0)).sum(1)
        hidden = self.second(self.first(features).relu()).relu()
        logits = (self.direct(features) + self.output(hidden))[:, 0]
        logits = logits + cases.sentences[there] @ (_SENTENCE_GAIN * self.sentences)
        return _Logits(pad(torch.full(there.shape, -1e4).masked_scatter(there, logits), (0, 1)))


def train(
    tables: Sequence[tuple[Mapping[str, Cases], float]], n_steps: int, trainer: Trainer
) -> Arrays:
    """Fit once, find the tables' own misspelt keys by their rows, and fit again with those.

    :param tables: Each one's cases by kind, and its weight.
    """
    first = _fit(tables, n_steps // 4, trainer)
    more = [({**kinds, **_mined(kinds, first)}, weight) for kinds, weight in tables]
    weights = weights_of(_fit(more, n_steps, trainer))
    return weights | {"sentences": _SENTENCE_GAIN * weights["sentences"]}


def _mined(kinds: Mapping[str, Cases], network: _Network) -> dict[str, Cases]:
    """They show what real misspellings look like, so they are read as new words."""
    if (cases := kinds.get("unlabelled")) is None:
        return {}
    probabilities = torch.softmax(torch.from_numpy(infer(network, cases).values), 1)[:, :-1].numpy()
    cases = taken(cases._replace(answers=probabilities.argmax(1)), probabilities.max(1) > _SURE)
    cases.features[:, :, COLUMNS["is_new"] :] = 0
    cases.features[:, :, COLUMNS["is_new"]] = 1
    return {
        "mined": cases._replace(shares=np.full(len(cases.shares), 1 / max(len(cases.shares), 1)))
    }


def _fit(
    tables: Sequence[tuple[Mapping[str, Cases], float]], n_steps: int, trainer: Trainer
) -> _Network:
    cases = joined(
        some._replace(shares=some.shares * weight * PRIORS[kind])
        for kinds, weight in tables
        for kind, some in kinds.items()
        if kind in PRIORS
    )
    edges: Floats = cases.shares.cumsum()
    with trainer.initialising("speller"):
        network = _Network()

    def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[Cases, Ints]:
        batch = taken(cases, edges.searchsorted(rng.random(len(numbers)) * edges[-1]))
        # Some languages have a shorter list of frequencies, and some none.
        floors = rng.choice(list(_LIST_FLOORS), (len(numbers), 1), p=list(_LIST_FLOORS.values()))
        for name in ("typo_frequency", "word_frequency"):
            batch.features[:, :, COLUMNS[name]] *= 2 * batch.features[:, :, COLUMNS[name]] >= floors
        batch.features[:, :, COLUMNS["list_depth"]] = 1 / floors
        return batch, batch.answers

    def loss(logits: _Logits, answers: Tensor) -> Tensor:
        return cross_entropy(logits.values, answers) + _TAG_PENALTY * network.tags.square().sum()

    schedule = Schedule(epochs=1, batch_size=1024, learning_rate=0.008, weight_decay=0.15)
    n_examples = n_steps * schedule.batch_size
    stage = {"make_batch": make_batch, "loss": loss, "validate": float, "schedule": schedule}
    trainer.run(Stage(name="speller", network=network, n_examples=n_examples, **stage))
    return network
