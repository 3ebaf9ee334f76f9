"""The SubAtt model."""

import logging
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import torch
from torch import nn

from ..._util.arrays import Arrays, Floats, Ints, under_prefix, with_prefix
from ..._util.progress import duration
from ...errors import InputError
from ...results import Weighted
from ...retrieval.ngrams import NgramVocabulary
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from ...text.spellings import Spellings
from ...training.devices import to_device
from ...training.loop import Trainer
from ...training.splits import HeldOut, TrainingData
from ...training.stage import Schedule, Stage, epochs_for
from ..networks import cosine_loss, infer, restored, weights_of
from ..ngram.model import coverage_signals
from ..protocol import Model, estimate_all
from ..queries import Estimates, Evidence, Queries
from ..scale import fitting_scale
from ..settings import Settings
from . import subwords
from .network import Inputs, SubAttNetwork
from .settings import SubAttSettings

logger = logging.getLogger(__name__)

_BUDGET = 160_000
_MIN_TARGETS = 50
_MAX_RESERVED = 40_000
_MAX_REPEATS = 5
_ALONE_SHARE = 0.1  # of examples come without sentences, so that spelling can stand alone
_LONG_FIT = 3600


@dataclass(eq=False)
class SubAtt(Model[SubAttSettings]):
    """:param scale: From the output, whose length the loss ignores, to centred vectors."""

    name: ClassVar[str] = "subatt"
    settings_class: ClassVar[type[Settings]] = SubAttSettings
    reads_context: ClassVar[bool] = True
    needs_corpus: ClassVar[bool] = True

    settings: SubAttSettings
    lexicon: Lexicon
    vocabulary: NgramVocabulary
    network: SubAttNetwork
    scale: float = 1.0

    @classmethod
    def fit(cls, data: TrainingData, settings: SubAttSettings, trainer: Trainer) -> Self:
        targets = _targets(data, settings, np.random.default_rng(trainer.seed))
        if trainer.device.type == "cpu":
            cls._say_how_long(data, settings, targets, trainer)
        vectors: nn.Module
        if settings.pretraining == "ridge":
            # N-grams fit their own words far better than new ones, so the targets are kept out.
            others = data.lexicon.subset(~np.isin(np.arange(len(data.lexicon)), targets))
            with trainer.progress.stage("Fitting n-grams"):
                vocabulary, vectors = subwords.by_ridge(others, settings)
        elif settings.pretraining == "cosine":
            schedule = _schedule(settings, len(data.lexicon), settings.pretraining_rate)
            vocabulary, vectors = subwords.by_cosine(data, settings, schedule, trainer)
        else:
            vocabulary, _ = subwords.learn_vocabulary(data.lexicon, settings)
            vectors = nn.Embedding(len(vocabulary), data.lexicon.width)
        trainer.seed_weights("attention")
        model = cls(
            settings, data.lexicon, vocabulary, SubAttNetwork(settings, data.lexicon, vectors)
        )
        trainer.run(model.stage(data, targets))
        words = _validation(data)
        model.scale = fitting_scale(estimate_all(model, words.queries).vectors, words.targets)
        return model

    @classmethod
    def _say_how_long(
        cls, data: TrainingData, settings: SubAttSettings, targets: Ints, trainer: Trainer
    ) -> None:
        """Time a stand-in, since the long stage comes only after the n-grams are trained."""
        few = data.lexicon.subset(np.arange(len(data.lexicon)) < 20_000)
        vocabulary, _ = subwords.learn_vocabulary(few, replace(settings, min_count=1))
        vectors = QuantisedVectors.of(np.ones((len(vocabulary), few.width), np.float32))
        stand_in = cls(
            settings, data.lexicon, vocabulary, SubAttNetwork(settings, data.lexicon, vectors)
        )
        if (seconds := trainer.forecast(stand_in.stage(data, targets))) > _LONG_FIT:
            logger.warning(
                "On this CPU, training would take about %s. These settings are meant for a GPU; "
                "--preset fast is sized for a laptop.",
                duration(seconds),
            )
        trainer.seed_weights("subwords")

    def stage(self, data: TrainingData, targets: Ints) -> Stage:
        settings, lexicon, sample = self.settings, self.lexicon, data.sample
        assert sample is not None

        def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[Inputs, Floats]:
            ids = targets[numbers]
            bags = self.vocabulary.bags(Spellings(lexicon.forms[word] for word in ids.tolist()))
            bags = subwords.drop_subwords(bags, settings.subword_dropout, rng)
            counts = rng.integers(1, settings.max_contexts + 1, len(ids))
            contexts = sample.draw(ids, counts * (rng.random(len(ids)) >= _ALONE_SHARE), rng)
            return Inputs.of(bags, contexts, settings.reach), lexicon.centred(ids)

        return Stage(
            name="attention",
            network=self.network,
            n_examples=len(targets),
            make_batch=make_batch,
            loss=lambda output, truths: cosine_loss(output.vectors, truths),
            validate=lambda: _validation(data).score(self.estimate),
            schedule=_schedule(settings, len(targets), settings.learning_rate),
        )

    def refit(self, lexicon: Lexicon) -> Self:
        vocabulary, vectors = self.vocabulary, self.network.ngram_vectors
        if self.settings.pretraining == "ridge":
            vocabulary, vectors = subwords.by_ridge(lexicon, self.settings)
        network = restored(
            lambda: SubAttNetwork(self.settings, lexicon, vectors), weights_of(self.network)
        )
        return replace(self, lexicon=lexicon, vocabulary=vocabulary, network=network)

    def estimate(self, queries: Queries) -> Estimates:
        bags = self.vocabulary.bags(queries.spellings)
        output = infer(self.network, Inputs.of(bags, queries.contexts, self.settings.reach))
        signals = np.column_stack([coverage_signals(queries, bags), output.gates])
        return Estimates(
            output.vectors * self.scale, signals, bags.sizes + queries.contexts.counts > 0
        )

    @torch.inference_mode()
    def explain(self, query: Queries) -> Evidence:
        """The attention that each n-gram and sentence receives, times its branch's gate."""
        bags, network = self.vocabulary.bags(query.spellings), self.network
        inputs = to_device(
            Inputs.of(bags, query.contexts, self.settings.reach), torch.device("cpu")
        )
        gate = float(network(inputs).gates)
        of_ngrams = network.subword_encoder.attention_received(
            network.ngram_vectors(inputs.ngrams), inputs.ngrams_in_words
        )
        of_sentences = network.context_encoder.attention_received(
            network.encode_sentences(inputs), inputs.sentences_in_words
        )
        texts = map(self.vocabulary.texts(query.spellings).__getitem__, bags.ngrams.tolist())
        return Evidence(
            pieces=list(map(Weighted, texts, (gate * of_ngrams).tolist())),
            sentences=((1 - gate) * of_sentences).tolist(),
        )

    def to_arrays(self) -> Arrays:
        vectors = self.network.ngram_vectors
        return {
            "hashes": self.vocabulary.hashes,
            "scale": np.array([self.scale]),
            **(vectors.to_arrays() if isinstance(vectors, QuantisedVectors) else {}),
            **with_prefix("network", weights_of(self.network)),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: SubAttSettings, lexicon: Lexicon) -> Self:
        vocabulary = NgramVocabulary(arrays["hashes"], settings.shortest, settings.longest)

        def build() -> SubAttNetwork:
            if settings.pretraining == "none":
                return SubAttNetwork(
                    settings, lexicon, nn.Embedding(len(vocabulary), lexicon.width)
                )
            return SubAttNetwork(settings, lexicon, QuantisedVectors.from_arrays(arrays))

        network = restored(build, under_prefix("network", arrays))
        return cls(settings, lexicon, vocabulary, network, float(arrays["scale"][0]))


def _targets(data: TrainingData, settings: SubAttSettings, rng: np.random.Generator) -> Ints:
    """The words that attention is trained on, each as often as it comes in an epoch."""
    assert data.sample is not None
    repeats = np.minimum(data.sample.counts // settings.min_occurrences, _MAX_REPEATS)
    targets = np.flatnonzero(repeats)
    if len(targets) < _MIN_TARGETS:
        raise InputError(
            f"Only {len(targets)} of the table's words occur {settings.min_occurrences} times in "
            "the corpus, too few for subatt. Give more text, or choose fusion."
        )
    if settings.pretraining == "ridge":
        return rng.permutation(targets)[: min(_MAX_RESERVED, len(data.lexicon) // 4)]
    return np.repeat(targets, repeats[targets])


def _validation(data: TrainingData) -> HeldOut:
    return data.validation.with_mixed_contexts() or data.validation


def _schedule(settings: SubAttSettings, n_examples: int, learning_rate: float) -> Schedule:
    return Schedule(
        epochs=settings.epochs or epochs_for(n_examples, budget=_BUDGET, at_most=10),
        batch_size=settings.batch_size,
        learning_rate=learning_rate,
        decay=settings.decay,
        patience=settings.patience,
        epsilon=1e-7,
    )
