"""What new tokens save, and how far they move the model's states."""

from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from torch import Tensor
from torch.nn.functional import cosine_similarity

from .snippets import Snippet, Snippets
from .states import Reader

_N_COMPARED = 32
_WINDOW = (4, 3)


@dataclass(frozen=True)
class AddedTokens:
    """What ``add_tokens`` did, measured on text that no row was trained on.

    :param words: Those that were added, in the order of their ids.
    :param refused: Those that cannot be one token.
    :param n_passages: Held-out passages that the figures come from. With 0, tokens are counted in
        the words alone, and states are compared in made-up phrases.
    :param word_cosine: The centred cosine between the last layer's state at a new token and at
        its pieces: their mean, or a decoder's last.
    :param neighbour_cosine: The same, for the tokens around it.
    """

    words: list[str]
    refused: list[str]
    n_passages: int = 0
    tokens_before: int = 0
    tokens_after: int = 0
    word_cosine: float = 1.0
    neighbour_cosine: float = 1.0


def measure(
    reader: Reader, snippets: Snippets, held_out: list[str], rows: Tensor, refused: list[str]
) -> AddedTokens:
    """:param rows: Shape ``(n_words, width)``."""
    n_passages = len(held_out)
    before, after, found = snippets.find(held_out)
    found = [[snippet for snippet in own if snippet.after] for own in found]
    if not any(found):
        n_passages, before, after = 0, sum(map(len, snippets.pieces)), len(rows)
        n_each = 1 + _N_COMPARED // len(rows)
        found = [[snippets.invent(word) for _ in range(n_each)] for word in range(len(rows))]
    chosen = _spread_over_words(found)
    sample = [snippet.cut(*_WINDOW) for _, snippet in chosen]
    old = reader.with_pieces(sample, None).states
    new = reader.with_rows(sample, rows[[word for word, _ in chosen]], None)
    centre = old[new.is_word | new.is_neighbour].mean(0)
    cosines = cosine_similarity(old - centre, new.states - centre, dim=2)
    return AddedTokens(
        snippets.words,
        refused,
        n_passages,
        tokens_before=before,
        tokens_after=after,
        word_cosine=cosines[new.is_word].mean().item(),
        neighbour_cosine=cosines[new.is_neighbour].mean().item(),
    )


def _spread_over_words(found: list[list[Snippet]]) -> list[tuple[int, Snippet]]:
    """A few snippets with their words' numbers, from all over the list and each word in turn."""
    groups = [[(word, snippet) for snippet in own] for word, own in enumerate(found) if own]
    groups = groups[:: max(len(groups) // _N_COMPARED, 1)]
    return list(islice(filter(None, chain(*zip_longest(*groups))), _N_COMPARED))
