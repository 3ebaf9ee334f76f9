"""How fusion learns: from known words with their own rows hidden, and from run-on words."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..._util.arrays import Bools, Floats, Ints, joined, taken
from ..._util.weights import Weights
from ...corpus.sampling import ContextSample
from ...errors import logger
from ...layers.running import shared_tensor, weights_of
from ...queries import HeldOut, Queries
from ...tables.lexicon import Lexicon
from ...text.characters import is_alphabetic
from ...text.forms import fold
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage, epochs_for
from .context import ContextBatch, Guess, Revision
from .features import FeatureIndex, Features
from .model import Fusion
from .network import ContextNetwork, SpellingNetwork
from .settings import FusionSettings
from .spelling import Reading, shipped_weights

_MAX_WORDS = 350_000  # more add little, and all of them still serve as relatives
_COMMON_WORDS = 40_000
_COMMON_SHARE = 0.15
_RUN_SHARE = 0.03
_RECASED_SHARE = 0.25
_MIN_CONTEXT_WORDS = 300
_SPELLING_BUDGET = 200_000
_CONTEXT_BUDGET = 200_000
_MAX_CONTEXT_WORDS = 200_000
_SENTENCE_COUNTS = (1, 1, 1, 1, 2, 2, 3, 4, 6, 8, 12, 32)


class Drawn(NamedTuple):
    """:param ids: The word that each query is. Shape ``(n_queries,)``, like the next."""

    queries: Queries
    ids: Ints
    is_run_together: Bools


class Examples:
    """Some known words, the commoner of them again, and runs of those."""

    def __init__(
        self, lexicon: Lexicon, attested: Ints, run_share: float = 0, max_words: int = _MAX_WORDS
    ) -> None:
        steps = np.linspace(0, len(attested) - 1, min(len(attested), max_words)).round()
        self._lexicon, self._ids = lexicon, attested[steps.astype(int)]
        self._common = common = attested[: min(_COMMON_WORDS, len(attested) // 3 + 1)]
        self._plain = common[[is_alphabetic(lexicon.forms[word]) for word in common]]
        self._n_single = round(len(self._ids) * (1 + _COMMON_SHARE))
        self._size = round(self._n_single * (1 + run_share * (len(self._plain) > 0)))

    def __len__(self) -> int:
        return self._size

    def draw(self, numbers: Ints, rng: np.random.Generator) -> Drawn:
        lexicon, ids = self._lexicon, self._ids.take(numbers, mode="clip")
        again = numbers >= len(self._ids)
        ids[again] = self._common[(rng.random(again.sum()) ** 2 * len(self._common)).astype(int)]
        words, own_ids = [lexicon.words[word] for word in ids.tolist()], ids.copy()
        for number in np.flatnonzero(numbers >= self._n_single).tolist():
            if fold(run := self._run_together(rng)) not in lexicon.ids:
                words[number] = run.capitalize() if rng.random() < _RECASED_SHARE else run
                own_ids[number] = -1
        return Drawn(Queries.of(words, own_ids), ids, own_ids < 0)

    def _run_together(self, rng: np.random.Generator) -> str:
        """Two or three words, as common as Zipf's law makes them."""
        places = (len(self._plain) / 10 + 1) ** rng.random(rng.choice([2, 2, 2, 3])) * 10 - 10
        return "".join(self._lexicon.forms[word] for word in self._plain[places.astype(int)])


class Truth(NamedTuple):
    """A made-up word teaches only that it is run together, so its vector does not count."""

    vectors: Any
    is_run_together: Any


class SpellingExamples(Examples):
    """Of a whole table, as the spelling network takes them."""

    def __init__(self, index: FeatureIndex, max_words: int | None = None) -> None:
        self._index, lexicon = index, index.relatives.lexicon
        super().__init__(lexicon, np.arange(len(lexicon)), _RUN_SHARE, max_words or _MAX_WORDS)

    def batch(self, numbers: Ints, rng: np.random.Generator) -> tuple[Features, Truth]:
        queries, ids, is_run_together = self.draw(numbers, rng)
        return self._index.features(queries), Truth(
            self._lexicon.centred(ids), 1.0 * is_run_together
        )


def fit(data: TrainingData, settings: FusionSettings, trainer: Trainer) -> Fusion:
    with trainer.progress.stage("Indexing spellings"):
        index = FeatureIndex.build(data.lexicon, settings.max_pieces)
    model = _learn_spelling(index, settings, data, trainer).adapted(data.validation)
    if data.sample is None:
        return model
    words = data.validation.with_mixed_contexts()
    if len(words) and (data.sample.sizes > 1).sum() >= _MIN_CONTEXT_WORDS:
        trained = _learn_context(model, settings, data.sample, words, trainer)
        if words.score(trained.estimate) > words.score(model.estimate):
            return trained
    logger.warning("The corpus is too small to learn context from, so a fixed rule stands in.")
    return model


refit = Fusion.reindexed


def _learn_spelling(
    index: FeatureIndex, settings: FusionSettings, data: TrainingData, trainer: Trainer
) -> Fusion:
    lexicon, alone = data.lexicon, data.validation.without_contexts()
    with trainer.initialising("spelling"):
        network = SpellingNetwork(lexicon, index.pieces.means, settings.hidden_width)
    shipped = {k: shared_tensor(a) for k, a in shipped_weights(0).items() if k != "sketch"}
    network.load_state_dict(shipped, strict=False)
    examples = SpellingExamples(index, None if settings.epochs else _SPELLING_BUDGET)

    def model() -> Fusion:
        return Fusion.of(settings, index, Weights(weights_of(network)))

    epochs = settings.epochs or epochs_for(len(examples), budget=_SPELLING_BUDGET, at_most=6)
    trainer.run(
        Stage(
            name="spelling",
            network=network,
            n_examples=len(examples),
            make_batch=examples.batch,
            loss=spelling_loss,
            validate=lambda: alone.score(model().estimate),
            schedule=_schedule(settings, epochs),
        )
    )
    return model()


def _learn_context(
    plain: Fusion,
    settings: FusionSettings,
    sample: ContextSample,
    validation: HeldOut,
    trainer: Trainer,
) -> Fusion:
    lexicon = plain.lexicon
    attested = np.sort(np.argsort(-sample.sizes, kind="stable")[:_MAX_CONTEXT_WORDS])
    examples = Examples(lexicon, attested[sample.sizes[attested] > 1])
    with trainer.progress.stage("Reading the corpus's words"):
        # The spelling network is fixed by now, so each example's guess is made only once.
        rng = np.random.default_rng(trainer.seed)
        queries, ids, _ = examples.draw(np.arange(len(examples)), rng)
        spelt = joined(Guess.of(plain.read(batch)) for batch in queries.batches())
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


def _schedule(settings: FusionSettings, epochs: int) -> Schedule:
    return Schedule(
        epochs=epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        weight_decay=0.02,
    )


def spelling_loss(reading: Reading, truth: Truth) -> Tensor:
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
