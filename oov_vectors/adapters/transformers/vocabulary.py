"""New words as single tokens, in a way that leaves other text as it was.

WordPiece takes them as added tokens. The others count a space as part of the next token, so that
an added token loses its space or changes how its neighbours are split. There, the word goes
into the vocabulary itself.
"""

import copy
import json
import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tokenizers import AddedToken, Tokenizer, models
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from ..._util.wording import counted, listed, quoted
from ...errors import TableError, logger
from ...tables.transformers import is_wordpiece, loading, quietly, token_ids
from ...text.forms import is_encodable

_MARGIN_PER_CHARACTER = 1e-5  # of log-probability; by length, so that a word beats its own stem


def screen(tokenizer: Any, words: list[str]) -> tuple[list[str], list[str]]:
    """The words that can have a token and those that cannot, of those that need one, each once."""
    vocab = tokenizer.get_vocab()
    refused = [word for word in words if not _is_well_formed(word)]
    words = list(filter(_is_well_formed, words))
    spellings: dict[str, str] = {}
    for word, ids in zip(words, token_ids(tokenizer, words), strict=True):
        if len(ids) == 1 and ids != [tokenizer.unk_token_id]:
            continue
        entry = _entry(tokenizer, word) if ids else ""
        # The spelling of a piece would take over that piece's id, and so its row.
        if not entry or (word if is_wordpiece(tokenizer) else entry) in vocab:
            refused.append(word)
        else:
            spellings.setdefault(entry, word)

    # Tokenizers match by rules of their own, so a copy shows which words work.
    candidates = list(spellings.values())
    twice = token_ids(extended_copy(tokenizer, candidates), [f"{w} {w}" for w in candidates])
    addable: list[str] = []
    for word, ids in zip(candidates, twice, strict=True):
        (addable if len(ids) == 2 and min(ids) >= len(vocab) else refused).append(word)
    return addable, list(dict.fromkeys(refused))


def admit(
    tokenizer: Any, words: list[str], *, max_pieces: float = math.inf
) -> tuple[list[str], list[str]]:
    """As :func:`screen`, with a warning that names the refused words."""
    addable, refused = screen(tokenizer, words)
    lengths = dict(zip(addable, map(len, token_ids(tokenizer, addable)), strict=True))
    if refused := refused + [word for word in addable if lengths[word] > max_pieces]:
        logger.warning(
            "Leaving out %s that this tokenizer cannot keep as one new token: %s.",
            counted(len(refused), "word"),
            listed(refused, at_most=50),
        )
    return [word for word in addable if lengths[word] <= max_pieces], refused


def require_supported(tokenizer: Any) -> None:
    model = tokenizer.backend_tokenizer.model if getattr(tokenizer, "is_fast", False) else None
    # Where BPE marks a word's end or its inner pieces, a bare spelling is not a whole word.
    is_plain_bpe = isinstance(model, models.BPE) and not (
        model.end_of_word_suffix or model.continuing_subword_prefix
    )
    if not is_plain_bpe and not isinstance(model, models.WordPiece | models.Unigram):
        raise TableError(
            f"Tokens cannot be added to this {type(tokenizer).__name__}. Give a fast WordPiece, "
            "byte-level BPE or Unigram tokenizer, as AutoTokenizer loads for BERT, GPT-2 or T5."
        )


def require_lasting_tokens(model: Any, tokenizer: Any, words: list[str]) -> None:
    """Try the words on a copy of the tokenizer, before any work is spent on their rows."""
    trial = extended_copy(tokenizer, words)
    with TemporaryDirectory() as folder, quietly():
        # AutoTokenizer chooses its class by the model's type.
        model.config.to_json_file(Path(folder, "config.json"))
        trial.save_pretrained(folder)
        require_same_tokens(Path(folder), trial, words)


