import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from oov_vectors._util.packages import require_package
from oov_vectors.errors import OutputError, SettingsError

from . import options
from .output import say, say_json, say_table, warn

app = Typer(
    help="Write, train, score and run taggers that read imputed vectors.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_NAMES = "bilstm-crf, lstm-tagger, cnn-tagger or cnn-classifier"
_FORMATS = "CoNLL columns, CoNLL-U, TSV, CSV, a folder with a file for each class, or .spacy."
_HEADINGS = {"entity_f1": "entity F1", "accuracy": "accuracy", "macro_f1": "macro F1"}
_PIPELINE_FILES = ("config.cfg", "meta.json", "tokenizer", "vocab", ".DS_Store")

_Pipeline = Annotated[Path, Argument(metavar="DIR", help="A folder that training wrote.")]
_Encoding = Annotated[str | None, Option(metavar="NAME", help="If not UTF-8.")]
_Column = Annotated[
    int | None, Option(metavar="N", min=1, help="Counted from 1, if detection gets it wrong.")
]


@app.callback()
def _require_spacy() -> None:
    require_package("spacy", "A tagger")


@app.command()
def config(
    name: Annotated[str, Argument(metavar="NAME", help=f"{_NAMES}.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="By default it is printed.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write out a config to edit, for `tagger train` or `spacy train`."""
    from oov_vectors.io.atomic import staged
    from oov_vectors_spacy.taggers.training import read_config_text

    text = read_config_text(name)
    if out is None:
        print(text, end="")
        return
    with staged(out) as draft:
        _require_free(out, overwrite)
        draft.write_text(text, encoding="utf-8")
    say(f"Wrote {out}.")


@app.command()
def train(
    context: Context,
    config: Annotated[str, Argument(metavar="CONFIG", help=f"A file, or {_NAMES}.")],
    data: Annotated[Path, Argument(metavar="TRAIN", help=_FORMATS)],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write the pipeline.")],
    dev: Annotated[
        Path | None, Option(metavar="PATH", help="Development data; by default a tenth of TRAIN.")
    ] = None,
    imputer: Annotated[Path | None, Option(metavar="DIR", help="A folder that fit wrote.")] = None,
    vectors: Annotated[
        str | None, Option(metavar="PIPELINE", help="A spaCy pipeline whose table to use.")
    ] = None,
    lang: Annotated[str | None, Option(metavar="CODE", help="By default the config's, en.")] = None,
    seed: Annotated[int | None, Option(metavar="N", min=0, max=2**32 - 1)] = None,
    device: Annotated[str, Option(metavar="cpu|cuda[:N]", help="CUDA needs CuPy.")] = "cpu",
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Such as training.max_steps=500. Repeatable."),
    ] = None,
    encoding: _Encoding = None,
    text_column: _Column = None,
    label_column: _Column = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a pipeline, keeping the step that scores best on the development data."""
    from oov_vectors.io.atomic import reserved, staged
    from oov_vectors_spacy.taggers import training

    _require_replaceable(out, overwrite)
    context.with_resource(reserved(out))
    given = {
        "paths.train": str(data),
        "paths.dev": dev and str(dev),
        "paths.imputer": imputer and str(imputer),
        "paths.vectors": vectors,
        "nlp.lang": lang,
        "system.seed": seed,
        "corpora.encoding": encoding,
        "corpora.text_column": text_column,
        "corpora.label_column": label_column,
    }
    overrides = {key: value for key, value in given.items() if value is not None}
    overrides |= dict(map(_parse_setting, settings or []))
    nlp = training.train(
        training.read_config(config, overrides),
        lambda at: warn(f"Step {at.step:,}, epoch {at.epoch + 1}: dev score {at.score:.2f}"),
        device=device,
    )
    _require_replaceable(out, overwrite)  # again, since training takes minutes
    with staged(out) as draft:
        nlp.to_disk(draft)
    say(f"Wrote {out}. Open it with spacy.load({str(out)!r}).")


@app.command()
def score(
    pipeline: _Pipeline,
    data: Annotated[Path, Argument(metavar="DATA", help=_FORMATS)],
    encoding: _Encoding = None,
    text_column: _Column = None,
    label_column: _Column = None,
    as_json: options.Json = False,
) -> None:
    """Score a pipeline on all tokens, and on those that its table lacks."""
    from oov_vectors_spacy.labelled.rows import Layout
    from oov_vectors_spacy.taggers.scoring import score_file
    from oov_vectors_spacy.taggers.training import load_pipeline

    found = score_file(load_pipeline(pipeline), data, Layout(encoding, text_column, label_column))
    scores = {subset: asdict(values) for subset, values in found.items()}
    if as_json:
        say_json(scores)
        return
    shown = [measure for measure in _HEADINGS if scores["all"][measure] is not None]
    rows = [
        [subset, f"{values['count']:,}", *(_percentage(values[measure]) for measure in shown)]
        for subset, values in scores.items()
    ]
    say_table([["", "count", *map(_HEADINGS.__getitem__, shown)], *rows])


@app.command()
def predict(
    pipeline: _Pipeline,
    text: Annotated[Path, Argument(metavar="TEXT", help="A file of raw text.")],
    by_line: Annotated[
        bool,
        Option("--by-line/--wrapped", help="Whether a text is a line, or a wrapped paragraph."),
    ] = True,
    encoding: _Encoding = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each text.")] = False,
) -> None:
    """Label raw text, and print it in columns that `train` reads."""
    from oov_vectors_spacy.taggers.predicting import as_record, as_rows, label_file, task_of
    from oov_vectors_spacy.taggers.training import load_pipeline

    nlp = load_pipeline(pipeline)
    task = task_of(nlp)
    for doc in label_file(nlp, text, encoding=encoding, by_line=by_line):
        if as_json:
            print(json.dumps(as_record(doc, task)))
        else:
            for row in as_rows(doc, task):
                say(*row)


def _require_free(out: Path, overwrite: bool) -> None:
    if out.exists() and not overwrite:
        raise OutputError(f"{out} exists. Choose another --out, or pass --overwrite.")


def _require_replaceable(out: Path, overwrite: bool) -> None:
    """Refuse a place whose replacement would lose anything but a pipeline."""
    from oov_vectors.tables.spacy import pipeline_meta

    _require_free(out, overwrite)
    if not out.exists():
        return
    if (components := pipeline_meta(out).get("components")) is None:
        raise OutputError(f"{out} is not a spaCy pipeline, so it is kept. Choose another --out.")
    if others := {path.name for path in out.iterdir()} - {*_PIPELINE_FILES, *components}:
        raise OutputError(
            f"{out} holds {min(others)!r}, which --overwrite would delete. "
            "Move it, or choose another --out."
        )


def _parse_setting(setting: str) -> tuple[str, Any]:
    key, has_value, text = setting.partition("=")
    if not has_value or "." not in key:
        raise SettingsError(f"--set takes SECTION.KEY=VALUE, not {setting!r}.")
    try:
        return key, json.loads(text)
    except ValueError:
        return key, text


def _percentage(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"
