"""How fusion learns: from known words with their own rows hidden, and from run-on words."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..._util.arrays import Floats, Ints, joined, taken, unit
from ...corpus.sampling import ContextSample
from ...layers.running import weights_of
from ...queries import HeldOut, Queries
from ...tables.lexicon import Lexicon
from ...text.characters import is_alphabetic
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage, epochs_for
from .context import ContextBatch, Guess, Revision
from .examples import Examples
from .features import FeatureIndex, Features
from .model import Fusion
from .network import ContextNetwork, SpellingNetwork
from .settings import FusionSettings
from .spelling import Reading, Weights

logger = logging.getLogger(__name__)

_MIN_CONTEXT_WORDS = 300
_SUBWORD_TABLE = 0.75  # spelling predicts rows this well only if they were made from it
_FALLBACK_WORDS = 4000
_SPELLING_BUDGET = 400_000
_CONTEXT_BUDGET = 300_000
_MAX_CONTEXT_WORDS = 200_000
_RUN_SHARE = 0.03
_SENTENCE_COUNTS = (1, 1, 1, 1, 2, 2, 3, 4, 6, 8, 12, 32)


class _Truth(NamedTuple):
    """A made-up word teaches only that it is run together, so its vector does not count."""

    vectors: Any
    is_run_together: Any


def fit(data: TrainingData, settings: FusionSettings, trainer: Trainer) -> Fusion:
    with trainer.progress.stage("Indexing spellings"):
        index = FeatureIndex.build(data.lexicon, settings.max_pieces)
    model = _learn_spelling(index, settings, data, trainer)
    if settings.adapt and data.validation.without_contexts().score(model.estimate) > _SUBWORD_TABLE:
        # Such a table hardly encodes frequency, and its rows are sums of n-grams already.
        model.settings = replace(settings, frequency_damping=0.0, bag_weight=0.0)
    model.fallbacks = _fallbacks(model)
    return model if data.sample is None else _with_context(model, data.sample, data, trainer)


def refit(model: Fusion, lexicon: Lexicon) -> Fusion:
    return replace(model, index=FeatureIndex.build(lexicon, model.settings.max_pieces))


def _learn_spelling(
    index: FeatureIndex, settings: FusionSettings, data: TrainingData, trainer: Trainer
) -> Fusion:
    lexicon, alone = data.lexicon, data.validation.without_contexts()
    examples = Examples(lexicon, np.arange(len(lexicon)), _RUN_SHARE)
    with trainer.initialising("spelling"):
        network = SpellingNetwork(settings, lexicon, index.pieces.means)

    def model() -> Fusion:
        no_fallbacks = np.zeros((2, lexicon.width), np.float32)
        return Fusion(settings, index, Weights(weights_of(network)), no_fallbacks)

    def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[Features, _Truth]:
        queries, ids, is_run_together = examples.draw(numbers, rng)
        return index.features(queries), _Truth(lexicon.centred(ids), is_run_together * 1.0)

    epochs = settings.epochs or epochs_for(len(examples), budget=_SPELLING_BUDGET, at_most=6)
    trainer.run(
        Stage(
            name="spelling",
            network=network,
            n_examples=len(examples),
            make_batch=make_batch,
            loss=_spelling_loss,
            validate=lambda: alone.score(model().estimate),
            schedule=_schedule(settings, epochs),
        )
    )
    return model()


def _fallbacks(model: Fusion) -> Floats:
    """The mean direction of the least sure fifth of its estimates, without and with a capital."""
    forms, directions = model.lexicon.forms, []
    sample = range(0, len(forms), len(forms) // _FALLBACK_WORDS + 1)
    ids = np.array([word for word in sample if is_alphabetic(forms[word])] or sample)
    for recase in (str.lower, str.capitalize):
        queries = Queries.of([recase(forms[word]) for word in ids], ids)
        spelt = _from_spelling(model, queries)
        directions.append(spelt.vectors[spelt.expected.argsort()[: len(ids) // 5 + 1]].mean(0))
    return unit(np.array(directions))


def _with_context(
    plain: Fusion, sample: ContextSample, data: TrainingData, trainer: Trainer
) -> Fusion:
    words = data.validation.with_mixed_contexts()
    if len(words) and (sample.sizes > 1).sum() >= _MIN_CONTEXT_WORDS:
        trained = _learn_context(plain, sample, words, trainer)
        if words.score(trained.estimate) > words.score(plain.estimate):
            return trained
    logger.warning("The corpus is too small to learn context from, so a fixed rule stands in.")
    return plain


def _learn_context(
    plain: Fusion, sample: ContextSample, validation: HeldOut, trainer: Trainer
) -> Fusion:
    lexicon, settings = plain.lexicon, plain.settings
    attested = np.sort(np.argsort(-sample.sizes, kind="stable")[:_MAX_CONTEXT_WORDS])
    examples = Examples(lexicon, attested[sample.sizes[attested] > 1])
    with trainer.progress.stage("Reading the corpus's words"):
        # The spelling network is fixed by now, so each example's guess is made only once.
        rng = np.random.default_rng(trainer.seed)
        queries, ids, _ = examples.draw(np.arange(len(examples)), rng)
        spelt = _from_spelling(plain, queries)
    with trainer.initialising("context"):
        network = ContextNetwork(settings, lexicon)

    def model() -> Fusion:
        return replace(plain, context=Weights(weights_of(network)))

    def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[ContextBatch, Floats]:
        contexts = sample.draw(ids[numbers], rng.choice(_SENTENCE_COUNTS, len(numbers)), rng)
        return ContextBatch.of(taken(spelt, numbers), contexts), lexicon.centred(ids[numbers])

    epochs = settings.context_epochs or epochs_for(len(ids), budget=_CONTEXT_BUDGET, at_most=10)
    trainer.run(
        Stage(
            name="context",
            network=network,
            n_examples=len(ids),
            make_batch=make_batch,
            loss=lambda revision, targets: _errors(revision, targets).mean(),
            validate=lambda: validation.score(model().estimate),
            schedule=_schedule(settings, epochs),
        )
    )
    return model()


def _from_spelling(model: Fusion, queries: Queries) -> Guess:
    return joined(Guess.of(model.read(batch)) for batch in queries.batches())


def _schedule(settings: FusionSettings, epochs: int) -> Schedule:
    return Schedule(
        epochs=epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        weight_decay=0.02,
    )


def _spelling_loss(reading: Reading, truth: _Truth) -> Tensor:
    loss: Tensor = (_errors(reading, truth.vectors) * (1 - truth.is_run_together)).mean()
    of_runs = binary_cross_entropy_with_logits(reading.run_together, truth.is_run_together)
    return loss + 0.1 * of_runs


def _errors(reading: Reading | Revision, targets: Tensor) -> Tensor:
    """Cosine for the direction; squared error to keep an unsure vector short; and the forecast."""
    cosines = torch.cosine_similarity(reading.vectors, targets)
    squared_errors = (reading.vectors - targets).square().sum(1)
    forecast_errors = (reading.expected - cosines.detach()).square()
    errors: Tensor = 1 - cosines + 0.2 * squared_errors + forecast_errors
    return errors
