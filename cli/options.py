"""The arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from oov_vectors._util.concurrency import n_cores

if TYPE_CHECKING:
    from oov_vectors.corpus import documents

Table = Annotated[
    str,
    Argument(
        metavar="TABLE",
        help="A word2vec, GloVe, fastText, gensim, CSV or NumPy file; a spaCy pipeline; hf:NAME.",
    ),
]
ModelFolder = Annotated[Path, Argument(metavar="DIR", help="A folder that fit wrote.")]
TableFormat = Annotated[
    str | None, Option(metavar="NAME", help="The table's format, if detection gets it wrong.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of the table's keys, if not UTF-8.")]
TextEncoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of the corpus and the word list; by default as --encoding."),
]
Limit = Annotated[int | None, Option(metavar="N", min=1, help="Take the table's first N rows.")]
TrustPickle = Annotated[
    bool, Option("--trust-pickle", help="Open a gensim file even if that runs code from it.")
]
Words = Annotated[Path | None, Option(metavar="FILE", help="Words to add, one on each line.")]
Glossary = Annotated[
    Path | None,
    Option(metavar="FILE", help="Terms and their definitions or other names: CSV, TSV or JSON."),
]
Corpus = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="Running text: a file, folder or glob. Repeatable."),
]
MinCount = Annotated[
    int, Option(metavar="N", min=1, help="Remember the corpus's words that occur this often.")
]
Tokenised = Annotated[
    bool,
    Option("--tokenised", help="The corpus has a sentence on each line, cut up by spaces."),
]
TextFields = Annotated[
    list[str] | None,
    Option(
        "--text-field",
        metavar="NAME",
        help="The field or column that holds the text, if not 'text'. Repeatable.",
    ),
]
Workers = Annotated[
    int | None,
    Option(metavar="N", min=1, help="Processes that read the corpus; by default one per core."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Read the corpus on this Dask cluster.")
]
Lang = Annotated[
    str | None,
    Option(metavar="CODE", help="spaCy's code for the language; by default the table's, or en."),
]
ListEncoding = Annotated[
    str | None,
    Option("--text-encoding", "--encoding", metavar="NAME", help="Of the corpus and word list."),
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda[:N]|mps")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what --out names.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
CorrectTypos = Annotated[
    bool,
    Option(
        "--correct-typos/--no-correct-typos", help="Whether a word may be read as a misspelling."
    ),
]
MinConfidence = Annotated[
    float, Option(metavar="X", min=0, max=1, help="Add no row whose confidence is below this.")
]


def open_corpus(
    paths: Sequence[Path] | None,
    *,
    tokenised: bool,
    text_fields: Sequence[str] | None,
    encoding: str | None,
    workers: int | None,
    scheduler: str | None,
    progress: bool = True,
) -> "documents.Corpus | None":
    """The corpus that a command's options describe, if they name any files."""
    from oov_vectors.corpus import documents

    if not paths:
        return None
    return documents.Corpus(
        paths,
        tokenised=tokenised,
        text_field=text_fields or "text",
        encoding=encoding,
        workers=workers or n_cores(),
        client=scheduler,
        progress=progress,
    )


def read_terms(
    words: Path | None, glossary: Path | None, encoding: str | None
) -> dict[str, list[str]]:
    """One glossary from ``--words`` and ``--glossary``."""
    from oov_vectors.io.wordlists import read_words
    from oov_vectors.memory.glossary import as_glossary

    listed = read_words(words, encoding=encoding) if words else []
    return as_glossary(listed) | as_glossary(glossary, encoding=encoding)
