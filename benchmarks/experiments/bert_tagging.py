"""BERT as a tagger of Ritter's tweets, with and without tokens for the words it would split."""

from functools import partial
from typing import Any

import numpy as np
import torch

import oov_vectors
from oov_vectors.adapters.transformers import add_tokens, add_words
from oov_vectors.tables.transformers import load_transformer, table_from_transformer, token_ids
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import Tagged, read_tagged

from ..jobs import Figures, Job
from ..workspace import Workspace
from .bert_cosine import BERT, EPOCHS
from .downstream import SEEDS

PLAIN = "plain"
METHODS = ("pieces", "grm", "distil")
BATCH_SIZE = 8
LEARNING_RATE = 2e-4
WARMUP_SHARE = 0.1
IGNORED = -100

Sentences = list[list[Tagged]]


def batches(sentences: Sentences, tokenizer: Any, tags: list[str]) -> list[Any]:
    """Batches of similar length, with each word's tag on its first piece."""
    lengths = [len(tokenizer.tokenize(" ".join(token.word for token in s))) for s in sentences]
    ordered = [sentences[position] for position in np.argsort(lengths, kind="stable")]
    encoded = []
    for start in range(0, len(ordered), BATCH_SIZE):
        group = ordered[start : start + BATCH_SIZE]
        words = [[token.word for token in sentence] for sentence in group]
        batch = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        labels = torch.full_like(batch["input_ids"], IGNORED)
        for row, sentence in enumerate(group):
            for position, token in enumerate(sentence):
                labels[row, batch.word_to_tokens(row, position).start] = tags.index(token.tag)
        encoded.append(({**batch, "labels": labels}, words))
    return encoded


def fine_tune(model: Any, training: list[Any], seed: int) -> None:
    """One epoch."""
    from transformers import get_linear_schedule_with_warmup

    order = np.random.default_rng(seed).permutation(len(training))
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    n_warmup = round(WARMUP_SHARE * len(order))
    schedule = get_linear_schedule_with_warmup(optimiser, n_warmup, len(order))
    model.train()
    for position in order:
        model(**training[position][0]).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


@torch.no_grad()
def outcomes(model: Any, testing: list[Any]) -> list[tuple[str, bool]]:
    """Each word, and whether it was tagged correctly."""
    model.eval()
    results = []
    for inputs, sentences in testing:
        is_right = model(**inputs).logits.argmax(-1) == inputs["labels"]
        words = (word for sentence in sentences for word in sentence)
        results += zip(words, is_right[inputs["labels"] != IGNORED].tolist(), strict=True)
    return results


def read_tweets(workspace: Workspace) -> list[Sentences]:
    """The training set and the test set."""
    paths = (workspace.labelled("pos/ritter", split) for split in ("train", "test"))
    return [read_tagged(path, Layout()) for path in paths]


def split_words(sentences: Sentences, tokenizer: Any) -> list[str]:
    words = sorted({token.word for sentence in sentences for token in sentence})
    return [w for w, ids in zip(words, token_ids(tokenizer, words), strict=True) if len(ids) > 1]


def extend(method: str, workspace: Workspace) -> Figures:
    """Save BERT with a token for each word of the tweets that it splits."""
    model, tokenizer = load_transformer(f"hf:{BERT}")
    train, test = read_tweets(workspace)
    words = split_words(train + test, tokenizer)
    if method == "grm":
        table = table_from_transformer(model, tokenizer)
        imputer = oov_vectors.fit(table, model=method, epochs=EPOCHS[method], compare=False)
        added = add_words(imputer, model, tokenizer, words)
    else:
        added = add_tokens(model, tokenizer, words, method=method).words
    for part in (model, tokenizer):
        part.save_pretrained(workspace.model(f"bert-{method}"))
    return {"added": len(added)}


def measure(method: str, seed: int, workspace: Workspace) -> Figures:
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    train, test = read_tweets(workspace)
    tags = sorted({token.tag for sentence in train + test for token in sentence})
    split = set(split_words(test, AutoTokenizer.from_pretrained(BERT)))
    source = BERT if method == PLAIN else workspace.model(f"bert-{method}")
    torch.manual_seed(seed)
    tokenizer = AutoTokenizer.from_pretrained(source)
    model = AutoModelForTokenClassification.from_pretrained(source, num_labels=len(tags))

    fine_tune(model, batches(train, tokenizer, tags), seed)
    results = outcomes(model, batches(test, tokenizer, tags))
    return {
        "all": 100 * np.mean([is_right for _, is_right in results]),
        "split": 100 * np.mean([is_right for word, is_right in results if word in split]),
    }


JOBS = [Job(f"bert/extending/{method}", partial(extend, method)) for method in METHODS] + [
    Job(
        f"bert/tagging/{method}/{seed}",
        partial(measure, method, seed),
        needs=() if method == PLAIN else (f"bert/extending/{method}",),
        seed=seed,
    )
    for method in (PLAIN, *METHODS)
    for seed in SEEDS
]
