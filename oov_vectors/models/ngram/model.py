from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Ints, boundaries
from ...queries import Estimates, Evidence, Queries
from ...results import Weighted
from ...retrieval.ngrams import NgramVocabulary
from ...retrieval.quantised import QuantisedVectors
from ...settings import Settings, fixed
from ...tables.lexicon import Lexicon
from ..protocol import Model


@dataclass(frozen=True, kw_only=True)
class NgramSettings(Settings):
    shortest: int = fixed(3)
    longest: int = fixed(6)


@dataclass(eq=False)
class Ngram(Model[NgramSettings]):
    """Ridge regression from a word's character n-grams to its vector."""

    name: ClassVar[str] = "ngram"
    settings_class: ClassVar[type[Settings]] = NgramSettings
    reads_context: ClassVar[bool] = False

    settings: NgramSettings
    vocabulary: NgramVocabulary
    vectors: QuantisedVectors

    def estimate(self, queries: Queries) -> Estimates:
        bags = self.vocabulary.bags(queries.forms)
        codes, scales = self.vectors.codes, self.vectors.scales[bags.ngrams] * bags.weights
        vectors = np.empty((len(queries), codes.shape[1]), np.float32)
        for word, (start, stop) in enumerate(pairwise(boundaries(bags.sizes).tolist())):
            vectors[word] = scales[start:stop] @ codes[bags.ngrams[start:stop]].astype(np.float32)
        evidence = [self._evidence(queries, bags.ngrams)] if queries.explain else None
        return Estimates(vectors, bags.coverage(queries.lengths), bags.sizes > 0, None, evidence)

    def _evidence(self, query: Queries, ngrams: Ints) -> Evidence:
        texts = self.vocabulary.texts(query.forms[0])
        lengths = np.linalg.norm(self.vectors[ngrams], axis=1)
        shares = (lengths / max(lengths.sum(), 1e-12)).tolist()
        return Evidence(pieces=[Weighted(texts[n], w) for n, w in zip(ngrams, shares, strict=True)])

    def to_arrays(self) -> Arrays:
        return {"hashes": self.vocabulary.hashes, **self.vectors.to_arrays()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: NgramSettings, lexicon: Lexicon) -> Self:
        vocabulary = NgramVocabulary(arrays["hashes"], settings.shortest, settings.longest)
        return cls(settings, vocabulary, QuantisedVectors.from_arrays(arrays))
