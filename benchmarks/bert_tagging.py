"""Fine-tune BERT as a part-of-speech tagger, with and without tokens for the words it would split.

python benchmarks/bert_tagging.py --data DIR

DIR/pos/ritter holds train.tsv and test.tsv, each line a token and its tag.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

import oov_vectors
from oov_vectors.adapters.transformers import add_words
from oov_vectors.tables.transformers import table_from_transformer, token_ids
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import Tagged, read_tagged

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


def fine_tune(model: Any, training: list[Any], epochs: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    order = np.concatenate([rng.permutation(len(training)) for _ in range(epochs)])
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    n_warmup = round(WARMUP_SHARE * len(order))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, n_warmup, len(order))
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


def run(plug_in: str, train: Sentences, test: Sentences, options: argparse.Namespace) -> None:
    tags = sorted({token.tag for sentence in train + test for token in sentence})
    words = sorted({token.word for sentence in train + test for token in sentence})
    torch.manual_seed(options.seed)
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.transformer)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        options.transformer, num_labels=len(tags)
    )
    split = {w for w, ids in zip(words, token_ids(tokenizer, words), strict=True) if len(ids) > 1}
    added = []
    if plug_in != "none":
        table = table_from_transformer(model, tokenizer)
        imputer = oov_vectors.fit(table, model=plug_in, seed=options.seed, compare=False)
        added = add_words(imputer, model, tokenizer, sorted(split))

    began = time.process_time()
    fine_tune(model, batches(train, tokenizer, tags), options.epochs, options.seed)
    results = outcomes(model, batches(test, tokenizer, tags))
    on_all, on_split = [ok for _, ok in results], [ok for word, ok in results if word in split]
    scores = (f"{100 * np.mean(part):.1f} of {len(part):,}" for part in (on_all, on_split))
    seconds = time.process_time() - began
    print(f"| {plug_in} | {len(added):,} | {' | '.join(scores)} | {seconds:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--transformer", default="google-bert/bert-base-uncased")
    parser.add_argument("--plug-ins", nargs="+", default=["none", "fusion"], metavar="MODEL|none")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    transformers.logging.set_verbosity_error()

    folder = options.data / "pos" / "ritter"
    train, test = (read_tagged(folder / name, Layout()) for name in ("train.tsv", "test.tsv"))
    print("| Plug-in | Tokens added | Accuracy | On words that BERT splits | CPU seconds |")
    print("|---|---|---|---|---|")
    for plug_in in options.plug_ins:
        run(plug_in, train, test, options)


if __name__ == "__main__":
    main()
