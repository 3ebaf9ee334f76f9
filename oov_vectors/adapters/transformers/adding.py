"""New tokens whose embeddings come from the transformer itself, with a report on the change."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import torch

from ..._util.progress import Progress
from ...corpus.contexts import WordContexts
from ...corpus.documents import Corpus, CorpusSource, as_corpus
from ...errors import InputError, SettingsError, TableError, TrainingError
from ...inputs import as_sentences, as_words
from ...training.devices import choose_device, exclusive
from ...training.failures import device_failures
from .distillation import distilled_rows
from .embeddings import append_tokens, mean_of_pieces
from .report import AddedTokens, measure
from .snippets import Snippets, costliest_words, hold_out, sample_passages
from .states import Reader, evaluating
from .vocabulary import admit, require_lasting_tokens, require_supported
from .writing import head_of

_METHODS = ("distil", "pieces")
_DEFAULT_N_WORDS = 1000
_MAX_PIECES = 48  # a longer string is no word, and might not fit a model's positions


@device_failures("Add fewer words at a time")
def add_tokens(
    model: Any,
    tokenizer: Any,
    words: Iterable[str] | None = None,
    contexts: WordContexts = None,
    *,
    corpus: Corpus | CorpusSource | None = None,
    n_words: int | None = None,
    method: str = "distil",
    device: str | None = None,
    progress: bool = False,
) -> AddedTokens:
    """Make each word one token, changing both objects in place once all rows are ready.

    :param words: By default, the ``n_words`` that save the most tokens in the corpus.
    :param contexts: For each word, a list of sentences that hold it.
    :param corpus: Running text: paths, or an iterable of texts, token lists or spaCy documents.
    :param n_words: By default 1,000.
    :param method: ``distil``, or ``pieces`` for their mean or a decoder's last, without training.
    :param device: ``auto``, ``cpu``, ``cuda``, ``cuda:N`` or ``mps``; by default, the model's.
    :param progress: Whether to show progress on stderr.
    """
    _check(model, tokenizer, method, n_words)
    torch_device = None if device is None else choose_device(device)
    listed = None if words is None else as_words(words)
    passages = _passages(listed, contexts, corpus)
    if listed is None:
        listed = costliest_words(tokenizer, passages, n_words or _DEFAULT_N_WORDS)
    added, refused = admit(tokenizer, listed, max_pieces=_MAX_PIECES)
    if not added:
        return AddedTokens(added, refused)
    require_lasting_tokens(model, tokenizer, added)

    training, held_out = hold_out(passages)
    snippets = Snippets(tokenizer, added)
    with exclusive(torch_device or model.device), torch.inference_mode(False), torch.no_grad():
        with evaluating(model, torch_device):
            reader = Reader(model, tokenizer)
            head = head_of(model, tokenizer, reader, snippets)
            if method == "pieces":  # what follows a word in a decoder depends most on its last
                pieces = [ids[-1:] if reader.is_causal else ids for ids in snippets.pieces]
                rows = mean_of_pieces(reader.table, pieces).float()
            else:
                rows = distilled_rows(reader, head, snippets, training, Progress(progress))
            rows = head.writable(rows, snippets.pieces)
            if not rows.isfinite().all():
                raise TrainingError(
                    "The model's states are not finite, so no token was added. Load it in float32."
                )
            bias_changes = head.bias_changes(rows, snippets.pieces)
            report = measure(reader, snippets, held_out, rows, refused)
        append_tokens(model, tokenizer, added, rows, bias_changes)
    return report


def _check(model: Any, tokenizer: Any, method: str, n_words: int | None) -> None:
    if method not in _METHODS:
        raise SettingsError(f"There is no method {method!r}. Choose {' or '.join(_METHODS)}.")
    if n_words is not None and n_words < 1:
        raise SettingsError(f"n_words is {n_words}. Ask for one word or more.")
    if not hasattr(model, "resize_token_embeddings"):
        raise TableError(
            f"A {type(model).__name__} is not a transformers model. Give what AutoModel loads; "
            "a SentenceTransformer has it as model[0].auto_model."
        )
    require_supported(tokenizer)
    if len(tokenizer) > len(model.get_input_embeddings().weight):
        raise TableError("The tokenizer has more tokens than the model. Give the model's own.")


def _passages(
    words: list[str] | None, contexts: WordContexts, corpus: Corpus | CorpusSource | None
) -> list[str]:
    if words is None and (corpus is None or contexts is not None):
        raise InputError("There are no words to add. Give words, or only a corpus to choose from.")
    groups = [] if words is None or contexts is None else as_sentences(words, contexts)
    sentences = (s.split() if isinstance(s, str) else list(s) for s in chain(*groups))
    # Cut only at spaces, so that the transformer's tokenizer sees the text as it was.
    if (corpus := as_corpus(corpus, tokenised=True)) is None:
        return sample_passages(sentences)
    if not (passages := sample_passages(corpus.sentences("xx"))):
        raise InputError("The corpus has no text. Give one that has, or only the words.")
    return sample_passages(sentences) + passages
