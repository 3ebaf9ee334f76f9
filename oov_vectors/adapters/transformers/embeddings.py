"""Rows for new tokens, in every weight that has one for each token."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from ...tables.transformers import quietly, token_ids
from .vocabulary import extend


def append_tokens(
    model: Any, tokenizer: Any, words: list[str], rows: Tensor, bias_changes: Tensor | None = None
) -> None:
    """Make each screened word one token, in place.

    :param rows: The input embeddings. Shape ``(n_words, width)``.
    :param bias_changes: To the output bias that the pieces give. Shape ``(n_words,)``.
    """
    pieces = token_ids(tokenizer, words)
    extend(tokenizer, words)
    new_ids = [number for (number,) in token_ids(tokenizer, words)]
    with _growing(model, len(tokenizer)), torch.no_grad():
        # What a head keeps for each token starts from the word's pieces: a bias of zero would
        # make new words likelier than most old ones.
        head = model.get_output_embeddings()
        for parameter in head.parameters() if head is not None else ():
            parameter[new_ids] = mean_of_pieces(parameter, pieces)
        if bias_changes is not None and getattr(head, "bias", None) is not None:
            head.bias[new_ids] += bias_changes.to(head.bias)
        table = model.get_input_embeddings().weight
        table[new_ids] = rows.to(table)


def mean_of_pieces(table: Tensor, pieces: list[list[int]]) -> Tensor:
    """Shape ``(n_words, ...)``, from a table of shape ``(n_tokens, ...)``."""
    return torch.stack([table[ids].mean(0) for ids in pieces])


@contextmanager
def _growing(model: Any, n_tokens: int) -> Iterator[None]:
    """Make room for the block to write rows in, and then undo what else resizing does."""
    table = model.get_input_embeddings().weight
    if n_tokens <= len(table):  # some have spare rows
        yield
        return
    modes = {name: module.training for name, module in model.named_modules()}
    trainable = {name: weights.requires_grad for name, weights in model.named_parameters()}
    owner = _owner_of_second_bias(model)
    second_bias = owner.bias.detach() if owner else torch.empty(0)
    gpus = [table.device] if table.is_cuda else []
    with quietly(), torch.random.fork_rng(gpus):  # new rows are drawn from the global generator
        model.resize_token_embeddings(n_tokens, mean_resizing=False)
    yield
    if owner:
        # Resizing makes the two biases one tensor. Only one is then saved, and nothing ties
        # them on loading.
        new_entries = model.get_output_embeddings().bias.detach()[len(second_bias) :]
        owner.bias = nn.Parameter(torch.cat([second_bias, new_entries]))
    for name, module in model.named_modules():
        module.training = modes.get(name, model.training)
    for name, weights in model.named_parameters():
        weights.requires_grad_(trainable.get(name, weights.requires_grad))


def _owner_of_second_bias(model: Any) -> Any:
    """The head that keeps a bias apart from its output layer's, as an untied BERT's does."""
    layer = model.get_output_embeddings()
    if getattr(layer, "bias", None) is None:
        return None
    owner = next(module for module in model.modules() if layer in module.children())
    bias = getattr(owner, "bias", None)
    return owner if isinstance(bias, nn.Parameter) and bias is not layer.bias else None
