"""How fusion learns: from known words with their own rows hidden, and from made-up typos."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..._util.arrays import Floats, Ints
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from ...text.sampling import ContextSample
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage, epochs_for
from ...training.typos import Misspeller
from ..networks import weights_of
from ..queries import Queries
from ..weights import Weights
from .context import Revision, Scene
from .context_network import ContextNetwork
from .features import FeatureIndex, Features
from .guesses import Guesses
from .model import Fusion
from .network import SpellingNetwork
from .settings import FusionSettings
from .spelling import Reading

logger = logging.getLogger(__name__)

_MIN_CONTEXT_WORDS = 300
_SUBWORD_TABLE = 0.75  # spelling predicts rows this well only if they were made from it
_SPELLING_BUDGET = 400_000
_CONTEXT_BUDGET = 300_000
_MAX_WORDS = 350_000
_MAX_CONTEXT_WORDS = 200_000
_MISSPELT_WORDS = 40_000
_COMMON_SHARE = 0.15
_TYPO_WEIGHT = 0.5
_SENTENCE_COUNTS = (1, 1, 1, 1, 2, 2, 3, 4, 6, 8, 12, 32)


class _Truth(NamedTuple):
    """Each word's vector, the place of the relative that it misspells, and its weight."""

    vectors: Any
    typos: Any
    weights: Any


