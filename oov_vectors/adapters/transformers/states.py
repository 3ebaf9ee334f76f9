"""A frozen transformer's hidden states, with a word read as its pieces or as one new row."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, islice
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from .snippets import Snippet


class Target(NamedTuple):
    """What a model made of some snippets, with each word in pieces.

    :param states: With those of the pieces made one: their mean, or a decoder's last.
        Shape ``(n_snippets, length, width)``.
    :param pooled: The mean over every token. Shape ``(n_snippets, width)``.
    """

    states: Tensor
    pooled: Tensor


class TokenStates(NamedTuple):
    """What a model makes of some snippets, with each word as one token.

    :param states: Shape ``(n_snippets, length, width)``.
    :param is_word: Shape ``(n_snippets, length)``.
    :param is_neighbour: True for the other tokens that see the word. The same shape.
    """

    states: Tensor
    is_word: Tensor
    is_neighbour: Tensor


class _DeepEnough(Exception):
    """Ends a forward pass, since the models have no common way to stop at a layer."""


class Reader:
    """Runs the part of a model that reads text: all but the head, or else the encoder.

    :ivar table: The input embeddings. Shape ``(n_tokens, width)``.
    :ivar spread: The standard deviation of their values.
    :ivar is_causal: Whether a token sees only those before it.
    :ivar can_predict: Whether its last states give the next token directly.
    """

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._body = model.get_encoder() if model.config.is_encoder_decoder else model.base_model
        self._embedding = self._body.get_input_embeddings()
        self.table: Tensor = self._embedding.weight.detach()
        self.spread = self.table.std().item()
        self._layers = _layers_of(self._body)
        probe = tokenizer("a", return_special_tokens_mask=True)
        is_special, ids = probe["special_tokens_mask"], probe["input_ids"]
        self._opening = ids[: is_special.index(0)]
        self._closing = ids[len(ids) - is_special[::-1].index(0) :]
        special = set(tokenizer.all_special_ids)
        # From the middle, since vocabularies begin and end with untrained placeholders.
        ordinary = (n for n in count(len(tokenizer) // 2) if n not in special)
        first, second, third = islice(ordinary, 3)
        self._stand_in = first
        with torch.no_grad():
            pair = self._run([[first, second], [first, third]], None)
            # Some embedding modules scale the rows that they look up.
            looked_up = self._embedding(torch.tensor(first, device=self.table.device))
            self._scale = looked_up.float().norm() / self.table[first].float().norm()
        self.is_causal = torch.allclose(pair[0, 0], pair[1, 0], atol=1e-6)
        head = model.get_output_embeddings()
        self._output_rows: Tensor = self.table if head is None else head.weight.detach()
        self.can_predict = self.is_causal and self._output_rows.shape[1] == pair.shape[2]

    def ids(self, snippet: Snippet) -> list[int]:
        """What the old tokenizer would give, special tokens included."""
        return [*self._opening, *snippet.before, *snippet.pieces, *snippet.after, *self._closing]

    @torch.no_grad()
    def with_pieces(self, snippets: list[Snippet], depth: int | None) -> Target:
        """Read as the old tokenizer has it, for ``depth`` layers or else to the end."""
        texts = [self.ids(snippet) for snippet in snippets]
        merged, pooled = [], []
        for snippet, text, padded in zip(snippets, texts, self._run(texts, depth), strict=True):
            states, start = padded[: len(text)], self._place(snippet)
            before, pieces, after = states.tensor_split([start, start + len(snippet.pieces)])
            word = pieces[-1:] if self.is_causal else pieces.mean(0, keepdim=True)
            merged.append(torch.cat([before, word, after]))
            pooled.append(states.mean(0))
        return Target(pad_sequence(merged, batch_first=True), torch.stack(pooled))

    def with_rows(self, snippets: list[Snippet], rows: Tensor, depth: int | None) -> TokenStates:
        """Read each word as one token, with the model left as it is.

        :param rows: Each snippet's word's embedding. Shape ``(n_snippets, width)``.
        """
        texts = [self.ids(snippet._replace(pieces=[self._stand_in])) for snippet in snippets]
        places = torch.tensor([self._place(snippet) for snippet in snippets], device=rows.device)
        slots = (torch.arange(len(texts), device=rows.device), places)

        def substitute(_module: nn.Module, _inputs: Any, embedded: Tensor) -> Tensor:
            return embedded.index_put(slots, (rows * self._scale).to(embedded.dtype))

        with self._embedding.register_forward_hook(substitute):
            states = self._run(texts, depth)
        offsets = torch.arange(states.shape[1], device=rows.device) - places[:, None]
        sees_word = offsets > 0 if self.is_causal else offsets != 0
        is_token = padded_inputs(texts, rows.device)["attention_mask"].bool()
        return TokenStates(states, offsets == 0, sees_word & is_token)

    def predict(self, states: Tensor) -> Tensor:
        """The next token's log-probabilities. Shape ``(n_states, n_tokens)``."""
        return (states.to(self._output_rows) @ self._output_rows.T).float().log_softmax(1)

    def _place(self, snippet: Snippet) -> int:
        return len(self._opening) + len(snippet.before)

    def _run(self, texts: list[list[int]], depth: int | None) -> Tensor:
        inputs = padded_inputs(texts, self.table.device)
        found: list[Tensor] = []

        def stop(_module: nn.Module, _inputs: Any, output: Any) -> None:
            found.append(output[0] if isinstance(output, tuple) else output)
            raise _DeepEnough

        with ExitStack() as hooks, suppress(_DeepEnough):
            if depth is not None and depth < len(self._layers):
                hooks.enter_context(self._layers[depth - 1].register_forward_hook(stop))
            found.append(self._body(**inputs)[0])
        return found[0][:, : inputs["input_ids"].shape[1]].float()


def padded_inputs(texts: list[list[int]], device: torch.device) -> dict[str, Tensor]:
    """A model's arguments, padded on the right. Shape ``(n_texts, length)`` each."""
    ids = pad_sequence([torch.tensor(text) for text in texts], batch_first=True, padding_value=-1)
    return {
        "input_ids": ids.clamp(min=0).to(device),
        "attention_mask": (ids >= 0).long().to(device),
    }


@contextmanager
def evaluating(model: nn.Module, device: torch.device | None) -> Iterator[None]:
    """Turn dropout off and move the model, for the length of the block only."""
    modes = {module: module.training for module in model.modules()}
    home = next(model.parameters()).device
    moves = device not in (None, home)
    try:
        model.eval()
        if moves:
            model.to(device)
        yield
    finally:
        if moves:
            model.to(home)
        for module, mode in modes.items():
            module.training = mode


def _layers_of(body: Any) -> list[nn.Module]:
    """Empty where the model has no plain list of them."""
    n_layers = getattr(body.config, "num_hidden_layers", None)
    lists = (module for module in body.modules() if isinstance(module, nn.ModuleList))
    return next((list(layers) for layers in lists if len(layers) == n_layers), [])
