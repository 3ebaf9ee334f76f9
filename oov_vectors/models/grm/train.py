from dataclasses import replace

import numpy as np
from torch import Tensor

from ..._util.arrays import Floats, Ints
from ...layers.blocks import cosine_loss
from ...layers.running import restored, weights_of
from ...queries import Queries
from ...tables.lexicon import Lexicon
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage, epochs_for, fitting_scale
from .graph import Graphs, PieceGraph
from .model import Grm
from .network import GrmNetwork, Output, nt_xent
from .pieces import choose_pieces, train_piece_vectors
from .positives import Positives, synonym_sets
from .settings import GrmSettings

_TEMPERATURE = 0.07
_BUDGET = 400_000
_ALIGNMENT_WORDS = 12_000


def fit(data: TrainingData, settings: GrmSettings, trainer: Trainer) -> Grm:
    lexicon, brings_pieces = data.lexicon, data.lexicon.table.pieces is not None
    with trainer.progress.stage("Linking words to their pieces"):
        pieces = [] if brings_pieces else choose_pieces(data, settings)
        graph = PieceGraph.of(lexicon, pieces, by_likeness=settings.by_likeness)
    if data.text and not brings_pieces:
        with trainer.progress.stage("Training the pieces' vectors"):
            vectors = train_piece_vectors(
                graph.wordpieces, data.text, lexicon, settings, trainer.seed
            )
        graph = replace(graph, trained=vectors)
    return fit_network(graph, data, settings, trainer)


def fit_network(
    graph: PieceGraph, data: TrainingData, settings: GrmSettings, trainer: Trainer
) -> Grm:
    lexicon = data.lexicon
    with trainer.progress.stage("Finding synonyms"):
        wants_synonyms = settings.augmentation and settings.synonym_positives > 0
        synonyms = synonym_sets(data.synonyms, data.lang) if wants_synonyms else []
        positives = Positives(settings, lexicon, synonyms)
    with trainer.initialising("graph"):
        model = Grm(settings, graph, GrmNetwork(settings, graph), 1.0, np.zeros_like(lexicon.mean))

    def make_batch(ids: Ints, rng: np.random.Generator) -> tuple[Graphs, Floats]:
        graphs = graph.draw(_known(lexicon, ids), settings.n_related, rng)
        return graphs, lexicon.centred(positives.draw(ids, graphs, rng))

    def loss(output: Output, targets: Tensor) -> Tensor:
        contrast = nt_xent(output.vectors, targets, _TEMPERATURE)
        return contrast + settings.cosine_weight * cosine_loss(output.vectors, targets)

    schedule = Schedule(
        epochs=settings.epochs or epochs_for(len(lexicon), budget=_BUDGET, at_most=4),
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        decay=settings.decay,
        accumulate=settings.accumulate,
    )
    trainer.run(
        Stage(
            name="graph",
            network=model.network,
            n_examples=len(lexicon),
            make_batch=make_batch,
            loss=loss,
            validate=lambda: data.validation.score(model.estimate),
            schedule=schedule,
        )
    )
    return _aligned(model, np.random.default_rng(trainer.seed))


def refit(model: Grm, lexicon: Lexicon) -> Grm:
    old = model.graph
    graph = PieceGraph.of(lexicon, old.wordpieces.pieces, by_likeness=model.settings.by_likeness)
    graph = replace(graph, alphabet=old.alphabet, trained=old.trained)
    network = restored(lambda: GrmNetwork(model.settings, graph), weights_of(model.network))
    return replace(model, graph=graph, network=network)


def _known(lexicon: Lexicon, ids: Ints) -> Queries:
    return Queries.of([lexicon.forms[word] for word in ids.tolist()], ids)


def _aligned(model: Grm, rng: np.random.Generator) -> Grm:
    """With the scale and the offset that suit a sample of the training words."""
    lexicon = model.graph.lexicon
    ids = rng.permutation(len(lexicon))[:_ALIGNMENT_WORDS]
    outputs = model.estimate_all(_known(lexicon, ids)).vectors
    offset = outputs.mean(0)
    scale = fitting_scale(outputs - offset, lexicon.centred(ids))
    return replace(model, offset=offset, scale=scale)
