"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
Words = Annotated[
    Path | None, Option(metavar="FILE", help="Words to add to the table, one on each line.")
]
Corpus = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="Running text: a file, folder or glob. Repeatable."),
]
MinCount = Annotated[
    int, Option(metavar="N", min=1, help="Add the corpus's unknown words that occur this often.")
]
Tokenised = Annotated[
    bool,
    Option("--tokenised", help="The corpus has a sentence on each line, cut up by spaces."),
]
TextField = Annotated[
    str, Option(metavar="NAME", help="Where the text is in JSON, or its CSV column.")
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
