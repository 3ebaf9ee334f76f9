"""Tables of what new tokens do to a transformer."""

from ..experiments.added_tokens import DECODERS, ENCODERS, RUNS
from ..experiments.bert_tagging import METHODS, PLAIN
from ..experiments.downstream import SEEDS
from .markdown import spreads, table
from .results import Results
from .significance import HEADER, significance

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
    methods, columns = (PLAIN, *METHODS), []
    for subset in ("all", "split"):
        runs = {m: [results[f"bert/tagging/{m}/{seed}"][subset] for seed in SEEDS] for m in methods}
        columns.append([*spreads(list(runs.values())), *significance(runs)])
    added = [0 if m == PLAIN else results[f"bert/extending/{m}"]["added"] for m in methods]
    rows = zip([*map(_METHODS.get, methods), *HEADER], [*added, None, None], *columns, strict=True)
    return table(["New rows", "Tokens added", "Accuracy", "On words that BERT splits"], rows, 0)


TABLES = (added_tokens_encoders, added_tokens_decoders, added_tokens_text, bert_tagging)
