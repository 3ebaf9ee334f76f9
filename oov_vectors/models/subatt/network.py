"""SubAtt's network, and its input."""

from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..._util.arrays import places
from ...retrieval.ngrams import Bags
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from ...text.contexts import OFFSETS, Contexts
from ..networks import Dropout, QuantisedEmbedding, Rows, sinusoids
from .encoder import Encoder, Packing, count_heads
from .settings import SubAttSettings


class Inputs(NamedTuple):
    """Some words' n-grams and sentences, packed. As in the paper, the word itself and unknown
    tokens are deleted from a sentence, and the rest are numbered from the left.

    :param ngrams: Shape ``(n_ngrams,)``.
    :param tokens: Lexicon ids. Shape ``(n_tokens,)``, like ``slots``.
    """

    ngrams: Any
    ngrams_in_words: Packing
    tokens: Any
    slots: Any
    tokens_in_sentences: Packing
    sentences_in_words: Packing

    @classmethod
    def of(cls, bags: Bags, contexts: Contexts, reach: int) -> Self:
        is_known = contexts.windows >= 0
        is_read = is_known & (np.abs(OFFSETS) <= reach)
        # Without a position, or with nothing known nearby, the sentence's first tokens stand in.
        unplaced = ~(contexts.located & is_read.any(1))
        is_read[unplaced] = (is_known & (is_known.cumsum(1) <= 2 * reach))[unplaced]
        return cls(
            bags.ngrams,
            Packing.of(bags.sizes),
            contexts.windows[is_read],
            places(np.nonzero(is_read)[0]),
            Packing.of(is_read.sum(1)),
            Packing.of(contexts.counts),
        )


class Output(NamedTuple):
    """:param vectors: Shape ``(n_words, width)``.
    :param gates: The spelling's share in each. Shape ``(n_words,)``.
    """

    vectors: Any
    gates: Any


class Shares(NamedTuple):
    """The attention that each n-gram and each sentence receives, times its branch's gate."""

    ngrams: Any
    sentences: Any


class SubAttNetwork(nn.Module):
    """``g · v_sub + (1 - g) · v_ctx``, where ``g = sigmoid(w · [v_sub, v_ctx] + b)``.

    :param pretrained: N-gram vectors whose entries are about 1 in size, or None to learn them.
    """

    encodings: Tensor

    def __init__(
        self,
        settings: SubAttSettings,
        lexicon: Lexicon,
        n_ngrams: int,
        pretrained: QuantisedVectors | None,
    ) -> None:
        super().__init__()
        width = lexicon.width
        inner_width = settings.inner_width or width
        options = {
            "inner_width": inner_width,
            "n_heads": count_heads(inner_width, settings.max_heads),
            "dropout": settings.dropout,
            "residual_dropout": settings.residual_dropout,
        }
        self.rows, self.pretrained = Rows(lexicon), pretrained
        self.ngram_vectors = (
            QuantisedEmbedding(pretrained) if pretrained else nn.Embedding(n_ngrams, width)
        )
        self.slot_weights = nn.Parameter(torch.ones(len(OFFSETS), 1))
        self.register_buffer(
            "encodings", sinusoids(len(OFFSETS), width) / width**0.5, persistent=False
        )
        self.dropout = Dropout(settings.dropout)
        self.token_encoder = Encoder(settings.token_layers, width, **options)
        self.context_encoder = Encoder(settings.context_layers, width, **options)
        self.subword_encoder = Encoder(settings.subword_layers, width, **options)
        self.gate = nn.Linear(2 * width, 1)
        if settings.start_as_mean:
            for encoder in (self.token_encoder, self.context_encoder, self.subword_encoder):
                encoder.start_as_mean()

    def forward(self, inputs: Inputs) -> Output:
        from_spelling = self.subword_encoder(
            self.ngram_vectors(inputs.ngrams), inputs.ngrams_in_words
        )
        from_context = self.context_encoder(
            self.encode_sentences(inputs), inputs.sentences_in_words
        )
        gates = self.gate(torch.cat([from_spelling, from_context], 1))[:, 0].sigmoid()
        # A branch with no input has no say.
        gates = torch.where(inputs.ngrams_in_words.sizes > 0, gates, 0)
        gates = torch.where(inputs.sentences_in_words.sizes > 0, gates, 1)
        vectors = gates[:, None] * from_spelling + (1 - gates[:, None]) * from_context
        return Output(vectors.float(), gates.float())

    def shares(self, inputs: Inputs) -> Shares:
        """For a single word."""
        gate = self(inputs).gates
        of_ngrams = self.subword_encoder.attention_received(
            self.ngram_vectors(inputs.ngrams), inputs.ngrams_in_words
        )
        of_sentences = self.context_encoder.attention_received(
            self.encode_sentences(inputs), inputs.sentences_in_words
        )
        return Shares(gate * of_ngrams, (1 - gate) * of_sentences)

    def encode_sentences(self, inputs: Inputs) -> Tensor:
        """Shape ``(n_sentences, width)``."""
        size = self.encodings.shape[1] ** 0.5  # brings a centred vector's entries to about 1
        states = self.rows(inputs.tokens) * (size * self.slot_weights[inputs.slots])
        states = self.dropout(states + self.encodings[inputs.slots])
        sentences: Tensor = self.token_encoder(states, inputs.tokens_in_sentences)
        return sentences
