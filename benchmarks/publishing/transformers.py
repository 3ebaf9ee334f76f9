"""Tables of what new tokens do to a transformer."""

from statistics import fmean, stdev

from ..experiments.added_tokens import DECODERS, ENCODERS, RUNS
from ..experiments.bert_tagging import METHODS, PLAIN
from ..experiments.downstream import SEEDS
from .markdown import table
from .results import Results

_MODELS = {"minilm": "MiniLM", "t5": "T5's encoder", "distilgpt2": "distilgpt2"}
_METHODS = {
    PLAIN: "None: plain BERT",
    "pieces": "From the pieces",
    "grm": "Imputed by `grm`",
    "distil": "Distilled",
    "corpus": "Distilled, with a corpus",
}


def _by_method(results: Results, models: dict[str, str], columns: dict[str, str]) -> str:
    rows = []
    for name, method in RUNS:
        if name in models:
            found = results[f"added-tokens/{name}/{method}"]
            seconds = f"{found['seconds_for_100']:.0f}"
            rows.append([_MODELS[name], _METHODS[method], *map(found.get, columns), seconds])
    return table(["Model", "New rows", *columns.values(), "CPU seconds for 100 words"], rows, 3)


def added_tokens_encoders(results: Results) -> str:
    columns = {"sentence_cosine": "Sentence cosine", "query_overlap": "Query overlap"}
    return _by_method(results, ENCODERS, columns)


def added_tokens_decoders(results: Results) -> str:
    columns = {
        "kl": "KL",
        "added_word_loss": "Added word loss",
        "new_rows_probability": "New rows' probability",
    }
    return _by_method(results, DECODERS, columns)


def added_tokens_text(results: Results) -> str:
    tokenizers = {"minilm": "WordPiece", "distilgpt2": "Byte-level BPE", "t5": "Unigram"}
    columns = {
        "tokens_saved": "Tokens saved",
        "one_token": "Words that are one token",
        "others_unchanged": "Other sentences unchanged",
        "decodes_alike": "Sentences decoded alike",
    }
    rows = [
        [title, *(100 * results[f"added-tokens/{name}/distil"][key] for key in columns)]
        for name, title in tokenizers.items()
    ]
    return table(["Tokenizer", *(f"{title}, %" for title in columns.values())], rows)


def bert_tagging(results: Results) -> str:
    rows = []
    for method in (PLAIN, *METHODS):
        added = 0 if method == PLAIN else results[f"bert/extending/{method}"]["added"]
        runs = [results[f"bert/tagging/{method}/{seed}"] for seed in SEEDS]
        scores = ([run[subset] for run in runs] for subset in ("all", "split"))
        cells = (f"{fmean(of_seeds):.1f} ± {stdev(of_seeds):.1f}" for of_seeds in scores)
        rows.append([_METHODS[method], f"{added:,}", *cells])
    return table(["New rows", "Tokens added", "Accuracy", "On words that BERT splits"], rows)


TABLES = (added_tokens_encoders, added_tokens_decoders, added_tokens_text, bert_tagging)