def require_same_tokens(folder: Path, tokenizer: Any, words: list[str]) -> None:
    """Refuse a folder whose tokenizer reads the words otherwise than this one does."""
    with loading(str(folder)) as location:
        loaded = AutoTokenizer.from_pretrained(location, trust_remote_code=False)
    both = zip(words, token_ids(tokenizer, words), token_ids(loaded, words), strict=True)
    for word, meant, found in both:
        if found != meant:
            raise TableError(
                f"No token was added, because none would last: AutoTokenizer loads this model's "
                f"tokenizer as a {type(loaded).__name__}, which reads {quoted(word)} as "
                f"{listed(loaded.convert_ids_to_tokens(found))} again. "
                "Keep the model's own pieces, or choose a model of another family."
            )


def normalised(tokenizer: Any, text: str) -> str:
    normalizer = tokenizer.backend_tokenizer.normalizer
    return str(normalizer.normalize_str(text)) if normalizer else text


def extended_copy(tokenizer: Any, words: list[str]) -> Any:
    """One in which the words are tokens, with ids after the old ones and in order."""
    extend(trial := copy.deepcopy(tokenizer), words)
    return trial


def extend(tokenizer: Any, words: list[str]) -> None:
    """Give each word a token, in place."""
    if is_wordpiece(tokenizer):
        tokenizer.add_tokens([AddedToken(w, single_word=True, normalized=True) for w in words])
        return
    tokenizer.backend_tokenizer.model = model = _with_entries(tokenizer, words).model
    if isinstance(model, models.BPE):
        _make_generic(tokenizer)


def _is_well_formed(word: str) -> bool:
    return bool(word) and word == word.strip() and is_encodable(word)


def _with_entries(tokenizer: Any, words: list[str]) -> Tokenizer:
    """A copy of a BPE or Unigram backend, with the words in its vocabulary."""
    backend = tokenizer.backend_tokenizer
    state = json.loads(backend.to_str())
    model, entries = state["model"], [_entry(tokenizer, word) for word in words]
    # Added tokens are numbered on from the vocabulary's end. Inside it, they keep their ids.
    n_inside = backend.get_vocab_size(with_added_tokens=False)
    outside = tokenizer.convert_ids_to_tokens(range(n_inside, len(tokenizer)))
    if isinstance(backend.model, models.BPE):
        model["vocab"] |= {token: n for n, token in enumerate(outside + entries, n_inside)}
        model["ignore_merges"] = True  # look a whole word up before merging its characters
    else:
        lowest = min(score for _, score in model["vocab"])
        model["vocab"] += [(token, lowest) for token in outside]
        # Barely likelier than its pieces, a token wins only where those very pieces did.
        for entry, ids in zip(entries, token_ids(tokenizer, words), strict=True):
            score = sum(model["vocab"][number][1] for number in ids)
            model["vocab"].append((entry, score + _MARGIN_PER_CHARACTER * len(entry)))
    return Tokenizer.from_str(json.dumps(state))


def _entry(tokenizer: Any, word: str) -> str:
    """How the tokenizer spells the word after a space; empty if it always cuts the word up."""
    if is_wordpiece(tokenizer):
        return normalised(tokenizer, word)
    text, splitter = normalised(tokenizer, f" {word}"), tokenizer.backend_tokenizer.pre_tokenizer
    parts = [part for part, _ in splitter.pre_tokenize_str(text)] if splitter else [text]
    return parts[0] if len(parts) == 1 else ""


def _make_generic(tokenizer: Any) -> None:
    """Have the tokenizer saved under the class that loads ``tokenizer.json`` as it stands.

    A class such as ``GPT2Tokenizer`` builds itself afresh on loading, without ``ignore_merges``.
    """
    for name in ("model_input_names", "padding_side", "truncation_side"):  # a class's defaults
        tokenizer.init_kwargs[name] = value = getattr(tokenizer, name)
        setattr(tokenizer, name, value)
    for name in tokenizer.vocab_files_names:  # paths of the old vocabulary
        tokenizer.init_kwargs.pop(name, None)
    tokenizer.__class__ = PreTrainedTokenizerFast
