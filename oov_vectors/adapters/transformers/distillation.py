"""Rows that a frozen model reads as it read the words' pieces.

This follows Token Distillation (Dobler, Elliott and de Melo, 2025): gradient descent on a row
alone, to bring the hidden states with the new token close to those with the pieces.
"""

import math
from dataclasses import dataclass
from itertools import cycle, islice

import torch
from torch import Tensor
from torch.nn.functional import kl_div, normalize

from ..._util.progress import Progress
from .embeddings import mean_of_pieces
from .snippets import Snippet, Snippets
from .states import Reader, Target, TokenStates
from .writing import Head

_Windows = tuple[tuple[int, int], ...]

_BETAS = (0.25, 0.99)
_WORDS_AT_A_TIME = 64


@dataclass(frozen=True)
class Recipe:
    """:param windows: Neighbours before and after the word, for the snippets taken in turn. For
        the same work, many steps on short snippets beat few on long ones.
    :param depth: Layers after which states are compared, if the model has so many.
    :param rate: The first step's size, in standard deviations of the table. It falls to zero.
    :param word_weight: Of the word's own state, where each neighbour's has 1.
    :param pooled_weight: Of the direction of the snippet's mean state.
    """

    windows: _Windows
    depth: int
    n_steps: int
    rate: float
    word_weight: float
    pooled_weight: float


_ENCODER = Recipe(
    ((1, 1), (0, 0), (2, 1), (0, 2)), depth=6, n_steps=20, rate=0.5, word_weight=1, pooled_weight=10
)
_DECODER = Recipe(
    ((2, 1), (1, 1), (1, 2)), depth=2, n_steps=12, rate=0.25, word_weight=2, pooled_weight=0
)
_PREDICTION_WINDOWS = ((2, 0), (2, 0))
_PREDICTION_RATES = (0.15, 0.1, 0.05)


def distilled_rows(
    reader: Reader, head: Head, snippets: Snippets, passages: list[str], progress: Progress
) -> Tensor:
    """Learn from the passages, or where they lack a word, from made-up phrases.

    :returns: Shape ``(n_words, width)``.
    """
    recipe = _DECODER if reader.is_causal else _ENCODER
    pieces, (*_, found) = snippets.pieces, snippets.find(passages)
    typical_length = reader.table.norm(dim=1).float().mean()
    rows = normalize(mean_of_pieces(reader.table, pieces).float()) * typical_length
    rows, fixed = head.writable(rows, pieces), head.directions
    by_length = sorted(range(len(pieces)), key=lambda word: len(pieces[word]))  # to pad less
    starts = range(0, len(pieces), _WORDS_AT_A_TIME)
    with progress.stage("Distilling", len(starts)) as advance:
        for words in (by_length[start : start + _WORDS_AT_A_TIME] for start in starts):
            own = [found[word] + [snippets.invent(word) for _ in recipe.windows] for word in words]
            rows[words] = _match_states(reader, recipe, own, start=rows[words], fixed=fixed)
            if reader.can_predict:
                rows[words] = _match_predictions(reader, own, start=rows[words], fixed=fixed)
            advance()
    return rows


@torch.enable_grad()
def _match_states(
    reader: Reader, recipe: Recipe, snippets: list[list[Snippet]], *, start: Tensor, fixed: Tensor
) -> Tensor:
    """Learn a batch of rows, each from its own word's snippets only.

    :param snippets: For each word, at least one for each of the recipe's windows.
    :param start: Shape ``(n_words, width)``, as is the result.
    :param fixed: Orthonormal directions that rows may not move in. Shape ``(n_fixed, width)``.
    """
    batches = _batches(snippets, recipe.windows)
    targets = [reader.with_pieces(batch, recipe.depth) for batch in batches]
    change = torch.zeros_like(start, requires_grad=True)
    optimiser = torch.optim.Adam([change], recipe.rate * reader.spread, _BETAS)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, recipe.n_steps)

    def rows() -> Tensor:
        return start + _without(fixed, change)

    for batch, target in islice(cycle(zip(batches, targets, strict=True)), recipe.n_steps):
        losses = _losses(reader.with_rows(batch, rows(), recipe.depth), target, recipe)
        optimiser.zero_grad()
        losses.sum().backward(inputs=[change])  # so the model's weights get no gradients
        optimiser.step()
        schedule.step()
    return rows().detach()


def _losses(reading: TokenStates, target: Target, recipe: Recipe) -> Tensor:
    """Relative squared errors. Shape ``(n_snippets,)``."""
    sizes = target.states.square().sum(2).clamp(min=1e-12)
    errors = (reading.states - target.states).square().sum(2) / sizes
    weights = reading.is_neighbour + recipe.word_weight * reading.is_word
    pooled = (reading.states * (weights > 0)[..., None]).sum(1)
    pooled_errors = (normalize(pooled) - normalize(target.pooled)).square().sum(1)
    return (errors * weights).sum(1) / weights.sum(1) + recipe.pooled_weight * pooled_errors


@torch.enable_grad()
def _match_predictions(
    reader: Reader, snippets: list[list[Snippet]], *, start: Tensor, fixed: Tensor
) -> Tensor:
    """Bring a decoder's distribution of the token after the word close to what it was.

    The early layers cannot show what the later ones took from the word's other pieces. These
    steps go through the whole model, so they are few. The arguments are as for the states.
    """
    batches = _batches(snippets, _PREDICTION_WINDOWS)
    targets = [reader.with_pieces(batch, None).states for batch in batches]
    rows = start.clone().requires_grad_()
    typical_step = reader.spread * math.sqrt(rows.shape[1])
    for rate, batch, target in zip(_PREDICTION_RATES, cycle(batches), cycle(targets)):
        reading = reader.with_rows(batch, rows, None)
        new, old = (reader.predict(states[reading.is_word]) for states in (reading.states, target))
        (slope,) = torch.autograd.grad(kl_div(new, old, reduction="sum", log_target=True), rows)
        with torch.no_grad():
            rows -= rate * typical_step * normalize(_without(fixed, slope))
    return rows.detach()


def _batches(snippets: list[list[Snippet]], windows: _Windows) -> list[list[Snippet]]:
    """For each window, another snippet of every word."""
    return [[own[n].cut(*window) for own in snippets] for n, window in enumerate(windows)]


def _without(directions: Tensor, moves: Tensor) -> Tensor:
    return moves - moves @ directions.T @ directions
