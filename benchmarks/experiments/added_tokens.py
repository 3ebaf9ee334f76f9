"""How far a transformer's behaviour moves once biomedical words are single tokens."""

import random
import time
from collections import Counter
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from oov_vectors.adapters.transformers import add_tokens
from oov_vectors.tables.transformers import load_transformer, token_ids
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import read_tagged

from ..jobs import Figures, Job
from ..workspace import Workspace

ENCODERS = {"minilm": "sentence-transformers/all-MiniLM-L6-v2", "t5": "google-t5/t5-small"}
DECODERS = {"distilgpt2": "distilbert/distilgpt2"}
RUNS = (
    ("minilm", "pieces"),
    ("minilm", "distil"),
    ("minilm", "corpus"),
    ("t5", "distil"),
    ("distilgpt2", "pieces"),
    ("distilgpt2", "distil"),
)
N_WORDS = 200
N_EMBEDDED = 300
N_TOKENISED = 2000
N_RETRIEVED = 10
BATCH_SIZE = 25

Sentences = list[list[str]]


class Transformer(NamedTuple):
    model: Any
    tokenizer: Any


def read_sentences(workspace: Workspace, split: str) -> Sentences:
    tagged = read_tagged(workspace.labelled("ner/bc2gm", split), Layout())
    return [[token.word for token in sentence] for sentence in tagged]


def domain_words(tokenizer: Any, sentences: Sentences, *, dev: bool) -> list[str]:
    """The commonest lower-case words of three pieces or more; for tuning, the next commonest."""
    counts = Counter(word for sentence in sentences for word in sentence)
    plain = [w for w, _ in counts.most_common() if len(w) > 3 and w.isalpha() and w.islower()]
    long = [w for w, ids in zip(plain, token_ids(tokenizer, plain), strict=True) if len(ids) > 2]
    return long[N_WORDS : 2 * N_WORDS] if dev else long[:N_WORDS]


def tokenisation(old: Any, new: Any, words: list[str], sentences: Sentences) -> Figures:
    texts = [" ".join(sentence) for sentence in sentences[:N_TOKENISED]]
    before, after = (tokenizer(texts)["input_ids"] for tokenizer in (old, new))
    is_other = np.array([set(text.lower().split()).isdisjoint(words) for text in texts])
    is_unchanged = np.array([a == b for a, b in zip(before, after, strict=True)])
    return {
        "one_token": np.mean([len(ids) == 1 for ids in token_ids(new, words)]),
        "others_unchanged": is_unchanged[is_other].mean(),
        "decodes_alike": np.mean(np.array(old.batch_decode(before)) == new.batch_decode(after)),
        "tokens_saved": 1 - sum(map(len, after)) / sum(map(len, before)),
    }


def embed(transformer: Transformer, texts: list[str]) -> Tensor:
    """Unit vectors by mean pooling. Shape ``(n_texts, width)``."""
    model, tokenizer = transformer
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    sums = []
    for start in range(0, len(texts), BATCH_SIZE):
        batch = tokenizer(texts[start : start + BATCH_SIZE], padding=True, return_tensors="pt")
        sums.append((encoder(**batch)[0] * batch["attention_mask"][..., None]).sum(1))
    return normalize(torch.cat(sums))


def reading(old: Transformer, new: Transformer, words: list[str], sentences: Sentences) -> Figures:
    """Sentences with new words, and what each word retrieves from their old vectors."""
    short = [" ".join(s) for s in sentences if len(s) <= 30 and not set(s).isdisjoint(words)]
    texts = sorted(random.Random(0).sample(short, min(N_EMBEDDED, len(short))), key=len)
    index = embed(old, texts)
    before, after = ((embed(t, words) @ index.T).topk(N_RETRIEVED).indices for t in (old, new))
    n_kept = [len({*a} & {*b}) for a, b in zip(before.tolist(), after.tolist(), strict=True)]
    return {
        "sentence_cosine": (embed(new, texts) * index).sum(1).mean().item(),
        "query_overlap": np.mean(n_kept) / N_RETRIEVED,
    }


def predictions(transformer: Transformer, sentence: list[str], place: int) -> tuple[Tensor, float]:
    """Log-probabilities after the word and two words on, and the word's own negative one."""
    model, tokenizer = transformer
    start = max(place - 6, 0)
    prompt, with_word, whole = (
        tokenizer.encode(" ".join(sentence[start : place + n_more])) for n_more in (0, 1, 3)
    )
    kept = len(whole) - len(prompt) + 1
    scores = model(torch.tensor([whole]), logits_to_keep=kept).logits[0].log_softmax(1)
    word = with_word[len(prompt) :]
    return scores[[len(word), -1]], -scores[range(len(word)), word].sum().item()


def writing(old: Transformer, new: Transformer, words: list[str], sentences: Sentences) -> Figures:
    """Each word is scored at its last occurrence that has room on both sides."""
    last = {s[place]: (s, place) for s in sentences for place in range(3, len(s) - 2)}
    divergences, losses, shares = [], [], []
    for occurrence in filter(None, map(last.get, words)):
        (before, old_loss), (after, new_loss) = (predictions(t, *occurrence) for t in (old, new))
        of_old_tokens = after[:, : before.shape[1]]
        divergences.append((before.exp() * (before - of_old_tokens.log_softmax(1))).sum(1))
        shares.append(1 - of_old_tokens.exp().sum(1))
        losses.append(new_loss - old_loss)
    return {
        "kl": torch.cat(divergences).mean().item(),
        "added_word_loss": np.mean(losses),
        "new_rows_probability": torch.cat(shares).mean().item(),
    }


@torch.no_grad()
def measure(name: str, method: str, workspace: Workspace) -> Figures:
    source = f"hf:{(ENCODERS | DECODERS)[name]}"
    old, edited = (Transformer(*load_transformer(source, with_heads=True)) for _ in range(2))
    train, test = (read_sentences(workspace, split) for split in ("train", "test"))
    words = domain_words(old.tokenizer, train, dev=workspace.dev)
    began = time.process_time()
    add_tokens(*edited, words, **({"corpus": train} if method == "corpus" else {"method": method}))
    seconds = time.process_time() - began
    with TemporaryDirectory() as folder:  # users get what survives saving
        for part in edited:
            part.save_pretrained(folder)
        new = Transformer(*load_transformer(folder, with_heads=True))
        behaviour = (writing if name in DECODERS else reading)(old, new, words, test)
    return {
        "seconds_for_100": 100 * seconds / len(words),
        **tokenisation(old.tokenizer, new.tokenizer, words, test),
        **behaviour,
    }


JOBS = [
    Job(f"added-tokens/{name}/{method}", partial(measure, name, method)) for name, method in RUNS
]
