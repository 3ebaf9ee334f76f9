from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from ..._util.arrays import Arrays, Floats, nested, under_prefix, unit
from ...layers.running import infer, restored, weights_of
from ...queries import Estimates, Evidence, Queries
from ...results import Weighted
from ...retrieval.ngrams import NgramVocabulary
from ...retrieval.quantised import QuantisedVectors
from ...settings import Settings
from ...tables.lexicon import Lexicon
from ..protocol import Model
from .network import Inputs, SubAttNetwork
from .settings import SubAttSettings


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

    def estimate(self, queries: Queries) -> Estimates:
        settings, bags = self.settings, self.vocabulary.bags(queries.forms)
        inputs = Inputs.of(bags, queries.contexts, settings.reach, settings.counted_sentences)
        vectors, gates = infer(self.network, inputs)
        signals = np.column_stack([bags.coverage(queries.lengths), gates])
        if damping := settings.frequency_damping:
            vectors = (1 - damping) * vectors + damping * self.lexicon.without_frequency(vectors)
        if settings.even_length:
            # The length is lost to the vector, but still tells how sure the network is.
            lengths = np.linalg.norm(vectors, axis=1) / self.lexicon.width**0.5
            signals = np.column_stack([signals, lengths, np.sqrt(lengths)])
            vectors = unit(vectors)
        evidence = [self._evidence(queries, inputs, gates)] if queries.explain else None
        informed = bags.sizes + queries.contexts.counts > 0
        return Estimates(vectors * self.scale, signals, informed, None, evidence)

    def _evidence(self, query: Queries, inputs: Inputs, gate: Floats) -> Evidence:
        shares = infer(self.network, inputs, self.network.shares)
        texts = map(self.vocabulary.texts(query.forms[0]).__getitem__, inputs.ngrams.tolist())
        pieces = list(map(Weighted, texts, (gate * shares.ngrams).tolist()))
        return Evidence(pieces=pieces, sentences=((1 - gate) * shares.sentences).tolist())

    def to_arrays(self) -> Arrays:
        vectors, scale = self.network.pretrained, np.array([self.scale])
        own = nested(hashes=self.vocabulary.hashes, scale=scale, network=weights_of(self.network))
        return own | (vectors.to_arrays() if vectors else {})

    @classmethod
    def from_arrays(cls, arrays: Arrays, settings: SubAttSettings, lexicon: Lexicon) -> Self:
        vocabulary = NgramVocabulary(arrays["hashes"], settings.shortest, settings.longest)
        vectors = None if settings.pretraining == "none" else QuantisedVectors.from_arrays(arrays)
        network = restored(
            lambda: SubAttNetwork(settings, lexicon, len(vocabulary), vectors),
            under_prefix("network", arrays),
        )
        return cls(settings, lexicon, vocabulary, network, float(arrays["scale"][0]))
