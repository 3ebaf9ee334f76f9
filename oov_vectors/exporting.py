"""The whole model folder: the imputer, its gensim and spaCy exports, and its report."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._util.limits import DEFAULT_MIN_COUNT
from ._util.packages import require_package
from .adapters.additions import additions
from .corpus.documents import Corpus, CorpusSource, as_corpus
from .errors import OutputError
from .evaluation.remembered import describe_memory
from .evaluation.report import render_report
from .imputer import Imputer, learn_once
from .inputs import as_words
from .io.atomic import require_writable, staged
from .io.folders import files_in, require_only
from .persistence.folder import FOLDER, IMPUTER_FILES, is_imputer_folder, write_imputer
from .tables.spacy import PIPELINE_FILES, install_table, pipeline_meta
from .tables.table import Table
from .tables.write import write_table
from .text.tokens import blank_pipeline

VECTORS, PIPELINE, REPORT = "vectors.kv", "pipeline", "report.html"
_COMPONENT = "oov_imputer"
_OURS = (
    *(
        f"{folder}/{name}"
        for folder in (FOLDER, f"pipeline/{_COMPONENT}")
        for name in IMPUTER_FILES
    ),
    *(f"pipeline/{name}" for name in PIPELINE_FILES),
    VECTORS,
    f"{VECTORS}.vectors.npy",
    "report.json",
    REPORT,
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

    :param words: For the model to remember as well, like the words of a ``corpus``.
    :param min_count: How often a word of the documents must occur to get a row in ``vectors.kv``.
    :param min_confidence: Below this, a word gets no row.
    :param gensim: Whether to write ``vectors.kv``.
    :param spacy: Whether to write ``pipeline/``.
    :returns: The words that got a row.
    """
    folder = Path(path)
    require_exportable(folder, gensim=gensim, spacy=spacy, overwrite=overwrite)
    imputer = learn_once(imputer, as_corpus(corpus), as_words(words), min_count)
    if not gensim:
        write_folder(imputer, folder, None, spacy=spacy, overwrite=overwrite)
        return []
    new = additions(imputer, (), None, correct_typos, min_confidence, min_count=min_count)
    write_folder(imputer, folder, imputer.table.extended(new), spacy=spacy, overwrite=overwrite)
    return new.keys


def write_folder(
    imputer: Imputer, folder: Path, vectors: Table | None, *, spacy: bool, overwrite: bool
) -> None:
    with staged(folder) as draft:
        write_imputer(imputer, draft / FOLDER)
        (draft / "report.json").write_text(json.dumps(imputer.report, indent=1), encoding="ascii")
        page = render_report(imputer.report | {"memory": describe_memory(imputer)})
        (draft / REPORT).write_bytes(page.encode(errors="backslashreplace"))
        if vectors is not None:
            write_table(vectors, draft / VECTORS)
        if spacy:
            write_pipeline(imputer, draft / PIPELINE)
        _require_replaceable(folder, overwrite=overwrite)  # minutes may have passed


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
