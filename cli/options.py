"""The arguments and options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from oov_vectors._util.concurrency import n_cores
from oov_vectors._util.limits import DEFAULT_MIN_COUNT

if TYPE_CHECKING:
    from oov_vectors.corpus import documents

ModelFolder = Annotated[Path, Argument(metavar="DIR", help="A folder that fit wrote.")]
TrustPickle = Annotated[
    bool, Option("--trust-pickle", help="Open a gensim file even if that runs code from it.")
]
Words = Annotated[Path | None, Option(metavar="FILE", help="Words to add, one on each line.")]
Corpus = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="Running text: a file, folder or glob. Repeatable."),
]
TextFields = Annotated[
    list[str] | None,
    Option(
        "--text-field",
        metavar="NAME",
        help="The field or column that holds the text, if not 'text'. Repeatable.",
    ),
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
TextEncoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of the corpus and the word list; by default as --encoding."),
]


@dataclass(frozen=True)
class RowOptions:
    """Which words get a row, under the names that ``export`` takes."""

    min_count: Annotated[
        int, Option(metavar="N", min=1, help="Remember the corpus's words that occur this often.")
    ] = DEFAULT_MIN_COUNT
    min_confidence: Annotated[
        float, Option(metavar="X", min=0, max=1, help="Add no row whose confidence is below this.")
    ] = 0.0
    correct_typos: CorrectTypos = True

    def typed(self, context: Context) -> dict[str, Any]:
        """Those that were typed, which go before the ones that a folder was exported with."""
        sources = {name: context.get_parameter_source(name) for name in vars(self)}
        return {n: getattr(self, n) for n, s in sources.items() if s and s.name != "DEFAULT"}


@dataclass(frozen=True)
class TableFile:
    """How a table is read, under the names that ``read_table`` takes."""

    table_format: Annotated[
        str | None, Option(metavar="NAME", help="The table's format, if detection gets it wrong.")
    ] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Of the table, if not UTF-8.")] = (
        None
    )
    limit: Annotated[int | None, Option(metavar="N", min=1, help="Take the first N rows.")] = None
    trust_pickle: TrustPickle = False


@dataclass(frozen=True)
class CorpusOptions:
    """How a corpus is read."""

    tokenised: Annotated[
        bool, Option("--tokenised", help="Each line is a sentence, cut up by spaces.")
    ] = False
    text_fields: TextFields = None
    workers: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Processes to read in; by default one per core."),
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Read the corpus on this Dask cluster.")
    ] = None

    def open(
        self, paths: list[Path] | None, encoding: str | None, *, progress: bool = True
    ) -> "documents.Corpus | None":
        from oov_vectors.corpus import documents

        if not paths:
            return None
        return documents.Corpus(
            paths,
            tokenised=self.tokenised,
            text_field=self.text_fields or "text",
            encoding=encoding,
            workers=self.workers or n_cores(),
            client=self.scheduler,
            progress=progress,
        )


@dataclass(frozen=True)
class Terms:
    """The files that list terms to remember."""

    glossary: Annotated[
        Path | None, Option(metavar="FILE", help="Terms and their definitions or other names.")
    ] = None
    term_column: Annotated[
        str | None, Option(metavar="NAME", help="The glossary's heading for its terms.")
    ] = None
    definition_column: Annotated[
        list[str] | None, Option(metavar="NAME", help="One for their definitions. Repeatable.")
    ] = None
    words: Words = None

    def read(self, encoding: str | None) -> dict[str, list[str]]:
        from oov_vectors.memory.glossary import Headings, as_glossary

        headings = Headings(self.term_column, tuple(self.definition_column or ()))
        defined = as_glossary(self.glossary, encoding=encoding, headings=headings)
        return as_glossary(read_words(self.words, encoding)) | defined


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a dataclass, as options of their own."""
    own = signature(command).parameters
    kinds: dict[str, Any] = {name: parameter.annotation for name, parameter in own.items()}
    groups = {name: signature(kinds[name]) for name in own if is_dataclass(kinds[name])}

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = kinds[name](*(given.pop(field) for field in group.parameters))
        command(**given)

    runs = (groups[name].parameters.values() if name in groups else [own[name]] for name in own)
    flat = [parameter.replace(kind=parameter.KEYWORD_ONLY) for group in runs for parameter in group]
    run.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


def read_words(path: Path | None, encoding: str | None) -> list[str]:
    from oov_vectors.io import wordlists

    return wordlists.read_words(path, encoding=encoding) if path else []
