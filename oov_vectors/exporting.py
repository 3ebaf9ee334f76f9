"""The whole model folder: the imputer, its gensim and spaCy exports, and its report."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._util.limits import DEFAULT_MIN_COUNT
from ._util.packages import require_package
from .adapters.additions import corpus_additions
from .corpus.documents import Corpus, CorpusSource, as_corpus
from .errors import OutputError
from .evaluation.report import render_report
from .imputer import Imputer
from .io.atomic import require_writable, staged
from .io.folders import files_in, require_only
from .persistence.folder import FOLDER, IMPUTER_FILES, is_imputer_folder, write_imputer
from .tables.spacy import PIPELINE_FILES, install_table, pipeline_meta
from .tables.write import write_table
from .text.tokens import blank_pipeline

_COMPONENT = "oov_imputer"
_OURS = (
    *(
        f"{folder}/{name}"
        for folder in (FOLDER, f"pipeline/{_COMPONENT}")
        for name in IMPUTER_FILES
    ),
    *(f"pipeline/{name}" for name in PIPELINE_FILES),
    "vectors.kv",
    "vectors.kv.vectors.npy",
    "report.json",
    "report.html",
)


def export(
    imputer: Imputer,
    path: str | os.PathLike[str],
    *,
    words: Iterable[str] = (),
    corpus: Corpus | CorpusSource | None = None,
    min_count: int = DEFAULT_MIN_COUNT,
    min_confidence: float = 0.0,
    correct_typos: bool = True,
    gensim: bool = True,
    spacy: bool = True,
    overwrite: bool = False,
) -> list[str]:
    """Write the folder that ``oov-vectors fit`` writes: all of it, or nothing.

    :param words: To add to ``vectors.kv``, as are a corpus's that occur ``min_count`` times.
    :param min_confidence: Below this, a word gets no row.
    :param gensim: Whether to write ``vectors.kv``.
    :param spacy: Whether to write ``pipeline/``.
    :returns: The words that got a row.
    """
    folder = Path(path)
    require_exportable(folder, gensim=gensim, spacy=spacy, overwrite=overwrite)
    with staged(folder) as draft:
        write_imputer(imputer, draft / FOLDER)
        (draft / "report.json").write_text(json.dumps(imputer.report, indent=1), encoding="ascii")
        page = render_report(imputer.report).encode(errors="backslashreplace")
        (draft / "report.html").write_bytes(page)
        if gensim:
            text = as_corpus(corpus)
            new = corpus_additions(imputer, words, text, min_count, correct_typos, min_confidence)
            write_table(imputer.table.extended(new), draft / "vectors.kv")
        if spacy:
            write_pipeline(imputer, draft / "pipeline")
        _require_replaceable(folder, overwrite=overwrite)  # minutes may have passed
    return new.keys if gensim else []


def require_exportable(folder: Path, *, gensim: bool, spacy: bool, overwrite: bool) -> None:
    """Raise now what :func:`export` would, so that no fit is wasted."""
    _require_replaceable(folder, overwrite=overwrite)
    require_writable(folder)
    require_package("jinja2", "Writing report.html")
    if gensim:
        require_package("gensim", "Writing vectors.kv", otherwise="add --no-gensim")
    if spacy:
        require_package("spacy", "Writing pipeline/", otherwise="add --no-spacy")


def _require_replaceable(folder: Path, *, overwrite: bool) -> None:
    """Refuse a place whose replacement would lose something."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. Give --out the name of a new folder.")
    if any(files_in(folder)):
        if not is_imputer_folder(folder / FOLDER):
            raise OutputError(f"{folder} exists and is not a model. Give --out a new folder.")
        if not overwrite:
            raise OutputError(f"{folder} exists. Add --overwrite, or give --out a new folder.")
        require_only(folder, _OURS)
        # Some components, such as merge_entities, have no files to show for themselves.
        components = pipeline_meta(folder / "pipeline").get("components", [])
        if added := [name for name in components if name != _COMPONENT]:
            raise OutputError(
                f"{folder / 'pipeline'} has the component {added[0]!r}, which --overwrite would "
                "delete. Move the pipeline, or give --out a new folder."
            )


def write_pipeline(imputer: Imputer, folder: Path) -> None:
    """Write a blank pipeline that holds the original table, and a component that reads it."""
    nlp = blank_pipeline(imputer.lang)
    install_table(nlp.vocab, imputer.table, copy=False)
    component: Any = nlp.add_pipe(_COMPONENT)  # spaCy finds it by its entry point
    component.imputer = imputer
    nlp.to_disk(folder)
