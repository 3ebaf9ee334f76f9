"""How GRM learns: each word is pulled towards a related word, a synonym or its own row."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
from torch import Tensor

from ..._util.arrays import Floats, Ints, boundaries
from ...errors import logger
from ...io.wordlists import read_word_sets
from ...layers.blocks import cosine_loss
from ...layers.running import restored, weights_of
from ...queries import Queries
from ...tables.lexicon import Lexicon
from ...text.forms import fold
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ...training.stage import Schedule, Stage, epochs_for, fitting_scale
from .graph import Graphs, PieceGraph
from .model import Grm
from .network import GrmNetwork, Output, nt_xent
from .pieces import choose_pieces, train_piece_vectors
from .settings import GrmSettings

_TEMPERATURE = 0.07
_BUDGET = 400_000
_ALIGNMENT_WORDS = 12_000


class Positives:
    """Draws a related word, a synonym or the target itself, among those that a target has."""

    def __init__(
        self, settings: GrmSettings, lexicon: Lexicon, synonym_sets: Iterable[list[str]]
    ) -> None:
        odds = [settings.related_positives, settings.synonym_positives, settings.self_positives]
        self._odds = np.array(odds if settings.augmentation else [0, 0, 1])
        known = (
            {lexicon.ids.get(fold(word), -1) for word in words} - {-1} for words in synonym_sets
        )
        pairs = sorted({pair for ids in known for pair in permutations(ids, 2)})
        words, self._synonyms = np.array(pairs, int).reshape(-1, 2).T
        self._n_synonyms = np.bincount(words, minlength=len(lexicon))
        self._starts = boundaries(self._n_synonyms)

    def draw(self, targets: Ints, graphs: Graphs, rng: np.random.Generator) -> Ints:
        """Lexicon ids. Shape ``(n_targets,)``."""
        n_related = np.bincount(graphs.related_targets, minlength=len(targets))
        options = (
            (graphs.related, boundaries(n_related)[:-1], n_related),
            (self._synonyms, self._starts[targets], self._n_synonyms[targets]),
            (targets, np.arange(len(targets)), np.ones(len(targets), int)),
        )
        odds = (np.stack([sizes > 0 for _, _, sizes in options], 1) * self._odds).cumsum(1)
        kinds = (rng.random((len(targets), 1)) * odds[:, -1:] >= odds).sum(1)
        positives = targets.copy()
        for kind, (pool, starts, sizes) in enumerate(options):
            chosen = kinds == kind
            positives[chosen] = pool[starts[chosen] + rng.integers(sizes[chosen])]
        return positives


def synonym_sets(path: Path | None, lang: str) -> Iterable[list[str]]:
    """The file's lines if there is one, else WordNet's synsets, else nothing and a notice."""
    if path is not None:
        return read_word_sets(path)
    if lang != "en":
        logger.warning("WordNet is English, so GRM trains without synonyms; see --synonyms FILE.")
        return []
    try:
        from nltk.corpus import wordnet

        return [synset.lemma_names() for synset in wordnet.all_synsets()]
    except (ImportError, LookupError, OSError):
        logger.warning(
            "WordNet is not installed, so GRM trains without synonyms; get it with "
            "`pip install nltk` and `python -m nltk.downloader wordnet omw-1.4`, "
            "or use --synonyms FILE."
        )
        return []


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
