"""Keeping new rows fit for a head that scores tokens with the input embeddings themselves.

A row that is learned for reading alone scores far too low or far too high there. Each new token is
set to be as likely as its first piece, up to a ceiling.
"""

import math
from typing import Any

import torch
from torch import Tensor

from .embeddings import mean_of_pieces
from .snippets import Snippets
from .states import Reader, padded_inputs

_N_SNIPPETS = 24
_N_DIRECTIONS = 16
_MAX_SHARE_OF_WIDTH = 0.25
_MAX_PROBABILITY = 2e-5  # of one new token, on average over a text
_MAX_TOTAL_PROBABILITY = 5e-3


class Head:
    """One that asks nothing of the input rows, as when it has rows of its own or there is none.

    :ivar directions: Orthonormal ones that training must leave alone. Shape ``(n, width)``.
    """

    def __init__(self, table: Tensor) -> None:
        self.directions = table[:0].float()

    def writable(self, rows: Tensor, pieces: list[list[int]]) -> Tensor:
        """The rows as the head needs them. Shape ``(n_words, width)``."""
        return rows

    def bias_changes(self, rows: Tensor, pieces: list[list[int]]) -> Tensor:
        """What to add to the mean of the pieces' biases. Shape ``(n_words,)``."""
        return rows.new_zeros(len(rows))


class _TiedHead(Head):
    """:param states: A sample of what reaches the head. Shape ``(n_states, width)``.
    :param logits: What it makes of them. Shape ``(n_states, n_tokens)``.
    """

    def __init__(self, table: Tensor, bias: Tensor | None, states: Tensor, logits: Tensor) -> None:
        super().__init__(table)
        self._table, self._states = table, states.float()
        self._bias = table.new_zeros(len(table)) if bias is None else bias
        self._log_totals = logits.float().logsumexp(1, keepdim=True)

    def _shortfall(self, rows: Tensor, pieces: list[list[int]]) -> Tensor:
        """How far each row's logit should rise. Shape ``(n_words,)``."""
        firsts = [ids[0] for ids in pieces]
        ceiling = math.log(min(_MAX_PROBABILITY, _MAX_TOTAL_PROBABILITY / len(rows)))
        wanted = self._log_probabilities(self._table[firsts], self._bias[firsts]).clamp(max=ceiling)
        return wanted - self._log_probabilities(rows, mean_of_pieces(self._bias, pieces))

    def _log_probabilities(self, rows: Tensor, biases: Tensor) -> Tensor:
        log_odds = self._states @ rows.float().T + biases - self._log_totals
        return log_odds.logsumexp(0) - math.log(len(log_odds))


class _MaskedHead(_TiedHead):
    """A masked language model's, whose bias can hold a token back without touching its row."""

    def bias_changes(self, rows: Tensor, pieces: list[list[int]]) -> Tensor:
        return self._shortfall(rows, pieces).clamp(max=0)


class _DecoderHead(_TiedHead):
    """Its states lie close to a few directions, so a row's part in those decides its logit."""

    def __init__(self, table: Tensor, bias: Tensor | None, states: Tensor, logits: Tensor) -> None:
        super().__init__(table, bias, states, logits)
        n_directions = min(_N_DIRECTIONS, math.ceil(_MAX_SHARE_OF_WIDTH * states.shape[1]))
        # On the CPU, since not every device can decompose a matrix.
        left, sizes, right = torch.linalg.svd(self._states.cpu(), full_matrices=False)
        self.directions = right[:n_directions].to(table.device)
        # By least squares, the move that adds 1 to a token's logit whatever the state.
        self._lift = (left.sum(0) / sizes)[:n_directions].to(table.device) @ self.directions

    def writable(self, rows: Tensor, pieces: list[list[int]]) -> Tensor:
        firsts = self._table[[ids[0] for ids in pieces]].float()
        rows = rows + (firsts - rows) @ self.directions.T @ self.directions
        move: Tensor = self._shortfall(rows, pieces)[:, None] * self._lift
        # Where the states share little, the whole move would raise the logit for some of them.
        shares = torch.linspace(0, 1.5, 16, device=rows.device)
        misses = torch.stack([self._shortfall(rows + s * move, pieces).abs() for s in shares])
        best: Tensor = shares[misses.argmin(0), None]
        return rows + best * move


def head_of(model: Any, tokenizer: Any, reader: Reader, snippets: Snippets) -> Head:
    """Watch the model write some snippets, if it does so with its input embeddings."""
    sample = [snippets.invent(n % len(snippets.words)).cut(6, 2) for n in range(_N_SNIPPETS)]
    layer, table = model.get_output_embeddings(), reader.table
    bias = getattr(layer, "bias", None)
    if layer is None:  # a bare decoder may be loaded with its head later
        is_tied = reader.is_causal and getattr(model.config, "tie_word_embeddings", False)
    else:
        is_tied = layer.weight is model.get_input_embeddings().weight
    is_decoder = reader.is_causal or model.config.is_encoder_decoder
    if not is_tied or not (is_decoder or (bias is not None and tokenizer.mask_token)):
        return Head(table)

    if not is_decoder:
        sample = [snippet._replace(pieces=[tokenizer.mask_token_id]) for snippet in sample]
    inputs = padded_inputs([reader.ids(snippet) for snippet in sample], table.device)
    states, logits = _writing(model, inputs)
    if not is_decoder:
        is_mask = inputs["input_ids"] == tokenizer.mask_token_id
        return _MaskedHead(table, bias, states[is_mask], logits[is_mask])
    is_typical = inputs["attention_mask"].bool()
    is_typical[:, 0] = False  # a decoder's first state is unlike all the others
    return _DecoderHead(table, bias, states[is_typical], logits[is_typical])


def _writing(model: Any, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """What enters and leaves the output layer. An encoder-decoder is made to copy its input."""
    layer = model.get_output_embeddings()
    if layer is None:
        states = model.base_model(**inputs)[0]
        return states, states @ model.get_input_embeddings().weight.T
    seen: list[tuple[Tensor, Tensor]] = []
    labels = {"labels": inputs["input_ids"]} if model.config.is_encoder_decoder else {}
    with layer.register_forward_hook(lambda _, given, logits: seen.append((given[0], logits))):
        model(**inputs, **labels)
    return seen[0]
