from pathlib import Path
from typing import Annotated

from typer import Context, Option

import oov_vectors
from oov_vectors._util.wording import counted
from oov_vectors.errors import OutputError, SettingsError

from . import options
from .output import say


def augment(
    context: Context,
    folder: options.ModelFolder,
    out: Annotated[
        Path, Option(metavar="FILE", help="Ending in .kv, .txt, .vec, .bin or .glove; or a folder.")
    ],
    *,
    words: options.Words = None,
    corpus: options.Corpus = None,
    table_format: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="gensim, word2vec, word2vec-binary, glove or spacy, in place of the suffix.",
        ),
    ] = None,
    transformer: Annotated[
        str | None,
        Option(
            metavar="hf:NAME|DIR",
            help="Add the words as tokens to a copy of the transformer that was fitted on.",
        ),
    ] = None,
    given: options.RowOptions,
    reading: options.CorpusOptions,
    encoding: options.ListEncoding = None,
    trust_pickle: options.TrustPickle = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Write the table, with rows for the remembered words and any others, in any format."""
    own_export = (folder / "vectors.kv").resolve()
    is_own_export = out.resolve() == own_export and table_format in (None, "gensim")

    from oov_vectors.adapters.additions import additions
    from oov_vectors.exporting import Rows, saved_rows
    from oov_vectors.io.atomic import reserved
    from oov_vectors.tables.write import write_table
    from oov_vectors.updating import read_export

    # The model's own export grows, so commands that add to it can take turns.
    with reserved(out, wait=is_own_export):
        _check_output(out, table_format, transformer, may_replace=overwrite or is_own_export)
        listed, text = options.read_words(words, encoding), reading.open(corpus, encoding)
        imputer, rows = oov_vectors.load(folder), Rows(**vars(given))
        if text or listed:
            imputer = imputer.learn(text, glossary=listed, min_count=given.min_count)
        if is_own_export:
            rows = (saved_rows(folder) or rows)._replace(**given.typed(context))
        choice = rows._asdict()
        if transformer and listed and not text:  # each new token changes how a transformer reads
            choice["min_count"] = None
        new = additions(imputer, listed, **choice)
        if transformer:
            from oov_vectors.adapters.transformers.imputed import write_transformer

            added = write_transformer(imputer.table, transformer, out, new)
            say(f"Wrote {out}, with {counted(len(added), 'new token')}.")
            return
        table = imputer.table
        if is_own_export and out.exists():  # its rows stay, to agree with the rest of the folder
            table = read_export(out, table, trust_pickle=trust_pickle)
        written = write_table(table.extended(new), out, table_format=table_format)
    n_new = sum(key not in table for key in written)
    say(f"Wrote {out}, with {counted(len(written) - n_new, 'old word')} and {n_new:,} new.")


def _check_output(
    out: Path, table_format: str | None, transformer: str | None, *, may_replace: bool
) -> None:
    """Find what is wrong with the output before the corpus is read."""
    from oov_vectors.tables.formats import TableFormat
    from oov_vectors.tables.transformers import require_extra
    from oov_vectors.tables.write import output_format

    if transformer:
        if table_format not in (None, TableFormat.TRANSFORMERS):
            raise SettingsError("--transformer writes a model's folder. Leave out --format.")
        require_extra(transformer)
        from oov_vectors.adapters.transformers.folder import require_new_folder

        require_new_folder(out)
        return
    if table_format == TableFormat.TRANSFORMERS:
        raise SettingsError("Name the model to add the words to, with --transformer hf:NAME.")
    output_format(out, table_format)
    if not may_replace and (out.is_file() or any(out.glob("*"))):
        raise OutputError(f"{out} exists. Add --overwrite, or choose another path.")
