"""How SubAtt learns: n-gram vectors first, and then attention over them and over sentences."""

from dataclasses import replace

import numpy as np

from ..._util.arrays import Floats, Ints
from ...errors import InputError
from ...layers.blocks import cosine_loss
from ...layers.running import restored, weights_of
from ...queries import HeldOut
from ...tables.lexicon import Lexicon
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage, epochs_for, fitting_scale
from . import subwords
from .model import SubAtt
from .network import Inputs, SubAttNetwork
from .settings import SubAttSettings
from .subwords import Folds

_BUDGET = 300_000
_MIN_TARGETS = 50
_MAX_RESERVED = 150_000
_FOLD_SHARE = 0.2  # of the lexicon, at most
_ANY_SHARE = 0.3
_MAX_REPEATS = 5
_ALONE_SHARE = 0.1  # of examples come without sentences, so that spelling can stand alone


def fit(data: TrainingData, settings: SubAttSettings, trainer: Trainer) -> SubAtt:
    targets = _targets(data, settings, np.random.default_rng(trainer.seed))
    if settings.pretraining == "ridge":
        with trainer.progress.stage("Fitting n-grams"):
            folds = Folds.by_ridge(data.lexicon, targets, settings)
    elif settings.pretraining == "cosine":
        schedule = _schedule(settings, len(data.lexicon), settings.pretraining_rate)
        folds = subwords.by_cosine(data, settings, schedule, trainer)
    else:
        folds = Folds([subwords.learn_vocabulary(data.lexicon, settings)], None)
    with trainer.initialising("attention"):
        network = SubAttNetwork(settings, data.lexicon, len(folds.vocabularies[0]), folds.vectors)
    model = SubAtt(settings, data.lexicon, folds.vocabularies[0], network)
    trainer.run(_stage(model, data, targets, folds))
    words = _validation(data)
    outputs = model.estimate_all(words.queries).vectors
    return replace(model, scale=fitting_scale(outputs, words.targets))


def refit(model: SubAtt, lexicon: Lexicon) -> SubAtt:
    vocabulary, vectors = model.vocabulary, model.network.pretrained
    if model.settings.pretraining == "ridge":
        vocabulary, vectors = subwords.by_ridge(lexicon, model.settings)
    network = restored(
        lambda: SubAttNetwork(model.settings, lexicon, len(vocabulary), vectors),
        weights_of(model.network),
    )
    return replace(model, lexicon=lexicon, vocabulary=vocabulary, network=network)


def _stage(model: SubAtt, data: TrainingData, targets: Ints, folds: Folds) -> Stage:
    settings, lexicon, sample = model.settings, model.lexicon, data.sample
    assert sample is not None

    def make_batch(numbers: Ints, rng: np.random.Generator) -> tuple[Inputs, Floats]:
        ids = targets[numbers]
        bags = subwords.drop_subwords(folds.bags(lexicon, ids), settings.subword_dropout, rng)
        if settings.favour_few_contexts:
            counts = ((settings.max_contexts + 1) ** rng.random(len(ids))).astype(int)
        else:
            counts = rng.integers(1, settings.max_contexts + 1, len(ids))
        contexts = sample.draw(ids, counts * (rng.random(len(ids)) >= _ALONE_SHARE), rng)
        return Inputs.of(bags, contexts, settings.reach), lexicon.centred(ids)

    return Stage(
        name="attention",
        network=model.network,
        n_examples=len(targets),
        make_batch=make_batch,
        loss=lambda output, truths: cosine_loss(output.vectors, truths),
        validate=lambda: _validation(data).score(model.estimate),
        schedule=_schedule(settings, len(targets), settings.learning_rate),
    )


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
    if settings.pretraining != "ridge":
        return np.repeat(targets, repeats[targets])
    # Words of the corpus, and some of any kind, since new words are mostly unlike those.
    n_words = len(data.lexicon)
    size = min(_MAX_RESERVED, round(n_words * _FOLD_SHARE * subwords.N_FOLDS))
    n_any = round(size * _ANY_SHARE)
    return np.union1d(rng.permutation(targets)[: size - n_any], rng.permutation(n_words)[:n_any])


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
