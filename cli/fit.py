import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

import oov_vectors
from oov_vectors._util.limits import DEFAULT_MIN_COUNT
from oov_vectors._util.wording import counted
from oov_vectors.errors import OutputError
from oov_vectors.models import DEFAULT_MODEL, REGISTRY

from . import options
from .output import say, say_table, warn


def fit(
    context: Context,
    table: Annotated[
        str, Argument(metavar="TABLE", help="A file of vectors, a spaCy pipeline, or hf:NAME.")
    ],
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    model: Annotated[str, Option(metavar="|".join(REGISTRY))] = DEFAULT_MODEL,
    corpus: options.Corpus = None,
    terms: options.Terms,
    rows: options.RowOptions,
    lang: options.Lang = None,
    reading: options.CorpusOptions,
    table_file: options.TableFile,
    text_encoding: options.TextEncoding = None,
    preset: Annotated[
        str, Option(metavar="fast|paper", help="Sized for a laptop, or as published.")
    ] = "fast",
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Changes to the preset, in TOML or JSON.")
    ] = None,
    synonyms: Annotated[
        Path | None, Option(metavar="FILE", help="For grm: synonyms, a set on each line.")
    ] = None,
    pieces: Annotated[
        Path | None, Option(metavar="FILE", help="For grm: wordpieces, one on each line.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", min=1)] = None,
    seed: Annotated[int, Option(metavar="N", min=0)] = 0,
    device: options.Device = "auto",
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted fit.")] = False,
    overwrite: options.Overwrite = False,
    no_gensim: Annotated[bool, Option("--no-gensim", help="Do not write vectors.kv.")] = False,
    no_spacy: Annotated[bool, Option("--no-spacy", help="Do not write pipeline/.")] = False,
) -> None:
    """Fit a model to a table, and write it with its gensim and spaCy exports."""
    from oov_vectors.fitting import require_training

    require_training(model)
    from oov_vectors.exporting import require_exportable
    from oov_vectors.io.atomic import reserved
    from oov_vectors.settings import read_settings
    from oov_vectors.tables.read import read_table
    from oov_vectors.text.tokens import tokeniser
    from oov_vectors.training.checkpoints import discard_checkpoints, has_checkpoints

    checkpoints = Path(f"{out.resolve()}.checkpoints")
    writing: dict[str, Any] = {
        "gensim": not no_gensim,
        "spacy": not no_spacy,
        "overwrite": overwrite,
    }
    require_exportable(out, **writing)
    is_torchrun = "TORCHELASTIC_RUN_ID" in os.environ
    is_writer = not is_torchrun or os.environ["RANK"] == "0"
    if is_writer:
        context.with_resource(reserved(out))  # until the command ends, for the checkpoints too
    if has_checkpoints(checkpoints) and not (resume or overwrite):
        raise OutputError(
            f"An interrupted fit left {checkpoints}. "
            "Add --resume to go on with it, or --overwrite to start afresh."
        )
    settings = read_settings(config) if config else None
    text_encoding = text_encoding or table_file.encoding
    listed = terms.read(text_encoding)
    text = reading.open(corpus, text_encoding, progress=is_writer)
    known = read_table(table, **vars(table_file))
    if known.lang and not (lang or no_spacy):
        tokeniser(known.lang)  # the pipeline needs one, and is written only after the fit
    try:
        imputer = oov_vectors.fit(
            known,
            model=model,
            corpus=text,
            glossary=listed,
            min_count=rows.min_count,
            lang=lang,
            preset=preset,
            settings=settings,
            epochs=epochs,
            synonyms=synonyms,
            pieces=pieces,
            seed=seed,
            device=device,
            checkpoints=checkpoints,
            resume=resume,
            distributed=is_torchrun,
            progress=True,
        )
    except (KeyboardInterrupt, SystemExit):
        if has_checkpoints(checkpoints):
            warn("Interrupted. Run the same command with --resume to go on.")
        raise
    if not is_writer:
        return
    rows = replace(rows, min_count=min(rows.min_count, DEFAULT_MIN_COUNT))
    added = oov_vectors.export(imputer, out, **vars(rows), **writing)
    discard_checkpoints(checkpoints)
    _say_quality(imputer.report)
    _say_usage(out, len(imputer.terms), None if no_gensim else len(added), not no_spacy)


def _say_quality(report: dict[str, Any]) -> None:
    model = report["model"]
    say(f"Cosine with the true vector (centred), on {report['test_words']:,} held-out words:")
    say_table([(name, f"{score:.3f}") for name, score in report["cosine"].items()])
    if rows := report.get("by_contexts"):
        say(f"By number of sentences, on the {rows[0]['words']:,} of them that have enough:")
        scores = [
            (name, *(f"{row['cosine'][name]:.3f}" for row in rows)) for name in rows[0]["cosine"]
        ]
        say_table([("", *(str(row["contexts"]) for row in rows)), *scores])
    if report["not_beaten"]:
        say(f"On this table, {model} does not beat: {', '.join(report['not_beaten'])}.")


def _say_usage(out: Path, n_terms: int, n_added: int | None, has_pipeline: bool) -> None:
    def path(name: str = "") -> str:
        return repr(str(out / name))

    say()
    say(f"Wrote {out}, with a report in {out / 'report.html'}.")
    if n_terms:
        say(f"It remembers {counted(n_terms, 'word')} that the table lacks.")
    else:
        say("It remembers no words yet. To teach it those of your documents:")
        say(f"  oov-vectors learn {shlex.quote(str(out))} --corpus PATH")
    if n_added:
        say(f"vectors.kv has the table and {counted(n_added, 'new row')}.")
    say("In Python:")
    say(f"  oov_vectors.load({path()}).impute(['anyword'])")
    if n_added is not None:
        say(f"  KeyedVectors.load({path('vectors.kv')})")
    if has_pipeline:
        say(f"  spacy.load({path('pipeline')})")
    say(f"  nlp.add_pipe('oov_imputer', config={{'model': {path()}}})")
