"""The fusion model."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, under_prefix, with_prefix
from ...results import Weighted
from ...tables.lexicon import Lexicon
from ...text.forms import shape
from ..protocol import Model
from ..queries import Estimates, Evidence, Queries
from ..sentences import lean_on_sentences
from ..settings import Settings
from ..weights import Weights
from .context import Scene, revise
from .features import FeatureIndex, Features
from .guesses import Guesses, decide
from .settings import FusionSettings
from .spelling import read
from .tempering import temper


@dataclass(eq=False)
class Fusion(Model[FusionSettings]):
    """One network reads the spelling; a second, if there was a corpus, revises it by context."""

    name: ClassVar[str] = "fusion"
    settings_class: ClassVar[type[Settings]] = FusionSettings
    reads_context: ClassVar[bool] = True

    settings: FusionSettings
    index: FeatureIndex
    spelling: Weights
    context: Weights | None = None

    @property
    def lexicon(self) -> Lexicon:
        return self.index.relatives.lexicon

    def estimate(self, queries: Queries) -> Estimates:
        guesses, _ = self.guess(self.index.features(queries))
        has_context = queries.contexts.counts > 0
        vectors, expected = guesses.vectors, guesses.expected
        if self.context is None:
            vectors, _ = lean_on_sentences(vectors, queries.contexts, self.lexicon)
        elif has_context.any():
            revised = revise(self.context, Scene.of(guesses, queries.contexts), self.lexicon)
            vectors = np.where(has_context[:, None], revised.vectors, vectors)
            expected = np.where(has_context, revised.expected, expected)
        vectors = temper(vectors, guesses.corrected, self.lexicon, self.settings)
        informed = has_context | (guesses.candidates >= 0).any(1)
        signals = np.array([expected, guesses.corrected, expected * guesses.corrected]).T
        return Estimates(vectors, signals, informed)

    def guess(self, features: Features) -> tuple[Guesses, Floats]:
        reading = read(self.spelling, features, self.lexicon, self.index.pieces.means)
        return decide(reading, features.relatives, self.lexicon, self.settings.typo_odds)

    def explain(self, query: Queries) -> Evidence:
        features = self.index.features(query)
        guess, weights = self.guess(features)
        of_relatives, of_pieces = np.split(weights[0], [self.settings.n_relatives])
        relatives = [self.lexicon.words[word] for word in features.relatives[0] if word >= 0]
        pieces = [
            query.spellings.text(0, start, stop) or f"shape {shape(query.spellings.words[0])}"
            for _, start, stop in zip(*self.index.find_pieces(query).spans, strict=True)
        ]
        if self.context is None:
            _, shares = lean_on_sentences(guess.vectors, query.contexts, self.lexicon)
        else:
            scene = Scene.of(guess, query.contexts)
            shares = scene.sentence_shares(revise(self.context, scene, self.lexicon).weights)
        return Evidence(
            list(map(Weighted, relatives, of_relatives)),
            list(map(Weighted, pieces, of_pieces)),
            shares.tolist(),
        )

    def to_arrays(self) -> Arrays:
        weights = with_prefix("spelling", self.spelling) | with_prefix(
            "context", self.context or {}
        )
        return self.index.to_arrays() | weights

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: FusionSettings, lexicon: Lexicon) -> Self:
        spelling, context = (
            Weights(under_prefix(name, arrays)) for name in ("spelling", "context")
        )
        return cls(
            settings, FeatureIndex.from_arrays(arrays, settings, lexicon), spelling, context or None
        )
