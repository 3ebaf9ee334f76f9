from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..._util.arrays import places
from ...corpus.contexts import OFFSETS, Contexts
from ...layers.blocks import Dropout, QuantisedEmbedding, Rows, sinusoids
from ...retrieval.ngrams import Bags
from ...retrieval.quantised import QuantisedVectors
from ...tables.lexicon import Lexicon
from .encoder import Encoder, Packing, count_heads
from .settings import SubAttSettings

_N_RANK_BINS = 21
_WEIGHT_GAIN = 5  # these few weights have far to go at the rate that suits the rest


class Inputs(NamedTuple):
    """Some words' n-grams and sentences, packed. As in the paper, the word itself and unknown
    tokens are deleted from a sentence, and the rest are numbered from the left.

    :param ngrams: Shape ``(n_ngrams,)``.
    :param tokens: Lexicon ids. Shape ``(n_tokens,)``, like the next two.
    :param slots: Places in the sentence.
    :param offsets: Places in ``OFFSETS``, or one beyond if the word's own place is not known.
    :param counts: Each word's n-grams and sentences. Shape ``(n_words, 2)``.
    """

    ngrams: Any
    ngrams_in_words: Packing
    tokens: Any
    slots: Any
    offsets: Any
    tokens_in_sentences: Packing
    sentences_in_words: Packing
    counts: Any

    @classmethod
    def of(cls, bags: Bags, contexts: Contexts, reach: int, max_count: int | None = None) -> Self:
        is_known = contexts.windows >= 0
        is_read = is_known & (np.abs(OFFSETS) <= reach)
        # Without a position, or with nothing known nearby, the sentence's first tokens stand in.
        unplaced = ~(contexts.located & is_read.any(1))
        is_read[unplaced] = (is_known & (is_known.cumsum(1) <= 2 * reach))[unplaced]
        sentences, offsets = np.nonzero(is_read)
        return cls(
            bags.ngrams,
            Packing.of(bags.sizes),
            contexts.windows[is_read],
            places(sentences),
            np.where(unplaced[sentences], len(OFFSETS), offsets),
            Packing.of(is_read.sum(1)),
            Packing.of(contexts.counts),
            np.column_stack([bags.sizes, contexts.counts.clip(0, max_count)]),
        )


class Output(NamedTuple):
    """:param vectors: Shape ``(n_words, width)``.
    :param gates: The spelling's share in each. Shape ``(n_words,)``.
    """

    vectors: Any
    gates: Any


class Shares(NamedTuple):
    """The attention that each n-gram and each sentence receives, within its branch."""

    ngrams: Any
    sentences: Any


class _TokenWeights(nn.Module):
    """A learnt factor for each distance from the word, and for each doubling of frequency rank."""

    def __init__(self) -> None:
        super().__init__()
        self.by_offset = nn.Parameter(torch.zeros(len(OFFSETS) + 1, 1))
        self.by_rank = nn.Parameter(torch.zeros(_N_RANK_BINS, 1))

    def forward(self, inputs: Inputs) -> Tensor:
        """Shape ``(n_tokens, 1)``."""
        bins = torch.log2(inputs.tokens + 1.5).long().clamp(max=_N_RANK_BINS - 1)
        return torch.exp(_WEIGHT_GAIN * (self.by_offset[inputs.offsets] + self.by_rank[bins]))


class _Joint(nn.Module):
    """Reads the two branches together, with their counts, which a mean forgets."""

    def __init__(self, width: int, inner_width: int) -> None:
        super().__init__()
        self.direct = nn.Linear(2 * width + 2, width + 1)
        self.hidden = nn.Linear(2 * width + 2, inner_width)
        self.output = nn.Linear(inner_width, width + 1, bias=False)
        for layer in (self.direct, self.output):
            nn.init.zeros_(layer.weight)

    def forward(self, branches: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """:param branches: Shape ``(n_words, 2 * width)``.
        :returns: What to add to the sentences' vector, and to the gate's score.
        """
        features = torch.cat([branches, 4 * (inputs.counts.float() + 1).rsqrt()], 1)
        changes = self.direct(features) + self.output(self.hidden(features).relu())
        return changes[:, 1:], changes[:, 0]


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
        if not settings.weigh_tokens:
            self.slot_weights = nn.Parameter(torch.ones(len(OFFSETS), 1))
        encodings = sinusoids(len(OFFSETS) + 1, width) / width**0.5
        self.register_buffer("encodings", encodings, persistent=False)
        self.dropout = Dropout(settings.dropout)
        self.token_encoder = Encoder(settings.token_layers, width, **options)
        self.context_encoder = Encoder(settings.context_layers, width, **options)
        self.subword_encoder = Encoder(settings.subword_layers, width, **options)
        self.gate = nn.Linear(2 * width, 1)
        self.token_weights = _TokenWeights() if settings.weigh_tokens else None
        self.joint = _Joint(width, settings.joint_width) if settings.joint_width else None
        if settings.start_as_mean:
            for encoder in (self.token_encoder, self.context_encoder, self.subword_encoder):
                encoder.start_as_mean()

    def forward(self, inputs: Inputs) -> Output:
        ngrams = self.ngram_vectors(inputs.ngrams)
        from_spelling = self.subword_encoder(ngrams, inputs.ngrams_in_words)
        sentences = self.encode_sentences(inputs)
        from_context = self.context_encoder(sentences, inputs.sentences_in_words)
        branches = torch.cat([from_spelling, from_context], 1)
        scores = self.gate(branches)[:, 0]
        if self.joint:
            revision, shift = self.joint(branches, inputs)
            from_context, scores = from_context + revision, scores + shift
        gates = scores.sigmoid()
        # A branch with no input has no say.
        gates = torch.where(inputs.ngrams_in_words.sizes > 0, gates, 0)
        gates = torch.where(inputs.sentences_in_words.sizes > 0, gates, 1)
        vectors = gates[:, None] * from_spelling + (1 - gates[:, None]) * from_context
        return Output(vectors.float(), gates.float())

    def shares(self, inputs: Inputs) -> Shares:
        """For a single word."""
        ngrams, sentences = self.ngram_vectors(inputs.ngrams), self.encode_sentences(inputs)
        return Shares(
            self.subword_encoder.attention_received(ngrams, inputs.ngrams_in_words),
            self.context_encoder.attention_received(sentences, inputs.sentences_in_words),
        )

    def encode_sentences(self, inputs: Inputs) -> Tensor:
        """Shape ``(n_sentences, width)``."""
        size = self.encodings.shape[1] ** 0.5  # brings a centred vector's entries to about 1
        if self.token_weights:
            weights, slots = self.token_weights(inputs), inputs.offsets
        else:
            weights, slots = self.slot_weights[inputs.slots], inputs.slots
        states = self.dropout(self.rows(inputs.tokens) * (size * weights) + self.encodings[slots])
        sentences: Tensor = self.token_encoder(states, inputs.tokens_in_sentences)
        return sentences
