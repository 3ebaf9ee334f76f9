from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from oov_vectors._util.wording import counted
from oov_vectors.errors import InputError, SettingsError

from . import options
from .output import say, say_json


def add_tokens(
    source: Annotated[
        str, Argument(metavar="MODEL", help="A transformer's folder, or hf:NAME on the Hub.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    words: options.Words = None,
    corpus: options.Corpus = None,
    n_words: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Without --words, how many to choose; by default 1,000."),
    ] = None,
    method: Annotated[
        Literal["distil", "pieces"],
        Option(help="pieces is instant: their mean, or a decoder's last."),
    ] = "distil",
    device: options.Device = "auto",
    text_field: options.TextFields = None,
    encoding: options.ListEncoding = None,
    as_json: options.Json = False,
) -> None:
    """Copy a transformer, with new words as single tokens. It needs no fit."""
    if not words and not corpus:
        raise SettingsError("There are no words to add. Give --words FILE or --corpus PATH.")
    if words and n_words:
        raise SettingsError("--n-words chooses words from a corpus. Leave it out, or --words.")

    from oov_vectors.tables.transformers import require_extra

    listed = options.read_words(words, encoding) or None
    reading = options.CorpusOptions(tokenised=True, text_fields=text_field, workers=1)
    text = reading.open(corpus, encoding, progress=False)
    require_extra("add-tokens")

    from oov_vectors.adapters import transformers
    from oov_vectors.adapters.transformers.folder import edited_copy
    from oov_vectors.training.devices import choose_device

    device = str(choose_device(device))  # before a model is downloaded
    with edited_copy(source, out) as (model, tokenizer):
        report = transformers.add_tokens(
            model,
            tokenizer,
            listed,
            corpus=text,
            n_words=n_words,
            method=method,
            device=device,
            progress=True,
        )
        if not report.words:
            raise InputError(
                f"No word of {words} both needs a token and can have one. List other words."
                if words
                else "The corpus repeats no word that could become a token. Give more, or --words."
            )
    if as_json:
        say_json(asdict(report))
        return
    before, after = report.tokens_before, report.tokens_after
    counted_in, compared_in = "In the words alone", "In made-up phrases that were not trained on"
    if report.n_passages:
        counted_in, compared_in = f"In {counted(report.n_passages, 'held-out passage')}", "There"
    say(f"Wrote {out}, with {counted(len(report.words), 'new token')}. Load it with AutoTokenizer.")
    say(f"{counted_in}, {before:,} tokens became {after:,}: {1 - after / before:.1%} fewer.")
    say(
        f"{compared_in}, the last states keep a centred cosine of {report.word_cosine:.3f} "
        f"at a new word and {report.neighbour_cosine:.3f} beside it."
    )
