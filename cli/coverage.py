from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oov_vectors.errors import SettingsError

from . import options
from .output import say, say_json, say_table


def coverage(
    table: Annotated[
        str, Argument(metavar="TABLE|DIR", help="A table as fit takes it, or a model folder.")
    ],
    corpus: Annotated[
        list[Path], Argument(metavar="CORPUS...", help="Running text: files, folders or globs.")
    ],
    *,
    top: Annotated[int, Option(metavar="N", min=0, help="How many unknown words to list.")] = 20,
    lang: options.Lang = None,
    reading: options.CorpusOptions,
    table_file: options.TableFile,
    text_encoding: options.TextEncoding = None,
    as_json: options.Json = False,
) -> None:
    """Show how much of a text a table or a model lacks, and how much of that is variants."""
    from oov_vectors.evaluation.coverage import measure_coverage
    from oov_vectors.imputer import load
    from oov_vectors.persistence.folder import FOLDER, is_imputer_folder
    from oov_vectors.tables.read import read_table

    text = reading.open(corpus, text_encoding or table_file.encoding)
    assert text is not None  # the argument is required
    if is_imputer_folder(Path(table)) or is_imputer_folder(Path(table, FOLDER)):
        if table_file.limit or table_file.table_format:
            raise SettingsError("--limit and --table-format are for a table. Leave them out.")
        model = load(table)
        found = measure_coverage(model.table, text, top, lang or model.lang, model.terms)
    else:
        known = read_table(table, **vars(table_file))
        found = measure_coverage(known, text, top, lang or known.lang or "en")
    if as_json:
        say_json(found)
        return

    def row(label: str, name: str) -> list[str]:
        counts = [found[unit] for unit in ("tokens", "types")]
        return [label, *(f"{c[name]:,} ({c[name] / c['total']:.1%})" for c in counts)]

    say_table(
        [
            ["", "tokens", "types"],
            row("in the text", "total"),
            *([row("remembered", "remembered")] if "remembered" in found["tokens"] else []),
            *([row("only a shared row", "shared")] if found["tokens"]["shared"] else []),
            row("unknown", "unknown"),
            row("  variants of a key", "variants"),
        ]
    )
    if found["commonest"]:
        say("The commonest of the other unknown words:")
        say_table([(entry["word"], f"{entry['count']:,}") for entry in found["commonest"]])
