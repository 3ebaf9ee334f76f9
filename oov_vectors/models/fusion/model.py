"""The fusion model."""

import logging
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, under_prefix, with_prefix
from ...results import Weighted
from ...tables.lexicon import Lexicon
from ...text.forms import shape
from ...training.loop import Trainer
from ...training.splits import TrainingData
from ..networks import infer, restored, weights_of
from ..protocol import Model
from ..queries import Estimates, Evidence, Queries
from ..sentences import lean_on_sentences
from ..settings import Settings
from .context import ContextNetwork, Scene
from .features import ClueIndex, Clues
from .guesses import Guesses, decide
from .settings import FusionSettings
from .spelling import SpellingNetwork
from .tempering import temper
from .train import context_stage, spelling_stage

logger = logging.getLogger(__name__)

_MIN_CONTEXT_WORDS = 300
_SUBWORD_TABLE = 0.75  # spelling predicts rows this well only if they were made from it


@dataclass(eq=False)
class Fusion(Model[FusionSettings]):
    """One network reads the spelling; a second, if there was a corpus, revises it by context."""

    name: ClassVar[str] = "fusion"
    settings_class: ClassVar[type[Settings]] = FusionSettings
    reads_context: ClassVar[bool] = True

    settings: FusionSettings
    index: ClueIndex
    spelling: SpellingNetwork
    context: ContextNetwork | None = None

    @classmethod
    def fit(cls, data: TrainingData, settings: FusionSettings, trainer: Trainer) -> Self:
        with trainer.progress.stage("Indexing spellings"):
            index = ClueIndex.build(data.lexicon, settings)
        model = cls(settings, index, SpellingNetwork(settings, data.lexicon, index.pieces.means))
        alone = data.validation.without_contexts()
        trainer.run(spelling_stage(model.spelling, index, lambda: alone.score(model.estimate)))
        if settings.adapt and alone.score(model.estimate) > _SUBWORD_TABLE:
            # Such a table would give a typo a good row by itself, and hardly encodes frequency.
            odds = min(settings.typo_odds, 1.0)
            model.settings = replace(settings, typo_odds=odds, frequency_damping=0.0)
        model._learn_context(data, trainer)
        return model

    def _learn_context(self, data: TrainingData, trainer: Trainer) -> None:
        if data.sample is None:
            return
        words = data.validation.with_mixed_contexts()
        if len(words) and (data.sample.sizes > 1).sum() >= _MIN_CONTEXT_WORDS:
            untrained_score = words.score(self.estimate)
            trainer.seed_weights("context")
            self.context = ContextNetwork(self.settings, data.lexicon)
            with trainer.progress.stage("Reading the corpus's words"):
                stage = context_stage(
                    self.context,
                    lambda queries: self._guess(self.index.clues(queries))[0],
                    data.lexicon,
                    data.sample,
                    self.settings,
                    lambda: words.score(self.estimate),
                    trainer.seed,
                )
            trainer.run(stage)
            if stage.validate() > untrained_score:
                return
        self.context = None
        logger.warning("The corpus is too small to learn context from, so a fixed rule stands in.")

    @property
    def lexicon(self) -> Lexicon:
        return self.index.relatives.lexicon

    def refit(self, lexicon: Lexicon) -> Self:
        return self._assemble(ClueIndex.build(lexicon, self.settings), self._weights())

    def estimate(self, queries: Queries) -> Estimates:
        guesses, _ = self._guess(self.index.clues(queries))
        has_context = queries.contexts.counts > 0
        vectors, expected = guesses.vectors, guesses.expected
        if self.context is None:
            vectors, _ = lean_on_sentences(vectors, queries.contexts, self.lexicon)
        elif has_context.any():
            revised = infer(self.context, Scene.of(guesses, queries.contexts))
            vectors = np.where(has_context[:, None], revised.vectors, vectors)
            expected = np.where(has_context, revised.expected, expected)
        vectors = temper(vectors, guesses.corrected, self.lexicon, self.settings)
        informed = has_context | (guesses.candidates >= 0).any(1)
        signals = np.array([expected, guesses.corrected, expected * guesses.corrected]).T
        return Estimates(vectors, signals, informed)

    def _guess(self, clues: Clues) -> tuple[Guesses, Floats]:
        reading = self.spelling.read(clues)
        return decide(reading, clues.relatives, self.lexicon, self.settings.typo_odds)

    def explain(self, query: Queries) -> Evidence:
        clues = self.index.clues(query)
        guess, weights = self._guess(clues)
        of_relatives, of_pieces = np.split(weights[0], [self.settings.n_relatives])
        relatives = [self.lexicon.words[word] for word in clues.relatives[0] if word >= 0]
        pieces = [
            query.spellings.text(0, start, stop) or f"shape {shape(query.spellings.words[0])}"
            for _, start, stop in zip(*self.index.find_pieces(query).spans, strict=True)
        ]
        if self.context is None:
            _, shares = lean_on_sentences(guess.vectors, query.contexts, self.lexicon)
        else:
            scene = Scene.of(guess, query.contexts)
            shares = scene.sentence_shares(infer(self.context, scene).weights)
        return Evidence(
            list(map(Weighted, relatives, of_relatives)),
            list(map(Weighted, pieces, of_pieces)),
            shares.tolist(),
        )

    def to_arrays(self) -> Arrays:
        return self.index.to_arrays() | self._weights()

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: FusionSettings, lexicon: Lexicon) -> Self:
        return cls._assemble(ClueIndex.from_arrays(arrays, settings, lexicon), arrays)

    def _weights(self) -> Arrays:
        context = weights_of(self.context) if self.context else {}
        return with_prefix("spelling", weights_of(self.spelling)) | with_prefix("context", context)

    @classmethod
    def _assemble(cls, index: ClueIndex, weights: Arrays) -> Self:
        settings, lexicon = index.settings, index.relatives.lexicon
        spelling = restored(
            lambda: SpellingNetwork(settings, lexicon, index.pieces.means),
            under_prefix("spelling", weights),
        )
        context = None
        if context_weights := under_prefix("context", weights):
            context = restored(lambda: ContextNetwork(settings, lexicon), context_weights)
        return cls(settings, index, spelling, context)