class Examples:
    """Some known words, the commoner of them again, and then misspellings of those."""

    def __init__(self, lexicon: Lexicon, attested: Ints, typo_share: float) -> None:
        # More words than these add little, and all of them still serve as features.
        steps = np.linspace(0, len(attested) - 1, min(len(attested), _MAX_WORDS)).round()
        self._lexicon, self._ids = lexicon, attested[steps.astype(int)]
        common = attested[: min(_MISSPELT_WORDS, len(attested) // 3 + 1)]
        is_plain = [
            lexicon.forms[word].isalpha() and len(lexicon.forms[word]) > 3 for word in common
        ]
        self._common, self._misspelt = common, common[is_plain]
        self._misspeller = Misspeller([lexicon.forms[word] for word in self._misspelt[:3000]])
        self._n_clean = round(len(self._ids) * (1 + _COMMON_SHARE))
        self._size = round(self._n_clean / (1 - typo_share * any(is_plain)))

    def __len__(self) -> int:
        return self._size

    def draw(self, numbers: Ints, rng: np.random.Generator) -> tuple[Queries, Ints]:
        """Queries, and the words whose vectors they should get."""
        ids, draws = self._ids.take(numbers, mode="clip"), rng.random(len(numbers))
        is_typo = numbers >= self._n_clean
        draws **= np.where(is_typo, 3, 2)  # most misspellings in a text are of its commonest words
        for chosen, pool in ((numbers >= len(self._ids), self._common), (is_typo, self._misspelt)):
            ids[chosen] = pool[(draws[chosen] * len(pool)).astype(int)]
        words, own_ids = [self._lexicon.words[word] for word in ids.tolist()], ids.copy()
        typos = np.flatnonzero(is_typo).tolist()
        misspelt = self._misspeller.misspell([words[number] for number in typos], rng)
        for number, typo in zip(typos, misspelt, strict=True):
            if fold(typo) not in self._lexicon.ids:
                words[number], own_ids[number] = typo, -1
        return Queries.of(words, own_ids), ids


def fit(data: TrainingData, settings: FusionSettings, trainer: Trainer) -> Fusion:
    with trainer.progress.stage("Indexing spellings"):
        index = FeatureIndex.build(data.lexicon, settings)
    with trainer.initialising("spelling"):
        network = SpellingNetwork(settings, data.lexicon, index.pieces.means)

    def model() -> Fusion:
        return Fusion(settings, index, Weights(weights_of(network)))

    alone = data.validation.without_contexts()
    trainer.run(stage := spelling_stage(network, index, lambda: alone.score(model().estimate)))
    if settings.adapt and stage.validate() > _SUBWORD_TABLE:
        # Such a table would give a typo a good row by itself, and hardly encodes frequency.
        settings = replace(settings, typo_odds=min(settings.typo_odds, 1.0), frequency_damping=0.0)
    return _with_context(model(), data, trainer)


def refit(model: Fusion, lexicon: Lexicon) -> Fusion:
    return replace(model, index=FeatureIndex.build(lexicon, model.settings))


def _with_context(plain: Fusion, data: TrainingData, trainer: Trainer) -> Fusion:
    if data.sample is None:
        return plain
    words = data.validation.with_mixed_contexts()
    if len(words) and (data.sample.sizes > 1).sum() >= _MIN_CONTEXT_WORDS:
        with trainer.initialising("context"):
            network = ContextNetwork(plain.settings, data.lexicon)

        def model() -> Fusion:
            return replace(plain, context=Weights(weights_of(network)))

        with trainer.progress.stage("Reading the corpus's words"):
            stage = context_stage(
                network,
                lambda queries: plain.guess(plain.index.features(queries))[0],
                data.lexicon,
                data.sample,
                plain.settings,
                lambda: words.score(model().estimate),
                trainer.seed,
            )
        trainer.run(stage)
        if stage.validate() > words.score(plain.estimate):
            return model()
    logger.warning("The corpus is too small to learn context from, so a fixed rule stands in.")
    return plain


def spelling_stage(
    network: SpellingNetwork, index: FeatureIndex, validate: Callable[[], float]
) -> Stage:
    lexicon, settings = index.relatives.lexicon, index.settings
    examples = Examples(lexicon, np.arange(len(lexicon)), settings.typo_share)

    def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[Features, _Truth]:
        queries, ids = examples.draw(numbers, rng)
        features = index.features(queries)
        is_source = np.pad(
            features.relatives == ids[:, None], ((0, 0), (0, 1)), constant_values=True
        )
        weights = np.where(queries.own_ids < 0, _TYPO_WEIGHT, 1)
        return features, _Truth(lexicon.centred(ids), is_source.argmax(1), weights)

    epochs = settings.epochs or epochs_for(len(examples), budget=_SPELLING_BUDGET, at_most=6)
    return Stage(
        name="spelling",
        network=network,
        n_examples=len(examples),
        make_batch=make_batch,
        loss=_spelling_loss,
        validate=validate,
        schedule=_schedule(settings, epochs),
    )


def context_stage(
    network: ContextNetwork,
    guess: Callable[[Queries], Guesses],
    lexicon: Lexicon,
    sample: ContextSample,
    settings: FusionSettings,
    validate: Callable[[], float],
    seed: int,
) -> Stage:
    """The spelling network is fixed by now, so each example's guess is made only once."""
    attested = np.sort(np.argsort(-sample.sizes, kind="stable")[:_MAX_CONTEXT_WORDS])
    examples = Examples(lexicon, attested[sample.sizes[attested] > 1], settings.typo_share)
    queries, ids = examples.draw(np.arange(len(examples)), np.random.default_rng(seed))
    guesses = Guesses(*map(np.concatenate, zip(*map(guess, queries.batches()), strict=True)))

    def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[Scene, Floats]:
        contexts = sample.draw(ids[numbers], rng.choice(_SENTENCE_COUNTS, len(numbers)), rng)
        return Scene.of(guesses.select(numbers), contexts), lexicon.centred(ids[numbers])

    epochs = settings.context_epochs or epochs_for(len(ids), budget=_CONTEXT_BUDGET, at_most=10)
    return Stage(
        name="context",
        network=network,
        n_examples=len(ids),
        make_batch=make_batch,
        loss=lambda revision, targets: _errors(revision, targets).mean(),
        validate=validate,
        schedule=_schedule(settings, epochs),
    )


def _schedule(settings: FusionSettings, epochs: int) -> Schedule:
    return Schedule(
        epochs=epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        weight_decay=0.02,
    )


def _spelling_loss(reading: Reading, truth: _Truth) -> Tensor:
    loss: Tensor = (_errors(reading, truth.vectors) * truth.weights).mean()
    return loss + 0.1 * cross_entropy(reading.typos, truth.typos)


def _errors(reading: Reading | Revision, targets: Tensor) -> Tensor:
    """Cosine for the direction; squared error to keep an unsure vector short; and the forecast."""
    cosines = torch.cosine_similarity(reading.vectors, targets)
    squared_errors = (reading.vectors - targets).square().sum(1)
    forecast_errors = (reading.expected - cosines.detach()).square()
    errors: Tensor = 1 - cosines + 0.2 * squared_errors + forecast_errors
    return errors
