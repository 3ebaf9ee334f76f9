"""Attentive Mimicking: Schick and Schütze (2019), n-grams gated with self-weighted contexts."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from oov_vectors.layers.blocks import Rows
from oov_vectors.models.subatt.encoder import Packing
from oov_vectors.queries import Queries
from oov_vectors.retrieval.ngrams import NgramVocabulary
from oov_vectors.tables.lexicon import Lexicon

from .bos import SubwordMean, Subwords
from .trained import TrainedBaseline


class _Inputs(NamedTuple):
    """:param tokens: Lexicon ids. Shape ``(n_tokens,)``."""

    subwords: Subwords
    tokens: Any
    tokens_in_sentences: Packing
    sentences_in_words: Packing


class _Network(nn.Module):
    def __init__(self, lexicon: Lexicon, n_ngrams: int) -> None:
        super().__init__()
        width = lexicon.width
        self.rows, self.form = Rows(lexicon), SubwordMean(n_ngrams, width)
        self.likeness, self.transform = (nn.Linear(width, width, bias=False) for _ in range(2))
        nn.init.eye_(self.likeness.weight)
        nn.init.eye_(self.transform.weight)
        self.gate = nn.Linear(2 * width, 1)

    def forward(self, inputs: _Inputs) -> Tensor:
        words = inputs.sentences_in_words
        sentences = inputs.tokens_in_sentences.mean(self.rows(inputs.tokens))
        projected = self.likeness(sentences)
        # A sentence weighs its summed likeness to all of the word's, over the total of those sums.
        centres = words.mean(projected)
        weights = (projected * centres[words.sequences]).sum(1, keepdim=True)
        totals = centres.square().sum(1, keepdim=True).clamp(min=1e-9)
        from_context = words.mean(weights * sentences) / totals

        from_form = self.form(inputs.subwords)
        gates = self.gate(torch.cat([from_form, from_context], 1)).sigmoid()
        gates = torch.where(words.sizes[:, None] > 0, gates, 1)
        return gates * from_form + (1 - gates) * self.transform(from_context)


class AttentiveMimicking(TrainedBaseline):
    name: ClassVar[str] = "attentive-mimicking"
    reads_context: ClassVar[bool] = True
    needs_corpus: ClassVar[bool] = True

    def build(self) -> nn.Module:
        self.vocabulary, _ = NgramVocabulary.learn(
            self.lexicon.forms, shortest=3, longest=5, min_count=4
        )
        return _Network(self.lexicon, len(self.vocabulary))

    def inputs(self, queries: Queries, rng: np.random.Generator | None = None) -> _Inputs:
        bags, contexts = self.vocabulary.bags(queries.forms), queries.contexts
        is_known = contexts.windows >= 0
        return _Inputs(
            Subwords.of(bags, self.settings.subword_dropout, rng),
            contexts.windows[is_known],
            Packing.of(is_known.sum(1)),
            Packing.of(contexts.counts),
        )
